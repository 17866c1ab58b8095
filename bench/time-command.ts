import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Run } from "./contenders/contender.ts";
import { COMMAND } from "./contenders/server.ts";

const PEAK = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

/** Runs the command, and throws unless it prints `expected`. */
export function timeCommand(
  run: Run,
  settings: object,
  args: string[],
  expected: string,
): Promise<{ seconds: number; megabytes: number }> {
  const config = join(run.folder, "command.yaml");
  writeFileSync(config, JSON.stringify(settings));
  const startedAtMs = performance.now();
  return new Promise((resolve, reject) => {
    execFile(process.execPath, ["--import", PEAK, COMMAND, "--config", config, ...args], (_error, stdout, stderr) => {
      if (!stdout.includes(expected))
        return reject(new Error(`${args[0]} did not print "${expected}":\n${stdout}${stderr}`));
      resolve({
        seconds: (performance.now() - startedAtMs) / 1000,
        megabytes: Number(/peak (\d+)/.exec(stderr)?.[1]) / 1024,
      });
    });
  });
}
