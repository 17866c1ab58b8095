// Reads a request's exact bytes, and refuses one that is too large before holding it.
import type { IncomingMessage } from "node:http";
import { PaidOnceError } from "../domain/errors.ts";
import { LARGE_BODY_BYTES } from "../intake/large-body-throttle.ts";

export const MAX_JSON_BYTES = 64 * 1024;
/** The total for all bodies that are still being received. A small body is accepted even above it. */
const MAX_BUFFERED_BYTES = 32 * 1024 * 1024;
/** The memory that a chunk takes besides its bytes. */
const CHUNK_OVERHEAD_BYTES = 256;
let bufferedBytes = 0;

class BodyBuffer {
  private chunks: Uint8Array[] = [];
  private size = 0;
  private cost = 0;
  private readonly limit: number;

  constructor(limit: number) {
    this.limit = limit;
  }

  /** Returns the reason to refuse the body, if there now is one. */
  add(chunk: Uint8Array): PaidOnceError | undefined {
    this.chunks.push(chunk);
    this.size += chunk.length;
    this.cost += chunk.length + CHUNK_OVERHEAD_BYTES;
    bufferedBytes += chunk.length + CHUNK_OVERHEAD_BYTES;
    if (this.size > this.limit) return tooLarge(this.limit);
    if (this.cost <= LARGE_BODY_BYTES || bufferedBytes <= MAX_BUFFERED_BYTES) return undefined;
    return new PaidOnceError("overloaded", { detail: "Too much is arriving.", remedy: "Try again." });
  }

  bytes(): Buffer {
    const [first] = this.chunks;
    return this.chunks.length === 1 && Buffer.isBuffer(first) ? first : Buffer.concat(this.chunks);
  }

  release(): void {
    bufferedBytes -= this.cost;
    this.chunks = [];
  }
}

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
    let body: BodyBuffer | null = new BodyBuffer(limit);
    const finish = (error?: PaidOnceError): void => {
      if (!body) return;
      if (error) reject(error);
      else resolve(body.bytes());
      body.release();
      body = null;
    };
    request.on("data", (chunk: Buffer) => {
      const refusal = body?.add(chunk);
      if (refusal) finish(refusal);
    });
    request.on("end", finish);
    request.on("close", () => body && finish(cutShort()));
  });
}

export async function readFetchBody(request: Request, limit: number): Promise<Buffer> {
  const declared = Number(request.headers.get("content-length") ?? NaN);
  if (declared > limit) throw tooLarge(limit);
  if (request.bodyUsed)
    throw alreadyRead("Pass the request on before anything calls request.json() or request.text(), or pass a clone.");

  const body = new BodyBuffer(limit);
  try {
    // A small body is read in one call: creating a stream would cost more than the rest of the request.
    const parts =
      declared <= LARGE_BODY_BYTES
        ? [new Uint8Array(await request.arrayBuffer())]
        : ((request.body ?? []) as AsyncIterable<Uint8Array>);
    for await (const chunk of parts) {
      const refusal = body.add(chunk);
      if (refusal) throw refusal;
    }
    return body.bytes();
  } catch (error) {
    throw error instanceof PaidOnceError ? error : cutShort();
  } finally {
    body.release();
  }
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
