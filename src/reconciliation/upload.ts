// A statement is read more than once and can be large, so one that arrives as a stream is kept in a private file.
import { createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { PaidOnceError } from "../domain/errors.ts";
import { refuseLargeFile } from "../statements/file.ts";
import type { StatementFile } from "../statements/types.ts";

const MAX_FILES = 8;
let files = 0;
let queueTail: Promise<unknown> = Promise.resolve();

/** Runs `work` on one file at a time, to bound the process's memory. */
export async function withFile<T>(
  file: StatementFile | AsyncIterable<Uint8Array>,
  work: (file: StatementFile) => Promise<T>,
): Promise<T> {
  if (files >= MAX_FILES) {
    throw new PaidOnceError("overloaded", { detail: "Too many statements are waiting.", remedy: "Try again." });
  }
  const enqueue = (whole: StatementFile): Promise<T> => {
    const result = queueTail.then(() => work(whole));
    queueTail = Promise.allSettled([result]).then(() => undefined);
    return result;
  };
  files++;
  let folder: string | undefined;
  try {
    if (typeof file === "string" || file instanceof Uint8Array) return await enqueue(file);
    folder = await mkdtemp(join(tmpdir(), "paidonce-statement-"));
    const path = join(folder, "upload");
    await pipeline(withSizeLimit(file), createWriteStream(path, { mode: 0o600 }));
    return await enqueue(path);
  } finally {
    files--;
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}

async function* withSizeLimit(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  let bytes = 0;
  try {
    for await (const chunk of chunks) {
      refuseLargeFile((bytes += chunk.length));
      yield chunk;
    }
  } catch (cause) {
    throw cause instanceof PaidOnceError
      ? cause
      : new PaidOnceError("invalid_request", { detail: "The file was cut short.", cause });
  }
}
