import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import { messageOf } from "../domain/errors.ts";
import { tooLarge, unreadableStatement } from "./errors.ts";
import { MIB, STATEMENT_LIMITS } from "./limits.ts";
import type { StatementFile } from "./types.ts";

/** A few milliseconds of work. */
const CHUNK_BYTES = 32 * 1024;

export interface OpenFile {
  file: StatementFile;
  size: number;
  /** Yields to the event loop between chunks. */
  chunks(start?: number): AsyncIterable<Buffer>;
}

export async function openFile(file: StatementFile): Promise<OpenFile> {
  const size = typeof file === "string" ? await sizeOf(file) : file.byteLength;
  if (size === 0) throw unreadableStatement("The file is empty.", "Export it again.");
  refuseLargeFile(size);
  return {
    file,
    size,
    async *chunks(start = 0) {
      const chunks =
        typeof file === "string" ? createReadStream(file, { start, highWaterMark: CHUNK_BYTES }) : slices(file, start);
      for await (const chunk of chunks as AsyncIterable<Buffer>) {
        yield chunk;
        await setImmediate();
      }
    },
  };
}

export function refuseLargeFile(bytes: number): void {
  if (bytes > STATEMENT_LIMITS.fileBytes) throw tooLarge(`The file is over ${STATEMENT_LIMITS.fileBytes / MIB} MiB.`);
}

/** At most one chunk's worth. */
export async function bytesAt(opened: OpenFile, start: number, length: number): Promise<Buffer> {
  for await (const chunk of opened.chunks(start)) return chunk.subarray(0, length);
  return Buffer.alloc(0);
}

function* slices(bytes: Uint8Array, start: number): Iterable<Buffer> {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  for (let at = start; at < buffer.length; at += CHUNK_BYTES) yield buffer.subarray(at, at + CHUNK_BYTES);
}

async function sizeOf(path: string): Promise<number> {
  const stats = await stat(path).catch((error: unknown) => {
    throw unreadableStatement(`The file cannot be opened: ${messageOf(error)}.`, "Check its path.");
  });
  if (!stats.isFile()) throw unreadableStatement(`${path} is not a regular file.`, "Give the path of a saved file.");
  return stats.size;
}
