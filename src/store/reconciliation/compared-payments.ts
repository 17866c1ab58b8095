// The ledger's side of a comparison. Every query here is one short slice.
import { sql } from "kysely";
import type { ExpectedReceipt, Payment } from "../../domain/records.ts";
import type { Window } from "../../domain/time.ts";
import type { Coverage } from "./runs.ts";
import type { Store } from "../store.ts";
import type { Stored } from "../tables.ts";

const SLICE = 250;

const NO_MONEY: Payment["state"][] = ["merged", "voided"];
/** Without these, each payment appears once: a pair is shown as its provisional payment. */
const UNLISTED: Payment["state"][] = [...NO_MONEY, "paired"];

const JSON_FUNCTIONS = {
  sqlite: [sql`json_group_array`, sql`json_array`],
  postgres: [sql`json_agg`, sql`json_build_array`],
};

// prettier-ignore
type Compared = [
  "id", "identity", "transactionId", "amountMinor", "currency", "refundedMinor", "feeMinor", "feeCurrency", "reference", "state", "paidAt",
  "provisional",
];
/** Few columns, and not decoded: a run may read a million of these. */
export type ComparedPayment = Pick<Stored<Payment>, Compared[number]>;
type ValuesOf<Columns extends (keyof Payment)[]> = { [Index in keyof Columns]: Stored<Payment>[Columns[Index]] };
type Cells = [key: string, ...ValuesOf<Compared>];

/** The payments that have these keys, by the key's value. */
export async function paymentsWithKeys(
  store: Store,
  account: string,
  kind: "transaction" | "request" | "entry",
  values: string[],
): Promise<Map<string, ComparedPayment>> {
  if (values.length === 0) return new Map();
  // One JSON text parses in half the time that the driver takes for the same rows.
  const [list, row] = JSON_FUNCTIONS[store.dialect];
  // A cross join makes SQLite start from the keys.
  const { rows } = await sql<{ found: string | null }>`
    select cast(${list}(${row}(
      k.value, p.id, p.identity, p.transaction_id, p.amount_minor, p.currency,
      p.refunded_minor, p.fee_minor, p.fee_currency, p.reference, p.state, p.paid_at, p.provisional
    )) as text) as found
    from ${store.table("keys")} as k cross join ${store.table("payments")} as p
    where k.account = ${account} and k.kind = ${kind} and ${store.among("k.value", values)} and p.id = k.owner_id
  `.execute(store.read.withoutPlugins());
  const payments = new Map<string, ComparedPayment>();
  for (const cells of JSON.parse(rows[0]?.found ?? "[]") as Cells[]) {
    // prettier-ignore
    const [
      value, id, identity, transactionId, amountMinor, currency, refundedMinor, feeMinor, feeCurrency, reference, state, paidAt,
      provisional,
    ] = cells;
    // prettier-ignore
    payments.set(value, {
      id, identity, transactionId, amountMinor, currency, refundedMinor, feeMinor, feeCurrency, reference, state, paidAt,
      provisional,
    });
  }
  return payments;
}

/** Oldest first, in slices. `receipts` gives what the provider has reported, and `listed` each payment once. */
export async function* paymentsDuring<Column extends keyof Payment = never>(
  store: Store,
  account: string,
  { from, to }: Window,
  which: "receipts" | "listed",
  columns: readonly Column[] = [],
): AsyncIterable<Pick<Stored<Payment>, Column | "id" | "paidAt">[]> {
  for (let after = { paidAt: from, id: "" }; ;) {
    const rows = await store.read
      .selectFrom("payments")
      .select(["id", "paidAt", ...columns] as (keyof Payment)[])
      .where("account", "=", account)
      .where(sql<boolean>`(paid_at, id) > (${after.paidAt}, ${after.id})`)
      .where("paidAt", "<", to)
      .where("state", "not in", which === "listed" ? UNLISTED : NO_MONEY)
      .$if(which === "receipts", (query) => query.where("provisional", "=", 0))
      .orderBy("paidAt")
      .orderBy("id")
      .limit(SLICE)
      .execute();
    const last = rows.at(-1);
    if (!last) return;
    yield rows;
    after = last;
  }
}

export function paymentsWithIds(store: Store, ids: string[]): Promise<Stored<Payment>[]> {
  return store.read
    .selectFrom("payments")
    .selectAll()
    .where(store.among("id", ids))
    .orderBy("paidAt")
    .orderBy("id")
    .execute();
}

export type ProvisionalPayment = Omit<Stored<Payment>, "expected"> & { expected: ExpectedReceipt };

/** Those that are not voided or merged, a slice at a time. They come in the order of the index that holds them. */
export async function* provisionalPayments(
  store: Store,
  account: string,
  { unpaired = false } = {},
): AsyncIterable<ProvisionalPayment[]> {
  for (let after = { amountMinor: 0, expectedTo: 0 as number | null, id: "" }; ;) {
    const rows = await store.read
      .selectFrom("payments")
      .selectAll()
      .where("account", "=", account)
      .where("expectedTo", "is not", null)
      .where(sql<boolean>`(amount_minor, expected_to, id) > (${after.amountMinor}, ${after.expectedTo}, ${after.id})`)
      .where("provisional", "=", 1)
      .where("state", "not in", NO_MONEY)
      .$if(unpaired, (query) => query.where("pairedWith", "is", null))
      .orderBy("amountMinor")
      .orderBy("expectedTo")
      .orderBy("id")
      .limit(SLICE)
      .execute();
    const last = rows.at(-1);
    if (!last) return;
    yield rows.map((row) => ({ ...row, expected: JSON.parse(row.expected as string) as ExpectedReceipt }));
    after = last;
  }
}

/** Another account of the same provider that has booked one of these ids. */
export async function otherAccountWith(
  store: Store,
  account: string,
  provider: string,
  ids: string[],
): Promise<string | null> {
  const others = store.read
    .selectFrom("accounts")
    .select("name")
    .where("provider", "=", provider)
    .where("name", "<>", account);
  for (const { name } of await others.execute()) {
    if ((await paymentsWithKeys(store, name, "transaction", ids)).size > 0) return name;
  }
  return null;
}

export async function countPayments(store: Store, account: string, { from, to }: Window): Promise<number> {
  const { count } = await store.read
    .selectFrom("payments")
    .select(({ fn }) => fn.countAll<number>().as("count"))
    .where("account", "=", account)
    .where("paidAt", ">=", from)
    .where("paidAt", "<", to)
    .where("state", "not in", UNLISTED)
    .executeTakeFirstOrThrow();
  return count;
}

/** Whether the window has a payment that no statement has shown, apart from those that these runs cover. */
export async function hasUnsighted(
  store: Store,
  account: string,
  { from, to }: Window,
  runs: Coverage[],
): Promise<boolean> {
  let query = store.read
    .selectFrom("payments")
    .select("id")
    .where("account", "=", account)
    .where("paidAt", ">=", from)
    .where("paidAt", "<", to)
    .where("state", "not in", NO_MONEY)
    // A statement shows a pair by its receipt.
    .where(sql<boolean>`(provisional = 0 or paired_with is null)`)
    .where(sql<boolean>`not exists (select 1 from ${store.table("sightings")} where payment_id = id)`);
  for (const run of runs) {
    query = query.where(
      sql<boolean>`not (currency = ${run.currency} and paid_at >= ${run.from} and paid_at < ${run.to})`,
    );
  }
  return (await query.limit(1).executeTakeFirst()) !== undefined;
}

export async function sightedAmong(store: Store, ids: string[]): Promise<Set<string>> {
  const sighted = store.read.selectFrom("sightings").selectAll().where(store.among("paymentId", ids));
  return new Set((await sighted.execute()).map(({ paymentId }) => paymentId));
}

export async function insertSightings(store: Store, ids: string[]): Promise<void> {
  for (let start = 0; start < ids.length; start += SLICE) {
    const rows = ids.slice(start, start + SLICE).map((paymentId) => ({ paymentId }));
    await store.write((transaction) =>
      transaction
        .insertInto("sightings")
        .values(rows)
        .onConflict((conflict) => conflict.doNothing())
        .execute(),
    );
    await new Promise(setImmediate);
  }
}
