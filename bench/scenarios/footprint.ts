import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { alternate } from "../alternate.ts";
import { Run } from "../contenders/contender.ts";
import { COMMAND, DATABASES, usualSettings } from "../contenders/server.ts";
import type { Scenario } from "../scenario.ts";
import { whole } from "../time-load.ts";

const SETTLE_MS = 3000;
// Long, so that the one collection with which V8 shrinks a new heap is not taken for the cost of idling.
const IDLE_MS = 30_000;

/** Of all its threads, from Linux's /proc. */
function processorMs(pid: number): number {
  const threads = readdirSync(`/proc/${pid}/task`);
  return threads.reduce(
    (sum, thread) => sum + parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8")) / 1e6,
    0,
  );
}

export const footprint: Scenario = {
  name: "footprint",
  about: "Starting on an empty database, and then idling with workers on.",
  async run(bench) {
    const results = await alternate(bench, DATABASES, async ({ create }) => {
      await using run = new Run(bench);
      const config = join(run.folder, "paidonce.yaml");
      writeFileSync(
        config,
        JSON.stringify({ ...(await usualSettings(run, await create(run))), workers: true, listen: "127.0.0.1:0" }),
      );

      const helpAtMs = performance.now();
      assert.equal(spawnSync(process.execPath, [COMMAND, "--help"]).status, 0);
      const startedAtMs = performance.now();
      const server = spawn(process.execPath, [COMMAND, "serve", "--config", config], {
        stdio: ["ignore", "pipe", "ignore"],
      });
      const ended = once(server, "close");
      run.defer(() => (server.kill(), ended));
      const [line] = await Promise.race([once(server.stdout, "data"), ended]);
      assert.ok((await fetch(`${/http:[^,]+/.exec(String(line))?.[0]}/readyz`)).ok);
      const readyMs = performance.now() - startedAtMs;

      const pid = server.pid as number;
      await sleep(SETTLE_MS);
      const before = processorMs(pid);
      await sleep(IDLE_MS);
      const megabytes = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
      return {
        helpMs: startedAtMs - helpAtMs,
        readyMs,
        megabytes,
        percent: (100 * (processorMs(pid) - before)) / IDLE_MS,
      };
    });
    return [...results].map(([{ name }, { helpMs, readyMs, megabytes, percent }]) => ({
      Database: name,
      "paidonce --help": `${whole(helpMs)} ms`,
      "Start to ready": `${whole(readyMs)} ms`,
      "Idle memory": `${whole(megabytes)} MB`,
      "Idle share of a core": `${percent.toFixed(2)}%`,
    }));
  },
};
