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

/** Writers share this from before they number their rows until they commit. Whoever gets it alone has seen them all. */
export const SEQUENCE_LOCK = "sequences";

// Whatever the shop's own defaults are: each statement must see what committed before its lock was granted.
export const BEGIN = "begin isolation level read committed";

/** A commit is flushed before it is acknowledged, and a node that freezes gives up its locks. */
export const SAFE_SETTINGS = `
  set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true),
  set_config('idle_in_transaction_session_timeout', '5s', true)`;
