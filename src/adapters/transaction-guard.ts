import { PaidOnceError } from "../domain/errors.ts";

interface QueryMethods {
  rejecting: PropertyKey[];
  throwing?: PropertyKey[];
}

/**
 * Refuses a handler's queries once its transaction has ended, as after a timeout or a write that it did not await.
 * The connection is back in the pool by then, so a late write would commit alone or in another transaction.
 */
export class TransactionGuard {
  #closed = false;

  close(): void {
    this.#closed = true;
  }

  assertOpen(): void {
    if (this.#closed) throw usedAfterEnd();
  }

  /** After `close`, the asynchronous query methods of `target` reject, and the synchronous ones throw. */
  wrap<Target extends object>(target: Target, { rejecting, throwing = [] }: QueryMethods): Target {
    return new Proxy(target, {
      get: (_, key) => {
        const value: unknown = Reflect.get(target, key);
        if (typeof value !== "function" || key === "constructor") return value;
        return (...args: unknown[]): unknown => {
          if (this.#closed && rejecting.includes(key)) return Promise.reject(usedAfterEnd());
          if (throwing.includes(key)) this.assertOpen();
          return Reflect.apply(value, target, args);
        };
      },
    });
  }
}

function usedAfterEnd(): PaidOnceError {
  return new PaidOnceError("transaction_ended", {
    detail: "A handler used its transaction after it had ended.",
    remedy: "Await every query in the handler, and stop when context.signal aborts.",
  });
}

const QUERY_METHODS = { rejecting: ["execute"], throwing: ["run", "get", "all", "values", "iterator"] };

interface Session {
  prepareQuery(...args: unknown[]): object;
}

/** Guards the session, which prepares every Drizzle query, even one built in time and awaited too late. */
export function guardDrizzle<Tx extends object>(guard: TransactionGuard, tx: Tx): Tx {
  const session = Reflect.get(tx, "session") as Session;
  const prepareQuery = (...args: unknown[]): object => guard.wrap(session.prepareQuery(...args), QUERY_METHODS);
  return overriding(tx, { session: overriding(session, { prepareQuery }) });
}

function overriding<Base extends object>(base: Base, overrides: object): Base {
  return Object.assign(Object.create(base) as Base, overrides);
}
