// Format 1 took a lookup or a person's word for a receipt, and merged a push with a receipt that looked like its own.
// This gives each such payment the form that it would have today. Ids and identities stay, so event ids do too.
import { sql } from "kysely";
import type { ExpectedReceipt } from "../../domain/records.ts";
import { normalise } from "../../domain/text.ts";
import { DAY, HOUR, MINUTE } from "../../domain/time.ts";
import type { Queries } from "../store.ts";
import type { DialectWords, Step } from "./dialect-words.ts";

const PAGE = 1000;

/**
 * - `entry`: a person booked it, and no provider has reported it. It becomes provisional.
 * - `lookup`: only a lookup has proven it. It becomes provisional.
 * - `paired`: a guess gave a push this receipt. It becomes a provisional payment, and a new row for the receipt.
 * - `joined`: such a guess, where the receipt is on the push's order in its own right. It stays one row.
 */
type Form = "entry" | "lookup" | "paired" | "joined";

export function convertPayments(words: DialectWords): Step[] {
  const { name, text, integer, keyed } = words;
  const statements = (...list: string[]): string[] =>
    list.map((statement) => statement.replace(/@(\w+)/g, (_match, table: string) => name(table)));
  return [
    ...statements(
      `create table @candidates (id ${text} primary key, form ${text} not null) ${keyed}`,
      `create table @conversions (
        id ${text} primary key, form ${text} not null, expected ${text} not null,
        expected_from ${integer} not null, expected_to ${integer} not null, entry_key ${text}
      ) ${keyed}`,
      ...FIND_CANDIDATES,
    ),
    (transaction) => planConversions(transaction, words),
    ...statements(...MOVE_BALANCES, ...CONVERT_ROWS, "drop table @candidates", "drop table @conversions"),
  ];
}

const FIND_CANDIDATES = [
  // A person gives none of these fields, so any of them shows a provider's report.
  `insert into @candidates select id, 'entry' from @payments as payment
    where (source = 'operator'
        or (guessed = 1 and exists (select 1 from @acts where target = payment.id and action = 'payment.book')))
      and coalesce(reference, payer_phone, payer_name, payer_email, fee_currency, more_keys) is null
      and (provider_ref is null or guessed = 1)`,
  // A sighting, a provider's refund or a duplicate notice shows one too, unless it was the lookup behind a guess.
  `delete from @candidates where id in (
    select payment_id from @sightings
    union all select payment_id from @refunds where source <> 'operator'
    union all select payment_id from @notices as notice join @candidates as candidate on candidate.id = notice.payment_id
      join @payments as payment on payment.id = candidate.id
      where outcome = 'duplicate' and doubt is null and (notice.source = 'callback' or guessed = 0))`,
  // A statement that matched it left no mark on it. But a run that covered its time has listed each payment that it missed.
  `delete from @candidates as candidate where exists (
    select 1 from @payments as payment join @reconciliations as run on run.account = payment.account
    where payment.id = candidate.id and run.summary is not null and run.started_at > payment.created_at
      and paid_at >= covers_from and paid_at < covers_to and coalesce(run.currency, payment.currency) = payment.currency
      and undecided not like '%' || payment.id || '%'
      and not exists (select 1 from @gaps where reconciliation_id = run.id and page like '%' || payment.id || '%'))`,
  // A migration cannot ask a third party's provider for its traits, but a guess shows that its lookup gives no receipt.
  `insert into @candidates select id, 'lookup' from @payments where transaction_id is null and attempt_id is not null
    and account in (select name from @accounts where provider = 'mpesa' union select account from @payments where guessed = 1)`,
  // A refund was booked against the merged row, and nothing says to which half it belongs.
  `insert into @candidates select id, 'paired' from @payments as payment where guessed = 1
    and not exists (select 1 from @refunds where payment_id = payment.id)
    on conflict do nothing`,
];

interface Candidate {
  id: string;
  form: Form;
  account: string;
  transactionId: string;
  providerRef: string | null;
  amountMinor: number;
  currency: string;
  reference: string | null;
  orderReference: string | null;
  pinned: number;
  paidAt: number;
  timeAssumed: number;
  createdAt: number;
  attemptId: string | null;
  attemptOrder: string | null;
  attemptRef: string | null;
  attemptAt: number | null;
  followed: number | null;
  codeTravels: number | null;
  phone: string | null;
}

/** Works out what SQL cannot, on both databases alike: the time in a push's id, and an id without its punctuation. */
async function planConversions(transaction: Queries, { name }: DialectWords): Promise<void> {
  const table = (unqualified: string): ReturnType<typeof sql.raw> => sql.raw(name(unqualified));
  const entryKeys = new Set<string>();
  for (let after: string | undefined = ""; ;) {
    const { rows }: { rows: Candidate[] } = await sql<Candidate>`
      select payment.id, form, payment.account, transaction_id, payment.provider_ref, payment.amount_minor, reference,
        payment.order_reference, payment.currency, pinned, paid_at, time_assumed, payment.created_at, attempt_id,
        attempt.order_reference as attempt_order, attempt.provider_ref as attempt_ref, attempt.created_at as attempt_at,
        followed, code_travels, phone
      from (select * from ${table("candidates")} where id > ${after} order by id limit ${PAGE}) as candidate
        join ${table("payments")} as payment on payment.id = candidate.id
        left join ${table("attempts")} as attempt on attempt.id = payment.attempt_id
      order by candidate.id`.execute(transaction);
    after = rows.at(-1)?.id;
    if (after === undefined) return;
    const values = rows.map((row) => {
      const typedId = row.form === "entry" ? unusedTypedId(row, entryKeys) : null;
      const expected = expectedReceipt(row, typedId);
      const form = row.form === "paired" && receiptNamesPushOrder(row) ? "joined" : row.form;
      const entryKey = typedId === null ? null : normalise(typedId);
      return sql`(${row.id}, ${form}, ${JSON.stringify(expected)}, ${expected.from}, ${expected.to}, ${entryKey})`;
    });
    await sql`insert into ${table("conversions")} values ${sql.join(values)}`.execute(transaction);
  }
}

/** Format 1 took `TA25HAND03` and `TA25HAND03.` for two payments. The older gets the key, and the other can be voided. */
function unusedTypedId({ id, account, transactionId }: Candidate, used: Set<string>): string {
  const key = `${account}/${normalise(transactionId)}`;
  if (used.has(key)) return id;
  used.add(key);
  return transactionId;
}

function receiptNamesPushOrder({ reference, orderReference, attemptOrder, pinned }: Candidate): boolean {
  if (orderReference === null || orderReference !== attemptOrder) return false;
  return pinned === 1 || (reference !== null && normalise(reference) === normalise(orderReference));
}

function expectedReceipt(row: Candidate, typedId: string | null): ExpectedReceipt {
  const { attemptId, providerRef, amountMinor, phone } = row;
  const isPush = providerRef !== null;
  // M-Pesa moves whole shillings, and format 1 booked a followed push at its order's amount.
  const rounded =
    isPush && row.currency === "KES" ? [Math.ceil(amountMinor / 100) * 100, Math.floor(amountMinor / 100) * 100] : [];
  const amounts = [...new Set([...rounded, amountMinor])];
  const window = isPush ? windowOfPush(row, providerRef) : windowOfEntry(row);
  return { attemptId, providerRef, typedId, amounts, ...window, phone, codeTravels: row.codeTravels === 1 };
}

type Window = Pick<ExpectedReceipt, "from" | "to">;

function windowOfPush({ attemptAt, createdAt, followed }: Candidate, providerRef: string): Window {
  const madeAt = attemptAt ?? createdAt;
  if (followed === 0) return { from: madeAt - 5 * MINUTE, to: madeAt + 15 * MINUTE };
  const [, day, month, year, hour, minute, second] =
    /^ws_CO_(\d\d)(\d\d)(\d{4})(\d\d)(\d\d)(\d\d)/.exec(providerRef) ?? [];
  const timeInId = Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}+03:00`);
  return timeInId <= madeAt + 5 * MINUTE
    ? { from: timeInId - 5 * MINUTE, to: Math.min(madeAt, timeInId + 3 * HOUR) + 15 * MINUTE }
    : { from: madeAt - 7 * DAY, to: madeAt + 15 * MINUTE };
}

function windowOfEntry({ paidAt, timeAssumed, createdAt }: Candidate): Window {
  if (timeAssumed) return { from: createdAt - 7 * DAY, to: createdAt };
  return { from: paidAt - DAY, to: Math.min(paidAt + DAY, createdAt) };
}

const POSTING = "insert into @postings (kind, debit, credit, amount_minor, currency, payment_id, posted_at)";
const CONVERTED = `@conversions as conversion join @payments as payment on payment.id = conversion.id
  join @accounts as account on account.name = payment.account`;
const PROVIDER = "'provider:' || origin";
const CLEARING = "'clearing:' || origin";
/** It sorts straight after the payment's own id. */
const RECEIPT_ID = "payment.id || 'r'";

// Postings are permanent, so each wrong one gets its opposite, with the same kind and time. The takings of its day
// then leave that money out, and count it on the day that its receipt is booked.
const MOVE_BALANCES = [
  `${POSTING} select 'payment', ${CLEARING}, ${PROVIDER}, amount_minor, currency, payment.id, payment.created_at
    from ${CONVERTED} where form <> 'joined' order by payment.id`,
  `${POSTING} select 'payment', ${PROVIDER}, ${CLEARING}, amount_minor, currency, ${RECEIPT_ID}, payment.created_at
    from ${CONVERTED} where form = 'paired' order by payment.id`,
  `${POSTING} select 'fee', ${PROVIDER}, 'fees', fee_minor, fee_currency, payment.id, payment.created_at
    from ${CONVERTED} where form = 'paired' and fee_minor is not null order by payment.id`,
  `${POSTING} select 'fee', 'fees', ${PROVIDER}, fee_minor, fee_currency, ${RECEIPT_ID}, payment.created_at
    from ${CONVERTED} where form = 'paired' and fee_minor is not null order by payment.id`,
  `${POSTING} select 'refund', ${PROVIDER}, ${CLEARING}, amount_minor, currency, payment_id, refund.created_at
    from @refunds as refund join @accounts as account on account.name = refund.account
    where key is null and undone_at is null order by refund.id`,
];

const idsOf = (form: Form): string => `(select id from @conversions where form = '${form}')`;
const FROM_RECEIPT = `account, transaction_id, amount_minor, currency, refunded_minor, fee_minor, fee_currency, reference, typed,
  payer_phone, payer_name, payer_email, source, paid_at, time_assumed, seen_at, created_at`;

const CONVERT_ROWS = [
  // The payment may have raised events under the receipt's key. The receipt needs another identity, or the shop would
  // skip its events as repeats, should it ever be assigned.
  `insert into @payments (id, identity, state, paired_with, paired_from, pinned, late, unassignments, ${FROM_RECEIPT})
    select ${RECEIPT_ID}, 'transaction:' || transaction_id || case when identity like 'transaction:%' then '/receipt' else '' end,
      'paired', id,
      case when exists (select 1 from @postings where payment_id = payment.id and credit = 'other') then 'other' else 'unmatched' end,
      pinned, 0, 0, ${FROM_RECEIPT}
    from @payments as payment where id in ${idsOf("paired")}`,
  `update @keys set owner_id = owner_id || 'r' where (account, kind, value) in (
    select account, 'transaction', transaction_id from @payments where id in ${idsOf("paired")})`,
  `update @sightings set payment_id = payment_id || 'r' where payment_id in ${idsOf("paired")}`,
  `update @payments as payment set paired_with = ${RECEIPT_ID}, fee_minor = null, fee_currency = null, reference = null,
    typed = 0, time_assumed = 1 where id in ${idsOf("paired")}`,
  `update @keys set kind = 'entry', value = (select entry_key from @conversions where id = owner_id)
    where (account, kind, value) in (select account, 'transaction', transaction_id from @payments where id in ${idsOf("entry")})`,
  `update @payments as payment set expected = conversion.expected, expected_from = conversion.expected_from,
      expected_to = conversion.expected_to, provisional = case form when 'joined' then 0 else 1 end,
      provider_ref = case form when 'joined' then null else provider_ref end,
      attempt_id = case form when 'joined' then null else attempt_id end,
      review_at = case form when 'lookup' then created_at end
    from @conversions as conversion where conversion.id = payment.id`,
];
