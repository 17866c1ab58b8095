// Advisory locks, held to the end of the transaction. They can name rows that do not exist yet.

/** 52 bits of a string hash. Two names that collide only wait for each other needlessly. */
export function lockNumber(schema: string, name: string): number {
  const text = `${schema}/${name}`;
  let [high, low] = [0x811c9dc5, 0x9e3779b9];
  for (let index = 0; index < text.length; index++) {
    high = Math.imul(high ^ text.charCodeAt(index), 0x01000193);
    low = Math.imul(low ^ text.charCodeAt(index), 0x5bd1e995) ^ (low >>> 15);
  }
  return (high >>> 12) * 2 ** 32 + (low >>> 0);
}

/** Writers hold this shared from numbering their rows to commit, so an exclusive holder sees every numbered row. */
export const SEQUENCE_LOCK = "sequences";

// Whatever the shop's own defaults are: each statement must see what committed before its lock was granted.
export const BEGIN = "begin isolation level read committed";

/** Every transaction of ours holds this shared, so that `END_ABANDONED` spares the shop's own. */
const MARKER_LOCK = lockNumber("paidonce", "transactions");

/** Commits are flushed before they are acknowledged, a frozen node loses its locks, and lock waits are bounded. */
export const SAFE_SETTINGS = `
  set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true),
  set_config('idle_in_transaction_session_timeout', '5s', true),
  set_config('lock_timeout', '6s', true), pg_advisory_xact_lock_shared(${MARKER_LOCK})`;

/**
 * PostgreSQL times a client's silence only between statements. If a node vanishes while it sends a statement or reads
 * an answer, its locks stay held for hours. Whoever has waited too long for a lock ends such transactions.
 */
export const END_ABANDONED = `
  select pg_terminate_backend(pid) from pg_stat_activity
  where datname = current_database() and usename = current_user
    and wait_event_type = 'Client' and state_change < now() - interval '5s' and pid in (
      select pid from pg_locks where locktype = 'advisory' and (classid::bigint << 32 | objid::bigint) = ${MARKER_LOCK}
    )`;
