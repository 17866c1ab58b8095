import { sql } from "kysely";
import { CASE_KINDS, type CaseKind } from "../../domain/records.ts";
import { postFilter } from "../pages.ts";
import { tailOf, takingsOf, talliesOf } from "./rollups.ts";
import type { Store } from "../store.ts";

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
  const columns = sql`quarter, ledger_account, currency, payments, swept, repaired, received_minor, refunded_minor, fees_minor`;
  const wanted = sql`${store.among("ledgerAccount", ledgerAccounts)}
    and quarter >= ${sql.lit(days[0]?.from ?? 0)} and quarter < ${sql.lit(days.at(-1)?.to ?? 0)}`;
  const { rows } = await sql<Takings>`
    select ${sql.raw(dayAmong(days))} as day, ledger_account, currency, cast(sum(payments) as bigint) as payments,
      cast(sum(swept) as bigint) as swept, cast(sum(repaired) as bigint) as repaired,
      cast(sum(received_minor) as text) as received_minor, cast(sum(refunded_minor) as text) as refunded_minor,
      cast(sum(fees_minor) as text) as fees_minor
    from (
      select ${columns} from ${store.table("takings")} where ${wanted}
      union all select ${columns} from (${takingsOf(store, await tailOf(store, "postings"))}) as tail where ${wanted}
    ) as parts group by 1, 2, 3`.execute(store.read);
  return rows;
}

/** A binary search for `quarter`, as SQL. Days differ in length, and SQLite knows no time zones. */
function dayAmong(days: Day[]): string {
  const half = days.length >> 1;
  if (half === 0) return `cast('${days[0]?.day}' as text)`;
  return `case when quarter < ${days[half]?.from} then ${dayAmong(days.slice(0, half))} else ${dayAmong(days.slice(half))} end`;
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
      union all select account, name, count from (${talliesOf(store, await tailOf(store, "notices"))}) as tail where ${wanted}
    ) as parts group by 1, 2`.execute(store.read);
  return rows;
}

export interface Activity {
  name: string;
  lastCallbackAt: number | null;
  lastPaymentAt: number | null;
}

export async function lastActivity(store: Store): Promise<Activity[]> {
  const isCounted = postFilter(sql`state not in ('paired', 'merged', 'voided')`);
  const { rows } = await sql<Activity>`
    select name, case when tail.at > coalesce(last_callback_at, 0) then tail.at else last_callback_at end as last_callback_at,
      (select paid_at from ${store.table("payments")} where account = stored.name and ${isCounted}
        order by paid_at desc limit 1) as last_payment_at
    from ${store.table("accounts")} as stored left join (
      select account || '' as account, max(received_at) as at from ${await tailOf(store, "notices")}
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
