import { PaidOnceError } from "../domain/errors.ts";

interface QueryMethods {
  rejecting: PropertyKey[];
  throwing?: PropertyKey[];
}

/**
 * Stands between a handler and its transaction. A handler can outlive the transaction (it timed out, or did not await
 * a write), and by then the connection is back in the pool: a late write would commit alone, or with someone else's.
 */
export class Fence {
  #closed = false;

  close(): void {
    this.#closed = true;
  }

  assertOpen(): void {
    if (this.#closed) throw usedLate();
  }

  /** The same object, whose query methods fail once the fence has closed: each in the way that its callers expect. */
  guard<Target extends object>(target: Target, { rejecting, throwing = [] }: QueryMethods): Target {
    return new Proxy(target, {
      get: (_, key) => {
        const value: unknown = Reflect.get(target, key);
        if (typeof value !== "function" || key === "constructor") return value;
        return (...args: unknown[]): unknown => {
          if (this.#closed && rejecting.includes(key)) return Promise.reject(usedLate());
          if (throwing.includes(key)) this.assertOpen();
          return Reflect.apply(value, target, args);
        };
      },
    });
  }
}

function usedLate(): PaidOnceError {
  return new PaidOnceError("transaction_ended", {
    detail: "A handler used its transaction after it had ended.",
    remedy: "Await every query in the handler, and stop when context.signal aborts.",
  });
}
