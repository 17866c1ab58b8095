import { execFileSync, spawnSync } from "node:child_process";
import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../../scripts/services/daemon.ts";
import { sqlite } from "../support/databases.ts";
import { callApi } from "../support/shop.ts";
import { PRICE } from "./traffic.ts";
import { killInTurn, openTrial, type Plan, type Trial } from "./trial.ts";
import { until } from "./until.ts";

const DISK_BYTES = 64 * 1024 * 1024;

async function bookByCommand(trial: Trial, number: number) {
  const reference = `CASH${number}`;
  const money = [String(PRICE), "XOF"];
  const commands = [
    ["orders", "create", reference, ...money],
    ["payments", "book", "partner", reference, ...money, "--order", reference],
  ];
  for (const command of commands) {
    const { code, stderr } = await trial.command(...command);
    if (code !== 0) throw new Error(`paidonce ${command.join(" ")} failed: ${stderr}`);
    trial.count("commands");
  }
  trial.traffic.record(reference, { reference, amount: PRICE, acknowledged: true, byHand: true });
}

/** One server, killed again and again while commands write to its file. */
export async function onSqlite({ kills, pauseMs }: Plan) {
  await using database = await sqlite.create();
  await using trial = await openTrial({ databases: [database.settings.database], pauseMs });
  let killing = true;
  const commands = async () => {
    for (let number = 0; killing; number++) await bookByCommand(trial, number);
  };
  await Promise.all([commands(), killInTurn(trial, [0], kills).finally(() => (killing = false))]);
  return await trial.verdict();
}

/** A small file system where mounting is allowed. Elsewhere, a limit on the size of the node's files stands in for it. */
function smallDisk() {
  const { path, remove } = temporaryFolder("disk");
  const mounted = spawnSync("mount", ["-t", "tmpfs", "-o", `size=${DISK_BYTES}`, "tmpfs", path]).status === 0;
  const log = openSync(join(path, "log"), "a");
  const ballast = join(path, "ballast");
  const limit = (pid: number, bytes: string) => void execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`]);
  return {
    path,
    log,
    fill(pid: number) {
      if (!mounted) return limit(pid, "1");
      try {
        writeFileSync(ballast, Buffer.alloc(DISK_BYTES));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
      }
    },
    makeRoom: (pid: number) => (mounted ? rmSync(ballast) : limit(pid, "unlimited")),
    [Symbol.dispose]() {
      closeSync(log);
      if (mounted) execFileSync("umount", ["--lazy", path]);
      remove();
    },
  };
}

/** The disk that holds the books and the log fills up, and later has room again. */
export async function onFullDisk({ pauseMs }: Plan) {
  using disk = smallDisk();
  const { log } = disk;
  await using trial = await openTrial({ databases: [join(disk.path, "paidonce.db")], pauseMs, log });
  const { child, url } = trial.nodes[0];

  disk.fill(child.pid as number);
  try {
    writeFileSync(log, "\n".repeat(65_536));
  } catch {
    // That used up the log's last page, so its next line needs room too.
  }
  await until("callbacks were refused", () => trial.traffic.counts.unavailable >= 100 || child.exitCode !== null);
  const reading = await callApi(url, "GET /v1/payments");
  disk.makeRoom(child.pid as number);
  trial.count("fullDisks");

  await trial.progress();
  const verdict = await trial.verdict();
  if (reading.status !== 200) verdict.complaints.push(`Reading from a full disk gave ${reading.status}`);
  return verdict;
}
