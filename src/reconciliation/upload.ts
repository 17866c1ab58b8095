// A statement is read more than once and can be large, so one that arrives as a stream is kept in a private file.
import { createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { PaidOnceError } from "../domain/errors.ts";
import { refuseLargeFile } from "../statements/source.ts";
import type { StatementFile } from "../statements/types.ts";

const MOST_AT_ONCE = 8;
let taken = 0;
let lastTurn: Promise<unknown> = Promise.resolve();

/** Runs `work` on the file. Files take turns, which bounds the memory of the process. */
export async function withFile<T>(
  file: StatementFile | AsyncIterable<Uint8Array>,
  work: (file: StatementFile) => Promise<T>,
): Promise<T> {
  if (taken >= MOST_AT_ONCE) {
    throw new PaidOnceError("overloaded", { detail: "Too many statements are waiting.", remedy: "Try again." });
  }
  const inTurn = (whole: StatementFile): Promise<T> => {
    const result = lastTurn.then(() => work(whole));
    lastTurn = result.then(
      () => undefined,
      () => undefined,
    );
    return result;
  };
  taken++;
  let folder: string | undefined;
  try {
    if (typeof file === "string" || file instanceof Uint8Array) return await inTurn(file);
    folder = await mkdtemp(join(tmpdir(), "paidonce-statement-"));
    const path = join(folder, "upload");
    await pipeline(bounded(file), createWriteStream(path, { mode: 0o600 }));
    return await inTurn(path);
  } finally {
    taken--;
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}

async function* bounded(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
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
