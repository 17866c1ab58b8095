import assert from "node:assert/strict";
import { createReadStream, createWriteStream } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { alternate } from "../alternate.ts";
import { Run } from "../contenders/contender.ts";
import { createOrders, DATABASES, serve } from "../contenders/server.ts";
import { filledDatabase, filledSettings } from "../fill.ts";
import { booksFor } from "../history.ts";
import { sendAll } from "../load.ts";
import { ACCOUNT, callbacksFor, makeSales } from "../sales.ts";
import type { Scenario } from "../scenario.ts";
import { STATEMENT_HEADER, statementLine, uploadStatement } from "../statement.ts";
import { percentile } from "../statistics.ts";
import { timeCommand } from "../time-command.ts";
import { flushSetUp, whole } from "../time-load.ts";

const ROWS = 1_000_000;
const CALLBACK_EVERY_MS = 5;

function exported(run: Run, settings: object, name: string): ReturnType<typeof timeCommand> {
  return timeCommand(
    run,
    settings,
    ["export", "payments", "--account", ACCOUNT, "--output", join(run.folder, name)],
    "Wrote",
  );
}

/** Paystack's own file for the payments that were exported. None of their cells holds a comma. */
async function writeStatement(run: Run): Promise<string> {
  const path = join(run.folder, "statement.csv");
  async function* lines(): AsyncIterable<string> {
    for await (const line of createInterface(createReadStream(join(run.folder, "payments.csv")))) {
      const [, paidAt = "", account, id, reference, amount, , , fee, , , , , , name, email] = line.split(",");
      yield account === ACCOUNT ? statementLine({ paidAt, id, reference, amount, fee, name, email }) : STATEMENT_HEADER;
    }
  }
  await pipeline(lines, createWriteStream(path));
  return path;
}

export const statements: Scenario = {
  name: "statements",
  about:
    "A Paystack CSV against books that have all of it, and none of it; and exports of those payments. Time and peak memory.",
  async run(bench) {
    const table = [];
    for (const rows of [bench.sized(ROWS / 10), bench.sized(ROWS)]) {
      const results = await alternate(bench, DATABASES, async (database) => {
        await using run = new Run(bench);
        await using emptyRun = new Run(bench);
        const filled = await filledSettings(run, await filledDatabase(run, database, booksFor(rows)));
        const empty = await filledSettings(emptyRun, await database.create(emptyRun));
        const csv = await exported(run, filled, "payments.csv");
        const xlsx = await exported(run, filled, "payments.xlsx");
        const args = ["reconcile", ACCOUNT, "--file", await writeStatement(run)];
        const matched = await timeCommand(run, filled, args, `\n${whole(rows)} payments matched. 0 gaps.`);
        const missing = await timeCommand(emptyRun, empty, args, `\n0 payments matched. ${whole(rows)} gaps.`);
        return Object.fromEntries(
          Object.entries({ matched, missing, csv, xlsx }).flatMap(([name, { seconds, megabytes }]) => [
            [`${name} s`, seconds],
            [`${name} MB`, megabytes],
          ]),
        );
      });
      for (const [{ name }, figures] of results) {
        const cell = (work: string): string =>
          `${figures[`${work} s`]?.toFixed(1)} s, ${whole(figures[`${work} MB`] ?? NaN)} MB`;
        table.push({
          Database: name,
          Rows: whole(rows),
          "All matched": cell("matched"),
          "All missing": cell("missing"),
          "Export as CSV": cell("csv"),
          "Export as XLSX": cell("xlsx"),
        });
      }
    }
    return table;
  },
};

export const upload: Scenario = {
  name: "upload",
  about:
    "Callbacks at a steady 200 a second, each on a new connection, while a million-row statement is uploaded and compared.",
  async run(bench) {
    const rows = bench.sized(ROWS);
    // Enough for two minutes.
    const sales = makeSales(Math.max(2000, bench.sized(24_000)));
    const results = await alternate(bench, DATABASES, async (database) => {
      await using run = new Run(bench);
      const settings = await filledSettings(run, await filledDatabase(run, database, booksFor(rows)));
      await exported(run, settings, "payments.csv");
      const file = await writeStatement(run);
      const server = await serve(run, settings);
      await createOrders(server, sales);
      const callbacks = callbacksFor(sales);
      await flushSetUp(bench);
      await sendAll(server.port, callbacks.splice(0, 500), 8);

      const startedAtMs = performance.now();
      let seconds = 0;
      const answer = uploadStatement(server.port, createReadStream(file)).finally(
        () => (seconds = (performance.now() - startedAtMs) / 1000),
      );
      // None waits for the last one's answer, or a stall would be counted only once.
      const sent = [];
      for (const callback of callbacks) {
        if (seconds > 0) break;
        sent.push(sendAll(server.port, [callback], 1));
        await sleep(CALLBACK_EVERY_MS);
      }
      const { matched, gapCount } = await answer;
      assert.deepEqual({ matched, gapCount }, { matched: rows, gapCount: 0 });
      const latenciesMs = (await Promise.all(sent)).flatMap((load) => [...load.latenciesMs]);
      return {
        seconds,
        p50: percentile(latenciesMs, 50),
        p99: percentile(latenciesMs, 99),
        most: percentile(latenciesMs, 100),
      };
    });
    return [...results].map(([{ name }, { seconds, p50, p99, most }]) => ({
      Database: name,
      Upload: `${seconds.toFixed(1)} s`,
      "Callback p50": `${p50.toFixed(1)} ms`,
      p99: `${p99.toFixed(1)} ms`,
      Slowest: `${most.toFixed(1)} ms`,
    }));
  },
};
