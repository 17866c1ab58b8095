import { sql } from "kysely";
import { CASE_KINDS, type CaseKind } from "../domain/records.ts";
import { tailOf, takingsOf, talliesOf } from "./rollups.ts";
import type { Store } from "./store.ts";

export interface Day {
  day: string;
  from: number;
  to: number;
}

export interface Takings {
  day: string;
  ledgerAccount: string;
  currency: string;
  payments: number;
  swept: number;
  repaired: number;
  /** Text, since a sum can pass 2^53. */
  receivedMinor: string;
  refundedMinor: string;
  feesMinor: string;
}

export async function takingsByDay(store: Store, ledgerAccounts: string[], days: Day[]): Promise<Takings[]> {
  const bounds = days.map(({ day, from, to }) => sql`(${sql.lit(day)}, ${sql.lit(from)}, ${sql.lit(to)})`);
  const sums = sql.raw(`cast(sum(payments) as bigint) as payments, cast(sum(swept) as bigint) as swept,
    cast(sum(repaired) as bigint) as repaired, sum(received_minor) as received_minor,
    sum(refunded_minor) as refunded_minor, sum(fees_minor) as fees_minor`);
  const byDay = (rows: unknown): unknown => sql`
    select day, ledger_account, currency, ${sums} from days cross join ${rows}
    where ${store.among("ledgerAccount", ledgerAccounts)} and quarter >= begins and quarter < ends group by 1, 2, 3`;
  const { rows } = await sql<Takings>`
    with days (day, begins, ends) as (values ${sql.join(bounds)}),
      tail as materialized (${takingsOf(store, tailOf(store, "postings"))}),
      summed as (
        select day, ledger_account, currency, ${sums}
        from (${byDay(store.table("takings"))} union all ${byDay(sql`tail`)}) as parts group by 1, 2, 3
      )
    select day, ledger_account, currency, payments, swept, repaired, cast(received_minor as text) as received_minor,
      cast(refunded_minor as text) as refunded_minor, cast(fees_minor as text) as fees_minor
    from summed`.execute(store.read);
  return rows;
}

export interface Tally {
  account: string;
  name: "first_heard" | "duplicate" | "looked_up" | "rejected";
  count: number;
}

/** Of the hours that begin at `from` or later. */
export async function talliesSince(store: Store, accounts: string[], from: number): Promise<Tally[]> {
  const wanted = sql`hour >= ${sql.lit(from)} and ${store.among("account", accounts)}`;
  const { rows } = await sql<Tally>`
    select account, name, cast(sum(count) as bigint) as count from (
      select account, name, count from ${store.table("tallies")} where ${wanted}
      union all select account, name, count from (${talliesOf(store, tailOf(store, "notices"))}) as tail where ${wanted}
    ) as parts group by 1, 2`.execute(store.read);
  return rows;
}

export interface Activity {
  name: string;
  lastCallbackAt: number | null;
  lastPaymentAt: number | null;
}

export async function lastActivity(store: Store): Promise<Activity[]> {
  const { rows } = await sql<Activity>`
    select name, case when tail.at > coalesce(last_callback_at, 0) then tail.at else last_callback_at end as last_callback_at,
      (select max(paid_at) from ${store.table("payments")} where account = stored.name) as last_payment_at
    from ${store.table("accounts")} as stored left join (
      select account || '' as account, max(received_at) as at from ${tailOf(store, "notices")}
      where source = 'callback' group by 1
    ) as tail on tail.account = stored.name`.execute(store.read);
  return rows;
}

export async function openCaseCounts(store: Store): Promise<{ kind: CaseKind; count: number }[]> {
  const open = store.read.selectFrom("cases").where(store.among("kind", CASE_KINDS)).where("state", "=", "open");
  return open
    .select(["kind", sql<number>`count(*)`.as("count")])
    .groupBy("kind")
    .orderBy("kind")
    .execute();
}
