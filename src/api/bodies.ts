// Reads a request's exact bytes, and refuses one that is too large before holding it.
import type { IncomingMessage } from "node:http";
import { PaidOnceError } from "../domain/errors.ts";

/** For all the callbacks that are still arriving, however slowly. */
const MAX_ARRIVING_BYTES = 32 * 1024 * 1024;
/** Real callbacks are smaller than this, and are never turned away to make room. */
const SMALL_BYTES = 16 * 1024;
let arrivingBytes = 0;

export function readNodeBody(
  request: IncomingMessage & { body?: unknown; rawBody?: unknown },
  limit: number,
): Promise<Buffer> {
  if (Number(request.headers["content-length"]) > limit) throw tooLarge(limit);
  if (request.readableDidRead || request.readableEnded) {
    const kept = [request.rawBody, request.body].find((body) => Buffer.isBuffer(body));
    if (!kept) throw alreadyRead("Mount pay.hooks.node before express.json() or any other body parser.");
    if (kept.length > limit) throw tooLarge(limit);
    return Promise.resolve(kept);
  }

  return new Promise((resolve, reject) => {
    let chunks: Buffer[] | null = [];
    let size = 0;
    const finish = (error?: PaidOnceError): void => {
      if (!chunks) return;
      if (error) reject(error);
      else resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks));
      arrivingBytes -= size;
      chunks = null;
    };
    request.on("data", (chunk: Buffer) => {
      if (!chunks) return;
      chunks.push(chunk);
      size += chunk.length;
      arrivingBytes += chunk.length;
      if (size > limit) finish(tooLarge(limit));
      else if (size > SMALL_BYTES && arrivingBytes > MAX_ARRIVING_BYTES)
        finish(new PaidOnceError("overloaded", { detail: "Too much is arriving." }));
    });
    request.on("end", finish);
    request.on("close", () => chunks && finish(cutShort()));
  });
}

export async function readFetchBody(request: Request, limit: number): Promise<Buffer> {
  const declared = Number(request.headers.get("content-length") ?? NaN);
  if (declared > limit) throw tooLarge(limit);
  if (request.bodyUsed)
    throw alreadyRead("Pass the request on before anything calls request.json() or request.text(), or pass a clone.");

  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    // A stream costs more than the rest of a small request, so it is only for bodies of unknown length.
    const parts =
      declared >= 0
        ? [new Uint8Array(await request.arrayBuffer())]
        : ((request.body ?? []) as AsyncIterable<Uint8Array>);
    for await (const chunk of parts) {
      if ((size += chunk.length) > limit) break;
      chunks.push(chunk);
    }
  } catch {
    throw cutShort();
  }
  if (size > limit) throw tooLarge(limit);
  return Buffer.concat(chunks);
}

function tooLarge(limit: number): PaidOnceError {
  return new PaidOnceError("too_large", { detail: `The body is over ${limit} bytes.` });
}

function cutShort(): PaidOnceError {
  return new PaidOnceError("invalid_request", { detail: "The body was cut short." });
}

function alreadyRead(remedy: string): PaidOnceError {
  return new PaidOnceError("body_already_read", {
    detail: "The body was parsed before its signature could be checked.",
    remedy,
  });
}
