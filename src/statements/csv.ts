import { isAscii } from "node:buffer";
import chardet from "chardet";
import iconv, { type Encoding } from "iconv-lite";
import { parseCsv } from "./csv-rows.ts";
import { EXPORT_AGAIN, tooLarge, unreadableStatement } from "./errors.ts";
import { STATEMENT_LIMITS } from "./limits.ts";
import { bytesAt, type OpenFile } from "./file.ts";
import type { Table } from "./table.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLE_BYTES = 8 * 1024;

/** One table for each delimiter. The right one is the one that has a known header. */
export async function csvTables(opened: OpenFile): Promise<Table[]> {
  const sample = await bytesAt(opened, await scan(opened), SAMPLE_BYTES);
  const encoding = chardet.detect(sample) ?? "";
  if (!iconv.encodingExists(encoding)) throw unreadableStatement("The file is not CSV, XLS or XLSX.", EXPORT_AGAIN);
  return DELIMITERS.map((delimiter) => ({
    delimiter,
    batches: (from) => parseCsv(decode(opened, encoding), delimiter, from?.line ?? 1),
  }));
}

/** Enforces the limit on lines, and tells where to sample the encoding: plain ASCII says nothing of what follows it. */
async function scan(opened: OpenFile): Promise<number> {
  let sampleAt: number | undefined;
  let offset = 0;
  let feeds = 0;
  let returns = 0;
  for await (const chunk of opened.chunks()) {
    if (sampleAt === undefined && !isAscii(chunk)) {
      sampleAt = Math.max(0, offset + chunk.findIndex((byte) => byte > 127) - SAMPLE_BYTES / 2);
    }
    offset += chunk.length;
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) feeds++;
    for (let at = chunk.indexOf(13); at >= 0; at = chunk.indexOf(13, at + 1)) returns++;
    if (Math.max(feeds, returns) > STATEMENT_LIMITS.lines) {
      throw tooLarge(`The file has more than ${STATEMENT_LIMITS.lines.toLocaleString("en")} lines.`);
    }
  }
  return sampleAt ?? 0;
}

/** Text with every kind of line end as `\n`. */
async function* decode(opened: OpenFile, encoding: Encoding): AsyncIterable<string> {
  const decoder = iconv.getDecoder(encoding);
  let afterReturn = false;
  for await (const chunk of opened.chunks()) {
    const text = decoder.write(chunk);
    yield (afterReturn && text.startsWith("\n") ? text.slice(1) : text).replace(/\r\n?/g, "\n");
    afterReturn = text.endsWith("\r");
  }
  yield decoder.end() ?? "";
}
