import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { messageOf } from "../domain/errors.ts";
import { clip } from "../domain/text.ts";
import { SECOND } from "../domain/time.ts";
import { tooLarge, unreadableStatement } from "./errors.ts";
import { MIB, STATEMENT_LIMITS } from "./limits.ts";
import type { OpenFile } from "./file.ts";
import type { Table, TableRow } from "./table.ts";
import type { StatementFile } from "./types.ts";

export interface WorkbookJob {
  file: StatementFile;
  unpackedBytes: number;
}

/** Rows as JSON in a buffer, which is small to keep and crosses threads without a copy. */
export interface PackedBatch {
  sheet: string;
  json: Uint8Array<ArrayBuffer>;
}

export type WorkbookReply = { batches: PackedBatch[] } | { tooLarge: true };

const SAVE_AS_CSV = "Save it as CSV, which may be far larger, or export a shorter period.";

/** A zip (XLSX, ODS), a compound file (XLS), or the HTML and XML that some portals call XLS. */
export function isWorkbook(head: Buffer): boolean {
  return /^(504b0304|d0cf11e0)/.test(head.toString("hex", 0, 4)) || /^\s*<[?!a-z]/i.test(head.toString());
}

export async function workbookTable(opened: OpenFile): Promise<Table> {
  if (opened.size > STATEMENT_LIMITS.workbookBytes) {
    throw tooLarge(`The workbook is over ${STATEMENT_LIMITS.workbookBytes / MIB} MiB.`, SAVE_AS_CSV);
  }
  const reply = await parseInWorker(opened.file);
  if ("tooLarge" in reply) {
    throw tooLarge(`The workbook unpacks to more than ${STATEMENT_LIMITS.unpackedBytes / MIB} MiB.`, SAVE_AS_CSV);
  }
  return {
    delimiter: null,
    async *batches(from) {
      const first = from ? reply.batches.findIndex(({ sheet }) => sheet === from.sheet) : 0;
      for (const { sheet, json } of reply.batches.slice(first)) {
        const rows = JSON.parse(new TextDecoder().decode(json)) as TableRow[];
        yield { sheet, rows: sheet === from?.sheet ? rows.filter(({ line }) => line >= from.line) : rows };
        await setImmediate();
      }
    },
  };
}

/** SheetJS is synchronous: on the main thread it would keep callbacks waiting for seconds. */
async function parseInWorker(file: StatementFile): Promise<WorkbookReply> {
  const { unpackedBytes, workbookHeapBytes, workbookSeconds } = STATEMENT_LIMITS;
  const worker = new Worker(new URL("./workbook-worker.js", import.meta.url), {
    workerData: { file, unpackedBytes } satisfies WorkbookJob,
    resourceLimits: { maxOldGenerationSizeMb: workbookHeapBytes / MIB },
    execArgv: [],
    // SheetJS prints its complaints, which would spoil a command's JSON.
    stdout: true,
    stderr: true,
  });
  const signal = AbortSignal.timeout(workbookSeconds * SECOND);
  try {
    const [reply] = (await once(worker, "message", { signal })) as [WorkbookReply];
    return reply;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (signal.aborted) throw tooLarge(`The workbook takes more than ${workbookSeconds} s to open.`, SAVE_AS_CSV);
    if (code === "ERR_WORKER_OUT_OF_MEMORY") {
      throw tooLarge(`The workbook needs more than ${workbookHeapBytes / MIB} MiB of memory.`, SAVE_AS_CSV);
    }
    // The installation's fault, not the file's.
    if (code?.endsWith("MODULE_NOT_FOUND")) throw error;
    throw unreadableStatement(
      `The workbook cannot be opened: ${clip(messageOf(error), 200)}.`,
      "Export it again, without a password.",
    );
  } finally {
    await worker.terminate();
  }
}
