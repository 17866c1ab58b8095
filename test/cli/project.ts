import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { stringify } from "yaml";
import { temporaryFolder } from "../../scripts/services/daemon.ts";
import { program } from "../../src/cli/program.ts";
import type { PaidOnceError } from "../../src/domain/errors.ts";

/** Runs a command in this process, which is much quicker than starting another. */
async function runHere(config: string, ...args: string[]) {
  let stdout = "";
  const write = vi.spyOn(process.stdout, "write").mockImplementation((text) => Boolean((stdout += String(text))));
  const error = await program()
    .parseAsync(["--config", config, ...args], { from: "user" })
    .then(
      () => undefined,
      (thrown: PaidOnceError) => thrown,
    );
  write.mockRestore();
  const code = error ? 2 : Number(process.exitCode ?? 0);
  process.exitCode = undefined;
  return { code, error, stdout, json: args.includes("--json") && stdout ? JSON.parse(stdout) : undefined };
}

/** A folder for commands, with a configuration if settings are given. */
export function openProject(settings?: object) {
  const folder = temporaryFolder("desk");
  const config = join(folder.path, "paidonce.yaml");
  const configure = (changes: object = {}) =>
    writeFileSync(config, stringify({ logLevel: "silent", ...settings, ...changes }));
  if (settings) configure();
  return {
    folder: folder.path,
    config,
    configure,
    run: (...args: string[]) => runHere(config, ...args),
    [Symbol.dispose]: () => folder.remove(),
  };
}
