// Recomputes the promises from the stored rows, in SQL that shares nothing with the code that wrote them.
import { sql, type RawBuilder } from "kysely";
import { entryKey } from "../../domain/keys.ts";
import type { Queries, Store } from "../store.ts";

const MAX_EXAMPLES = 20;

export interface Violation {
  check: string;
  detail: string;
  /** The ids or references of the first few rows at fault. */
  examples: string[];
}

const movedTo = (ledgerAccounts: string): string =>
  `sum(case when credit in (${ledgerAccounts}) then posting.amount_minor else 0 end
     - case when debit in (${ledgerAccounts}) then posting.amount_minor else 0 end)`;
const LEFT = "(payment.amount_minor - payment.refunded_minor)";
const NET = "(paid_minor - refunded_minor)";
const SALES = `(case when ${NET} > orders.amount_minor then orders.amount_minor else ${NET} end)`;
const rolledUp = (log: string): string =>
  `@${log} as log where sequence <= (select mark from @rollups as rollup_mark where rollup_mark.log = '${log}')`;
const hasKey = (kind: string, value: string, owner: string): string =>
  `exists (select 1 from @keys as known where known.account = ${owner}.account and known.kind = '${kind}'
    and known.value = ${value} and known.owner_id = ${owner}.id)`;
const field = (column: string, name: string): string => `(cast(${column} as JSON_TEXT) ->> '${name}')`;
const EXPECTED_REQUEST = field("payment.expected", "providerRef");
const TYPED_ID = field("payment.expected", "typedId");
/** Each merged row, with the payment at the end of its chain of merges. */
const SURVIVORS = `with recursive chain (id, target) as (
    select id, merged_into from @payments where state = 'merged'
    union select chain.id, next.merged_into from chain join @payments as next on next.id = chain.target and next.state = 'merged'
  ), survivors as (
    select chain.id, target as survivor from chain join @payments as last on last.id = target and last.state <> 'merged'
  )`;
const refundsOf = (condition: string): string =>
  `(select coalesce(sum(amount_minor), 0) from @refunds where payment_id = payment.id and undone_at is null and ${condition})`;
const RECEIVED = "(case when payment.provisional = 1 then 0 else payment.amount_minor end)";
/** What a payment adds to `clearing`, before its refunds. The two rows of a pair cancel out. */
const UNCLEARED = `(case when payment.state = 'paired' then -payment.amount_minor
  when payment.provisional = 1 and payment.state <> 'voided' then payment.amount_minor else 0 end)`;
const leftIf = (states: string): string => `case when payment.state in (${states}) then ${LEFT} else 0 end`;

/** Each query gives the rows that break its promise, as `id`. `@` stands for our schema. */
const CHECKS: [check: string, detail: string, query: string][] = [
  [
    "payment_keys",
    "A payment does not hold the keys of its ids, so it may be counted twice.",
    `select id from @payments as payment where state <> 'merged' and (
      (${EXPECTED_REQUEST} is not null and not ${hasKey("request", EXPECTED_REQUEST, "payment")})
      or case when provisional = 1 then state <> 'voided' and coalesce(${EXPECTED_REQUEST}, ${TYPED_ID}) is null
        else coalesce(transaction_id, provider_ref) is null
          or (transaction_id is not null and not ${hasKey("transaction", "payment.transaction_id", "payment")})
          or (provider_ref is not null and not ${hasKey("request", "payment.provider_ref", "payment")}) end)`,
  ],
  [
    "stray_keys",
    "A provisional payment holds a receipt's key, or a merged row holds any key, so a report would find the wrong row.",
    `select value as id from @keys where owner_id in (select id from @payments where state = 'merged')
      or (kind = 'transaction' and owner_id in (select id from @payments where provisional = 1))`,
  ],
  [
    "refund_keys",
    "A refund does not hold its key, or has no payment.",
    `select id from @refunds as refund where (key is not null and not ${hasKey("refund", "substr(refund.key, 8)", "refund")})
      or (entry_key is not null and not ${hasKey("entry", "substr(refund.entry_key, 7)", "refund")})
      or not exists (select 1 from @payments where id = refund.payment_id)`,
  ],
  [
    "lost_money",
    "A key or a posting names a payment or refund that is gone.",
    `select value as id from @keys as known
      where not exists (select 1 from @payments where id = known.owner_id) and not exists (select 1 from @refunds where id = known.owner_id)
     union all select cast(sequence as text) from @postings as posting
      where not exists (select 1 from @payments where id = posting.payment_id)
        and not (kind = 'amendment' and debit in ('sales', 'owed') and credit in ('sales', 'owed'))`,
  ],
  [
    "payment_refunds",
    "A payment's refunded amount is not the sum of its refunds.",
    `select id from @payments as payment where refunded_minor <> ${refundsOf("true")}`,
  ],
  [
    "payment_postings",
    "A payment's postings do not add up to its amount, refunds and fee.",
    `${SURVIVORS} select payment.id from @payments as payment left join (
        select owner.id, ${movedTo("'provider:' || account.origin")} as provider,
          ${movedTo("'clearing:' || account.origin")} as clearing, ${movedTo("'fees'")} as fees,
          ${movedTo("'sales', 'owed'")} as sales, ${movedTo("'unmatched'")} as unmatched, ${movedTo("'other'")} as other,
          sum(case when kind <> 'payment' then 0 when debit like 'provider:%' then posting.amount_minor
            else -posting.amount_minor end) as received,
          count(*) filter (where posting.currency is distinct from
            case when kind = 'fee' then coalesce(owner.fee_currency, posting.currency) else owner.currency end) as foreign_currency
        from @postings as posting left join survivors on survivors.id = posting.payment_id
          join @payments as owner on owner.id = coalesce(survivor, posting.payment_id)
          join @accounts as account on account.name = owner.account
        group by owner.id
      ) as posted on posted.id = payment.id
      where payment.state <> 'merged' and (posted.id is null or foreign_currency > 0 or received <> ${RECEIVED}
        or -provider <> ${RECEIVED} - ${refundsOf("key is not null")} - coalesce(payment.fee_minor, 0)
        or -clearing <> ${UNCLEARED} - ${refundsOf("key is null")}
        or -fees <> coalesce(payment.fee_minor, 0)
        or sales <> ${leftIf("'applied', 'walk_in'")}
        or unmatched <> ${leftIf("'unmatched'")}
        or other <> ${leftIf("'other'")})`,
  ],
  [
    "provider_postings",
    "A provider's balance was moved by something that the provider does not report.",
    `select cast(sequence as text) as id from @postings
      where (debit like 'provider:%' or credit like 'provider:%') <> (kind in ('payment', 'fee', 'refund', 'refund_undone'))`,
  ],
  [
    "clearing",
    "A clearing balance is not the unpaired provisional payments, less the provisional refunds.",
    `select ledger_account || ' in ' || currency as id from (
        select debit as ledger_account, currency, amount_minor from @postings where debit like 'clearing:%'
        union all select credit, currency, -amount_minor from @postings where credit like 'clearing:%'
        union all select 'clearing:' || origin, currency, -amount_minor from @payments join @accounts on name = account
          where provisional = 1 and paired_with is null and state not in ('merged', 'voided')
        union all select 'clearing:' || origin, currency, amount_minor from @refunds as refund join @accounts on name = account
          where key is null and undone_at is null
            and not exists (select 1 from @payments where id = refund.payment_id and state = 'merged')
      ) as both_sides group by ledger_account, currency having sum(amount_minor) <> 0`,
  ],
  [
    "pairs",
    "A pair is not one provisional push and one loose receipt, of the same money, that name each other.",
    `select id from @payments as payment where (paired_with is not null or state = 'paired') and not exists (
      select 1 from @payments as other where other.id = payment.paired_with and other.paired_with = payment.id
        and other.account = payment.account and other.amount_minor = payment.amount_minor and other.currency = payment.currency
        and case when payment.state = 'paired'
          then payment.provisional = 0 and payment.refunded_minor = 0 and payment.paired_from is not null and other.provisional = 1
          else ${EXPECTED_REQUEST} is not null and payment.state not in ('merged', 'voided') and other.state = 'paired' end)`,
  ],
  [
    "merged_payments",
    "A merged row leads to no payment of its account.",
    `${SURVIVORS} select payment.id from @payments as payment left join survivors on survivors.id = payment.id
      where (state = 'merged' or merged_into is not null)
        and not exists (select 1 from @payments where id = survivor and account = payment.account)`,
  ],
  [
    "voided_payments",
    "A voided payment has a receipt or a refund.",
    "select id from @payments where state = 'voided' and (provisional = 0 or refunded_minor > 0)",
  ],
  [
    "payment_order",
    "An applied payment has no order in its currency, or one that is not applied has an order.",
    `select id from @payments as payment where (state = 'applied') <> exists (
      select 1 from @orders where id = payment.order_id and reference = payment.order_reference and currency = payment.currency)`,
  ],
  [
    "order_money",
    "An order's amounts are not the sums of its payments.",
    `select reference as id from @orders as orders where not (
      select coalesce(sum(amount_minor), 0) = orders.paid_minor and coalesce(sum(refunded_minor), 0) = orders.refunded_minor
      from @payments where order_id = orders.id)`,
  ],
  [
    "order_postings",
    "An order's postings to sales and owed do not follow from its money.",
    `select reference as id from @orders as orders left join (
        select order_id, ${movedTo("'sales'")} as sales, ${movedTo("'owed'")} as owed from @postings as posting group by order_id
      ) as posted on posted.order_id = orders.id
      where coalesce(sales, 0) <> ${SALES} or coalesce(owed, 0) <> ${NET} - ${SALES}`,
  ],
  [
    "order_status",
    "An order's status does not follow from its money.",
    `select reference as id from @orders where forgiven_minor > refunded_minor or not case
      when amount_minor is null then status in ('open', 'expired', 'cancelled')
      when paid_minor = 0 then status in ('pending', 'expired', 'cancelled')
      when ${NET} = 0 then status = 'refunded'
      when ${NET} + forgiven_minor >= amount_minor then status = 'paid'
      else status = 'partially_paid' end`,
  ],
  [
    "order_events",
    "An order lacks the events of its status or its money, or has too many.",
    // A correction raises `payment.unapplied` for the difference, and leaves the payment on its order.
    `select reference as id from @orders as orders left join (
        select order_id, sum(case when type = 'order.paid' then 1 else 0 end) as paid,
          sum(case type when 'payment.applied' then 1 when 'payment.unapplied' then
            case when ${field("cast(data as JSON_TEXT) -> 'payment'", "state")} = 'applied' then 0 else -1 end else 0 end) as applied
        from @events group by order_id
      ) as raised on raised.order_id = orders.id
      where coalesce(paid, 0) <> coalesce(cast(${field("entered", "paid")} as integer), 0)
        or (status = 'paid' and coalesce(paid, 0) = 0)
        or coalesce(applied, 0) < (select count(*) from @payments where order_id = orders.id)`,
  ],
  ["event_ids", "Two events have one id.", "select id from @events group by id having count(*) > 1"],
  [
    "unmatched_cases",
    "Unmatched money was never shown to a person.",
    `select id from @payments as payment where state = 'unmatched' and ${LEFT} > 0 and review_at is null
      except select payment_id from @cases where kind = 'unmatched'`,
  ],
  [
    "rollup_balances",
    "The sums that balances are read from are not those of the postings.",
    `select debit || ' to ' || credit || ' in ' || currency as id from (
        select debit, credit, currency, amount_minor from ${rolledUp("postings")}
        union all select debit, credit, currency, -amount_minor from @flows
      ) as both_sides group by debit, credit, currency having sum(amount_minor) <> 0`,
  ],
  [
    "rollup_takings",
    "The sums that the overview is read from are not those of the postings.",
    `select held_at || ' in ' || currency || ' at ' || quarter as id from (
        select case when debit like 'provider:%' then debit else credit end as held_at, currency,
          posted_at / 900000 * 900000 as quarter,
          count(distinct case when kind = 'payment' and debit like 'provider:%' and credit not like 'clearing:%' then payment_id end)
            + count(*) filter (where kind = 'payment' and credit like 'clearing:%')
            - count(*) filter (where kind = 'payment' and debit like 'clearing:%') as payments,
          sum(case when kind <> 'payment' then 0 when debit like 'provider:%' then amount_minor else -amount_minor end) as received,
          sum(case when kind <> 'fee' then 0 when debit like 'provider:%' then -amount_minor else amount_minor end) as fees,
          sum(case when debit like 'provider:%' then amount_minor else -amount_minor end) as net
        from ${rolledUp("postings")} and (debit like 'provider:%' or credit like 'provider:%') group by 1, 2, 3
        union all select ledger_account, currency, quarter, -payments, -received_minor, -fees_minor,
          refunded_minor + fees_minor - received_minor from @takings
      ) as both_sides group by held_at, currency, quarter
      having sum(payments) <> 0 or sum(received) <> 0 or sum(fees) <> 0 or sum(net) <> 0`,
  ],
  [
    "rollup_events",
    "An event is missing from the index that its order's story is read from.",
    `select id from ${rolledUp("events")} and order_id is not null
      and not exists (select 1 from @order_events where order_id = log.order_id and sequence = log.sequence)`,
  ],
];

export function verifyBooks(store: Store): Promise<Violation[]> {
  const inDialect = (query: string): RawBuilder<unknown> =>
    sql.raw(
      query.replaceAll("@", `"${store.schema}".`).replaceAll("JSON_TEXT", store.dialect === "sqlite" ? "text" : "json"),
    );
  return store.snapshot(async (transaction) => {
    const violations: Violation[] = [];
    for (const [check, detail, query] of CHECKS) {
      // Materialized, so that the planner expects to read every row, as it does when the books are right.
      const found = sql`with found as materialized (${inDialect(query)}) select id from found limit ${MAX_EXAMPLES}`;
      const { rows } = await found.$castTo<{ id: string }>().execute(transaction);
      violations.push({ check, detail, examples: rows.map(({ id }) => id) });
    }
    violations.push(await checkEntryKeys(transaction, inDialect(TYPED_ID)));
    return violations.filter(({ examples }) => examples.length > 0);
  });
}

/** Not in SQL, since SQLite cannot take the punctuation out of a typed id. People type few. */
async function checkEntryKeys(transaction: Queries, typedId: RawBuilder<unknown>): Promise<Violation> {
  const entries = await transaction
    .selectFrom("payments as payment")
    .select(["id", "account", typedId.$castTo<string>().as("typedId")])
    .where("state", "<>", "merged")
    .where(typedId, "is not", null)
    .execute();
  const keys = await transaction.selectFrom("keys").selectAll().where("kind", "=", "entry").execute();
  const owners = new Map(keys.map(({ account, value, ownerId }) => [`${account}/entry:${value}`, ownerId]));
  const keyless = entries.filter((entry) => owners.get(`${entry.account}/${entryKey(entry.typedId)}`) !== entry.id);
  return {
    check: "entry_keys",
    detail:
      "A payment that a person booked does not hold the key of the typed id, so its receipt may be counted again.",
    examples: keyless.slice(0, MAX_EXAMPLES).map(({ id }) => id),
  };
}
