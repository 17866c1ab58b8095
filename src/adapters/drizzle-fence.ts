import type { Fence } from "./fence.ts";

const QUERY_METHODS = { rejecting: ["execute"], throwing: ["run", "get", "all", "values", "iterator"] };

interface Session {
  prepareQuery(...args: unknown[]): object;
}

/**
 * Drizzle lets a transaction be used after its end. Every query of its own, also one built early and awaited late,
 * is prepared by its session, so the fence stands there.
 */
export function behind<Tx extends object>(fence: Fence, tx: Tx): Tx {
  const session = Reflect.get(tx, "session") as Session;
  const prepareQuery = (...args: unknown[]): object => fence.guard(session.prepareQuery(...args), QUERY_METHODS);
  return overriding(tx, { session: overriding(session, { prepareQuery }) });
}

function overriding<Base extends object>(base: Base, overrides: object): Base {
  return Object.assign(Object.create(base) as Base, overrides);
}
