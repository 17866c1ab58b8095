import type { EventType } from "../domain/records.ts";
import type { PaidOnceEvent } from "../domain/views.ts";

export interface HandlerContext {
  subscriber: string;
  /** 1 on the first try. */
  tries: number;
  /** Aborts when the try has run out of time or lost its lease. After that, its result counts for nothing. */
  readonly signal: AbortSignal;
}

export type Handler<Type extends EventType = EventType> = (
  event: PaidOnceEvent<Type>,
  context: HandlerContext,
) => unknown;

export interface Subscriber {
  name: string;
  /** Null for all. */
  events: readonly EventType[] | null;
  concurrency: number;
  timeoutMs: number;
  retryWaitsMs: readonly number[];
  target: { handle: Handler } | Endpoint;
}

export interface Endpoint {
  url: string;
  /** Each delivery is signed with every key, so that a secret can be rotated. */
  keys: Buffer[];
}
