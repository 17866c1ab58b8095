import { PaidOnceError } from "../domain/errors.ts";

/**
 * On one connection, simultaneous deliveries would share a transaction, and one's commit would commit half of the
 * other's work. Only a single connection has these methods: the first in `pg`, the second in `mysql2`.
 */
export function refuseSingleConnection(client: object): void {
  if (!("escapeLiteral" in client) && !("beginTransaction" in client)) return;
  throw new PaidOnceError("unsupported", {
    detail: "once() was given a single connection, on which simultaneous transactions would mix.",
    remedy: "Use a pool, such as new pg.Pool().",
  });
}
