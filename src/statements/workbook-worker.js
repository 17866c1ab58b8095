// @ts-check
// JavaScript, because a worker thread on Node.js 20 cannot load TypeScript, and this must also run from the sources.
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { TextEncoder } from "node:util";
import { parentPort, workerData } from "node:worker_threads";
import { inflateRawSync } from "node:zlib";

// Its CommonJS build brings the code pages that old XLS files need.
/** @type {typeof import("@e965/xlsx")} */
const XLSX = createRequire(import.meta.url)("@e965/xlsx");

const MAX_COLUMNS = 256;
const BATCH_BYTES = 64 * 1024;
const DAY_SECONDS = 86_400;

/** @type {import("./workbook.ts").WorkbookJob} */
const { file, unpackedBytes } = workerData;
let unzipped = 0;

/**
 * Stands in for zlib's class inside SheetJS. A heap limit does not count buffers, and the sizes that a zip declares
 * can lie, so the bound is kept while unpacking.
 */
class InflateRaw {
  bytesRead = 0;

  /** @param {Uint8Array} packed */
  _processChunk(packed) {
    const result = inflateRawSync(packed, { info: true, maxOutputLength: Math.max(1, unpackedBytes - unzipped) });
    const { buffer, engine } = /** @type {{ buffer: Buffer, engine: { bytesWritten: number } }} */ (
      /** @type {unknown} */ (result)
    );
    unzipped += buffer.length;
    this.bytesRead = engine.bytesWritten;
    return buffer;
  }
}

/**
 * @param {import("@e965/xlsx").CellObject | undefined} cell
 * @param {number} epochDays The serial number of 1 January 1970.
 * @returns {import("./table.ts").Cell}
 */
function valueOf(cell, epochDays) {
  if (cell?.t === "e") return "#ERROR";
  if (typeof cell?.v !== "number") return String(cell?.v ?? "");
  const format = String(cell.z ?? "General");
  if (format === "General") return cell.v;
  // Such a format is how a sheet keeps the leading zeros of a reference.
  if (/^00+$/.test(format) && Number.isInteger(cell.v) && cell.v >= 0 && cell.v < 1e15) {
    return String(cell.v).padStart(format.length, "0");
  }
  if (!XLSX.SSF.is_date(format) || cell.v < 0 || cell.v > 1e6) return cell.v;

  const iso = new Date(Math.round((cell.v - epochDays) * DAY_SECONDS) * 1000).toISOString();
  if (cell.v < 1) return iso.slice(11, 19);
  return Number.isInteger(cell.v) && !/h/i.test(format) ? iso.slice(0, 10) : iso.slice(0, 19);
}

/** @returns {import("./workbook.ts").WorkbookReply} */
function readWorkbook() {
  XLSX.CFB.utils.use_zlib({ InflateRaw });
  const bytes = typeof file === "string" ? readFileSync(file) : Buffer.from(file.buffer, file.byteOffset, file.length);
  const workbook = XLSX.read(bytes, {
    dense: true,
    raw: true,
    cellNF: true,
    cellText: false,
    cellHTML: false,
    cellFormula: false,
  });
  const epochDays = workbook.Workbook?.WBProps?.date1904 ? 24_107 : 25_569;
  /** @type {import("./workbook.ts").PackedBatch[]} */
  const batches = [];
  let total = 0;

  for (const sheet of workbook.SheetNames) {
    /** @type {string[]} */
    let rows = [];
    let size = 0;
    const flush = () => {
      batches.push({ sheet, json: new TextEncoder().encode(`[${rows.join()}]`) });
      [rows, size] = [[], 0];
    };
    for (const [index, row] of (workbook.Sheets[sheet]?.["!data"] ?? []).entries()) {
      if (!row) continue;
      const cells = Array.from(row.slice(0, MAX_COLUMNS), (cell) => valueOf(cell, epochDays));
      const json = JSON.stringify({ line: index + 1, cells });
      rows.push(json);
      size += json.length;
      // One long shared string can be used by any number of cells.
      total += json.length;
      if (total > unpackedBytes) return { tooLarge: true };
      if (size > BATCH_BYTES) flush();
    }
    flush();
  }
  return { batches };
}

try {
  const reply = readWorkbook();
  parentPort?.postMessage(reply, "batches" in reply ? reply.batches.map(({ json }) => json.buffer) : []);
} catch (error) {
  if (/** @type {NodeJS.ErrnoException} */ (error).code !== "ERR_BUFFER_TOO_LARGE") throw error;
  parentPort?.postMessage({ tooLarge: true });
}
