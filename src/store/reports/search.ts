// Finds payments and orders by what a person remembers of them. Every read here follows an index and has a limit.
import { sql, type Expression, type SqlBool } from "kysely";
import { entryKey, refundEntryKey, splitKey } from "../../domain/keys.ts";
import type { Money } from "../../domain/money.ts";
import type { Attempt, Order, Payment } from "../../domain/records.ts";
import { normalise } from "../../domain/text.ts";
import { decode, fetchAll } from "../columns.ts";
import { expressionOf, filterEquals, latestBy, newestFirst, postFilter, whereIndexed } from "../pages.ts";
import { isListed, paymentsById, RECEIPT_INDEXES, withPairedFees, type PaymentFilter } from "../records/payments.ts";
import type { Store } from "../store.ts";

/** `phone_masked`: the provider hid some digits, and the rest agree. */
export const MATCHES = ["receipt", "reference", "phone", "phone_masked", "amount"] as const;
export type Match = (typeof MATCHES)[number];

const MAX_ATTEMPTS = 200;
const MAX_ORDERS_NAMED = 20;

/** Each interpretation of the search text. */
export interface Terms {
  text: string;
  /** As providers write them: whole or hashed. */
  phones: string[];
  maskedPhones: string[];
  amounts: Money[];
}

/** The stored rows that the terms match. */
export interface SearchHits extends Terms {
  /** The payments that have this id, or whose paired receipt, refund or attempt has. */
  paymentIds: string[];
  /** The payments of `attemptsByPhone`. */
  promptedPaymentIds: string[];
  orders: Order[];
  attemptsById: Attempt[];
  attemptsByPhone: Attempt[];
}

export async function searchHitsFor(store: Store, terms: Terms): Promise<SearchHits> {
  const { text } = terms;
  const ids = [...new Set([text, text.toUpperCase(), normalise(text)])];
  const entryKeys = [entryKey(text), refundEntryKey(text)].map((key) => splitKey(key)[1]);
  const accounts = sql`(select name from ${store.table("accounts")})`;
  const owners = sql<{ id: string }>`
    select coalesce((select payment_id from ${store.table("refunds")} where id = owner_id), owner_id) as id
    from ${store.table("keys")}
    where account in ${accounts} and kind in ('transaction', 'request', 'refund', 'entry')
      and value in (${sql.join([...ids, ...entryKeys])})`;
  const attempts = store.read.selectFrom("attempts").selectAll().where(sql<boolean>`id in (${sql.join(ids)}) or id in (
    select id from ${store.table("attempts")} where account in ${accounts} and provider_ref = ${text})`);
  const [{ rows: keyed }, attemptsById, orders, attemptsByPhone, phones, maskedPhones] = await Promise.all([
    owners.execute(store.read),
    fetchAll("attempts", attempts),
    ordersNamed(store, [normalise(text)]),
    attemptsWithPhone(store, terms.phones),
    storedPhones(store, "payments", terms.phones),
    storedPhones(store, "payments", terms.maskedPhones),
  ]);
  const [paymentIds, promptedPaymentIds] = await Promise.all([
    listedIdsOf(store, [text, ...keyed.map(({ id }) => id), ...paidBy(attemptsById)]),
    listedIdsOf(store, paidBy(attemptsByPhone)),
  ]);
  return { ...terms, phones, maskedPhones, paymentIds, promptedPaymentIds, orders, attemptsById, attemptsByPhone };
}

/** The payments that these rows are listed as. */
async function listedIdsOf(store: Store, ids: string[]): Promise<string[]> {
  return (await paymentsById(store, ids)).map(({ id, state, pairedWith }) => (state === "paired" && pairedWith) || id);
}

function paidBy(attempts: Attempt[]): string[] {
  return attempts.flatMap(({ paymentId }) => paymentId ?? []);
}

/** Those of these spellings that some row has. */
async function storedPhones(store: Store, table: "payments" | "attempts", spellings: string[]): Promise<string[]> {
  if (spellings.length === 0) return [];
  const column = sql.ref(table === "payments" ? "payerPhone" : "phone");
  const { rows } = await sql<{ spelling: string }>`
    select column1 as spelling from (values ${sql.join(spellings.map((spelling) => sql`(${spelling})`))}) as spellings
    where (select ${column} from ${store.table(table)} where ${column} >= column1 order by 1 limit 1) = column1
  `.execute(store.read);
  return rows.map(({ spelling }) => spelling);
}

/** The latest, newest first for each spelling. */
export async function attemptsWithPhone(store: Store, spellings: string[]): Promise<Attempt[]> {
  const attempts: Attempt[] = [];
  for (const phone of await storedPhones(store, "attempts", spellings)) {
    const query = whereIndexed(store, store.read.selectFrom("attempts").selectAll(), "phone", phone);
    attempts.push(...(await fetchAll("attempts", query.orderBy("createdAt", "desc").limit(MAX_ATTEMPTS))));
  }
  return attempts;
}

export function ordersNamed(store: Store, normalised: string[]): Promise<Order[]> {
  const named = store.read
    .selectFrom("orders")
    .selectAll()
    .where(store.among("normalised", normalised.filter(Boolean)));
  return fetchAll("orders", named.limit(MAX_ORDERS_NAMED * normalised.length));
}

/** An index on `key` finds the payments that have one of `values`, where `only` holds. */
interface IndexLookup {
  key: string | Expression<unknown>;
  values: (string | bigint)[];
  only?: Expression<SqlBool>;
}

function lookupsFor(leads: SearchHits): Record<Match, IndexLookup[]> {
  const { text, amounts } = leads;
  return {
    receipt: [{ key: "id", values: leads.paymentIds }],
    reference: [
      { key: "orderId", values: leads.orders.map(({ id }) => id) },
      { key: "waitingFor", values: [normalise(text)].filter(Boolean) },
      {
        key: sql`upper(reference)`,
        // The databases' own `upper` knows only ASCII.
        values: [text.replace(/[a-z]+/g, (letters) => letters.toUpperCase())],
        only: sql`(state <> 'applied' or pinned = 1)`,
      },
    ],
    phone: [
      { key: "payerPhone", values: leads.phones },
      { key: "id", values: leads.promptedPaymentIds },
    ],
    phone_masked: [{ key: "payerPhone", values: leads.maskedPhones }],
    amount: amounts.map(({ minor, currency }) => ({
      key: "amountMinor",
      values: [minor],
      only: filterEquals({ currency }),
    })),
  };
}

type FoundPayment = Payment & { matched: [Match, ...Match[]] };

/** A payment's place among those found. */
export function cursorOf({ matched, id }: FoundPayment): string {
  return `${matched[0]}.${id}`;
}

/** By kind of match, and the newest first within each. `filter` narrows them further. */
export async function findPayments(
  store: Store,
  leads: SearchHits,
  { orderId, ...filter }: Omit<PaymentFilter, "orderIds"> & { orderId?: string | undefined },
  { after, limit }: { after?: string | undefined; limit: number },
): Promise<FoundPayment[]> {
  const lookups = lookupsFor(leads);
  const fits = (match: Match): Expression<number> => {
    const tests = lookups[match]
      .filter(({ values }) => values.length > 0)
      .map(({ key, values, only = sql`true` }) => {
        return sql`(${expressionOf(key)} in (${sql.join(values)}) and ${only})`;
      });
    return sql`case when ${sql.join([sql`false`, ...tests], sql` or `)} then 1 else 0 end`;
  };
  const all = store.read
    .selectFrom("payments")
    .selectAll()
    .select(sql<string>`'' || ${sql.join(MATCHES.map(fits), sql` || `)}`.as("fits"))
    .where(isListed(filter))
    .where(filterEquals({ orderId }));

  const [resumed = MATCHES[0], lastId] = after?.split(".") ?? [];
  const start = MATCHES.indexOf(resumed as Match);
  const found: FoundPayment[] = [];
  for (const [rank, match] of MATCHES.entries()) {
    if (start < 0 || rank < start || found.length >= limit) continue;
    const slice = { after: rank === start ? lastId : undefined, limit: limit - found.length };
    const fresh = MATCHES.slice(0, rank).reduce(
      (query, earlier) => query.where(postFilter(sql`${fits(earlier)} = 0`)),
      all,
    );
    const byId = match === "receipt" || match === "reference";
    const rows = new Map<string, FoundPayment>();
    for (const { key, values, only } of lookups[match]) {
      const base = only ? fresh.where(only) : fresh;
      const queries =
        key === "id"
          ? [base.where(store.among("id", values as string[]))].filter(() => values.length > 0)
          : values.map((value) =>
              // Few payments lack a receipt, whereas at a till with one fare all of them have the same amount.
              filter.receipt === "none"
                ? base.where(RECEIPT_INDEXES.none).where(postFilter(sql`${expressionOf(key)} = ${value}`))
                : whereIndexed(store, base, key, value),
            );
      for (const each of queries) {
        const query = byId ? newestFirst(each, "id", slice) : latestBy(store, each, "seenAt", slice);
        for (const row of await query.execute()) {
          const matched = MATCHES.filter((_match, index) => row.fits[index] === "1") as FoundPayment["matched"];
          rows.set(row.id, { ...decode("payments", row), matched });
        }
      }
    }
    const newest = [...rows.values()].sort((a, b) => (byId ? 0 : b.seenAt - a.seenAt) || (a.id < b.id ? 1 : -1));
    found.push(...newest.slice(0, slice.limit));
  }
  return withPairedFees(store, found);
}

export function ordersWithPrefix(store: Store, normalised: string, limit: number): Promise<Order[]> {
  const prefixed = store.read
    .selectFrom("orders")
    .selectAll()
    .where("normalised", ">", normalised)
    .where("normalised", "<", `${normalised}\u{10FFFF}`);
  return fetchAll("orders", prefixed.orderBy("normalised").limit(limit));
}

export function ordersById(store: Store, ids: string[]): Promise<Order[]> {
  return fetchAll("orders", store.read.selectFrom("orders").selectAll().where(store.among("id", ids)));
}

const UNPAID = ["pending", "partially_paid", "expired"] as const;
/** Amounts of orders have no index, so only this many of each status are looked at. */
const MAX_SCANNED = 3000;

/** The latest orders up to the id `before` that ask for one of these amounts, or still lack it. */
export async function unpaidOrdersOfAmount(
  store: Store,
  amounts: Money[],
  limit: number,
  before?: string,
): Promise<Order[]> {
  if (amounts.length === 0) return [];
  const tests = amounts.map(
    ({ minor, currency }) => sql`(currency = ${currency}
      and ${sql.lit(minor)} in (amount_minor, amount_minor - paid_minor + refunded_minor - forgiven_minor))`,
  );
  const unpaid = store.read.selectFrom("orders").selectAll().where("status", "<>", sql.lit("paid"));
  const found = await Promise.all(
    UNPAID.map((status) => {
      const latest = newestFirst(whereIndexed(store, unpaid, "status", status), "id", {
        after: before,
        limit: MAX_SCANNED,
      });
      const wanted = store.read.selectFrom(latest.as("latest")).selectAll();
      return wanted
        .where(sql<boolean>`${sql.join(tests, sql` or `)}`)
        .orderBy("id", "desc")
        .limit(limit)
        .execute();
    }),
  );
  return found
    .flat()
    .map((row) => decode("orders", row))
    .sort((a, b) => (a.id < b.id ? 1 : -1))
    .slice(0, limit);
}

/** The orders that this payer's latest payments are on. */
export async function ordersPaidFrom(store: Store, payerPhone: string, limit: number): Promise<string[]> {
  const listed = store.read.selectFrom("payments").select("orderId").where(isListed());
  const theirs = whereIndexed(store, listed, "payerPhone", payerPhone);
  return (await theirs.orderBy("seenAt", "desc").limit(limit).execute()).flatMap(({ orderId }) => orderId ?? []);
}
