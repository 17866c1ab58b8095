// Sums and indexes over the logs, brought up to date after the commits rather than in them. A reader adds the rows
// beyond a rollup's mark in the same statement, so it is exact however far behind the rollup is.
import { sql, type RawBuilder } from "kysely";
import { HOUR, MINUTE } from "../../domain/time.ts";
import type { Queries, Store } from "../store.ts";

type Log = "postings" | "notices" | "events";
type Sql = RawBuilder<unknown>;

const SLICE = 1000;
/** Every time zone's midnight falls on a quarter of an hour. */
const QUARTER_MS = 15 * MINUTE;
/** How many of an order's earlier notices are searched for the hint that caused a lookup. */
const HINT_REACH = 20;

/** A rollup's rows for some rows of its log, which `source` gives under the name `log`. */
type Summary = (store: Store, source: Sql) => Sql;

export const flowsOf: Summary = (_store, source) =>
  sql`select debit, credit, currency, sum(amount_minor) as amount_minor from ${source} group by 1, 2, 3`;

// A payment with an excess has two postings, which can fall in two slices, so only the first counts it. A posting
// through `clearing` is always whole, and one that debits it takes back a payment which turned out to have no receipt.
// The limit keeps the inner query whole: merged into the outer one, it would look each payment up three times.
export const takingsOf: Summary = (store, source) => sql`
  select quarter, ledger_account, currency, sum(case when source is null then 0 else direction end) as payments,
    sum(case source when 'listing' then direction else 0 end) as swept,
    sum(case source when 'statement' then direction else 0 end) as repaired,
    sum(case when kind = 'payment' then minor else 0 end) as received_minor,
    sum(case when kind in ('refund', 'refund_undone') then -minor else 0 end) as refunded_minor,
    sum(case when kind = 'fee' then -minor else 0 end) as fees_minor
  from (
    select posted_at - posted_at % ${sql.lit(QUARTER_MS)} as quarter, kind, currency,
      case when debit like 'provider:%' then debit else credit end as ledger_account,
      case when debit like 'provider:%' then amount_minor else -amount_minor end as minor,
      case when debit like 'provider:%' then 1 else -1 end as direction,
      case when kind = 'payment' and (debit like 'clearing:%' or credit like 'clearing:%' or not exists (
        select 1 from ${store.table("postings")} as earlier
        where earlier.payment_id = log.payment_id and earlier.sequence + 0 < log.sequence and earlier.kind = 'payment'
      )) then (select source from ${store.table("payments")} where id = log.payment_id) end as source
    from ${source} where kind in ('payment', 'fee', 'refund', 'refund_undone')
    limit ${sql.lit(Number.MAX_SAFE_INTEGER)}
  ) as moves group by 1, 2, 3`;

// A notice with a subject may have its outcome changed later, so it never counts as a duplicate. `looked_up` counts
// only lookups that no hint caused: those found a lost callback.
export const talliesOf: Summary = (store, source) => sql`
  select received_at - received_at % ${sql.lit(HOUR)} as hour, account,
    case when source = 'lookup' then 'looked_up' when outcome = 'duplicate' and subject is null then 'duplicate'
      else 'first_heard' end as name,
    count(*) as count, max(case when source = 'callback' then received_at end) as last_at
  from ${source}
  where source = 'callback' or (outcome = 'booked' and subject is null and attempt_id is not null and not exists (
    select 1 from (
      select source, subject, dealt_at from ${store.table("notices")} as earlier
      where earlier.order_id = log.order_id and earlier.sequence < log.sequence
      order by earlier.sequence desc limit ${sql.lit(HINT_REACH)}
    ) as hint
    where hint.source = 'callback' and hint.subject is not null and coalesce(hint.dealt_at, log.received_at) >= log.received_at
  ))
  group by 1, 2, 3`;

function upsertSums(
  store: Store,
  table: "flows" | "takings" | "tallies",
  key: string[],
  sums: string[],
  rows: Sql,
): Sql {
  const columns = sql.raw([...key, ...sums].join(", "));
  const added = sums.map((column) => `${column} = kept.${column} + excluded.${column}`).join(", ");
  return sql`insert into ${store.table(table)} as kept (${columns}) select ${columns} from (${rows}) as summary where true
    on conflict (${sql.raw(key.join(", "))}) do update set ${sql.raw(added)}`;
}

const STATEMENTS: Record<Log, (store: Store, source: Sql) => Sql[]> = {
  postings: (store, source) => [
    upsertSums(store, "flows", ["debit", "credit", "currency"], ["amount_minor"], flowsOf(store, source)),
    upsertSums(
      store,
      "takings",
      ["ledger_account", "quarter", "currency"],
      ["payments", "swept", "repaired", "received_minor", "refunded_minor", "fees_minor"],
      takingsOf(store, source),
    ),
  ],
  notices: (store, source) => [
    upsertSums(store, "tallies", ["hour", "account", "name"], ["count"], talliesOf(store, source)),
    sql`update ${store.table("accounts")} set last_callback_at = latest.at
      from (select account, max(received_at) as at from ${source} where source = 'callback' group by 1) as latest
      where name = latest.account and coalesce(last_callback_at, 0) < latest.at`,
  ],
  events: (store, source) => [
    sql`insert into ${store.table("orderEvents")} select order_id, sequence from ${source} where order_id is not null`,
  ],
};

function rowsOf(store: Store, log: Log, after: Sql, upTo: number): Sql {
  return sql`(select * from ${store.table(log)} where sequence > ${after} and sequence <= ${sql.lit(upTo)}) as log`;
}

function markOf(store: Store, log: Log): Sql {
  return sql`(select mark from ${store.table("rollups")} where log = ${sql.lit(log)})`;
}

/** The rows that are not rolled up yet. No worker may be running, so a reader that finds many rolls them up first. */
export async function tailOf(store: Store, log: Log): Promise<Sql> {
  const progress = await progressOf(store, log);
  const isLong = progress.last - progress.mark > SLICE;
  if (isLong) await rollUp(store, [log]);
  const { mark } = isLong ? await progressOf(store, log) : progress;
  // On PostgreSQL a mark only rises. Given it as a literal, the planner expects few rows and skips JIT compilation.
  const known = store.dialect === "postgres" ? sql`and sequence > ${sql.lit(mark)}` : sql``;
  return rowsOf(store, log, sql`${markOf(store, log)} ${known}`, Number.MAX_SAFE_INTEGER);
}

/** Rolls up all that is committed, in slices. Safe on several nodes at once. */
export async function rollUp(store: Store, logs: Log[] = ["postings", "notices", "events"]): Promise<void> {
  for (const log of logs) {
    const { mark, last } = await progressOf(store, log);
    if (last <= mark) continue;
    const watermark = await store.committedWatermark(log);
    while (await store.write((transaction) => rollSlice(store, transaction, log, watermark), "rollups"))
      await new Promise(setImmediate);
  }
}

/** After notices are deleted: SQLite numbers the next one from the highest that is left. */
export async function rewindNotices(store: Store, transaction: Queries): Promise<void> {
  const last = sql`(select coalesce(max(sequence), 0) from ${store.table("notices")})`;
  await sql`update ${store.table("rollups")} set mark = ${last} where log = 'notices' and mark > ${last}`.execute(
    transaction,
  );
}

function progressOf(store: Store, log: Log): Promise<{ mark: number; last: number }> {
  const last = sql<number>`(select coalesce(max(sequence), 0) from ${store.table(log)})`;
  const progress = store.read.selectFrom("rollups").select(["mark", last.as("last")]);
  return progress.where("log", "=", log).executeTakeFirstOrThrow();
}

/** Gives whether there is more to do. */
async function rollSlice(store: Store, transaction: Queries, log: Log, watermark: number): Promise<boolean> {
  const marks = transaction.selectFrom("rollups").select("mark");
  const { mark } = await marks.where("log", "=", log).executeTakeFirstOrThrow();
  const next = transaction
    .selectFrom(log)
    .select("sequence")
    .where("sequence", ">", mark)
    .where("sequence", "<=", watermark);
  const { last } = await transaction
    .selectFrom(next.orderBy("sequence").limit(SLICE).as("slice"))
    .select(sql<number | null>`max(sequence)`.as("last"))
    .executeTakeFirstOrThrow();
  if (last === null) return false;
  for (const statement of STATEMENTS[log](store, rowsOf(store, log, sql.lit(mark), last)))
    await statement.execute(transaction);
  await transaction.updateTable("rollups").set({ mark: last }).where("log", "=", log).execute();
  return last < watermark;
}
