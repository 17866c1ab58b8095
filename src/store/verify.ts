// Recomputes the promises from the stored rows, in SQL that shares nothing with the code that wrote them.
import { sql } from "kysely";
import type { Store } from "./store.ts";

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
  `@${log} as log where sequence <= (select mark.sequence from @rollups as mark where mark.log = '${log}')`;
const hasKey = (kind: string, value: string, owner: string): string =>
  `exists (select 1 from @keys as known where known.account = ${owner}.account and known.kind = '${kind}'
    and known.value = ${value} and known.owner_id = ${owner}.id)`;

/** Each query gives the rows that break its promise, as `id`. `@` stands for our schema. */
const CHECKS: [check: string, detail: string, query: string][] = [
  [
    "payment_keys",
    "A payment does not hold the keys of its ids, so it may be counted twice.",
    `select id from @payments as payment where coalesce(transaction_id, provider_ref) is null
      or (transaction_id is not null and not ${hasKey("transaction", "payment.transaction_id", "payment")})
      or (provider_ref is not null and not ${hasKey("request", "payment.provider_ref", "payment")})`,
  ],
  [
    "refund_keys",
    "A refund does not hold its key, or has no payment.",
    `select id from @refunds as refund where (key is not null and not ${hasKey("refund", "substr(refund.key, 8)", "refund")})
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
    `select id from @payments as payment where refunded_minor <>
      (select coalesce(sum(amount_minor), 0) from @refunds where payment_id = payment.id and undone_at is null)`,
  ],
  [
    "payment_postings",
    "A payment's postings do not add up to its amount, refunds and fee.",
    `select payment.id from @payments as payment left join @accounts as account on account.name = payment.account
      where not exists (
        select 1 from @postings as posting where posting.payment_id = payment.id
          and posting.currency = case when kind = 'fee' then payment.fee_currency else payment.currency end
        group by posting.payment_id
        having sum(case when kind = 'payment' then posting.amount_minor else 0 end) = payment.amount_minor
          and count(*) = (select count(*) from @postings where payment_id = payment.id)
          and -${movedTo("'provider:' || account.origin")} = ${LEFT} - coalesce(payment.fee_minor, 0)
          and -${movedTo("'fees'")} = coalesce(payment.fee_minor, 0)
          and ${movedTo("'sales', 'owed'")} = case when payment.state = 'applied' then ${LEFT} else 0 end
          and ${movedTo("'unmatched'")} = case when payment.state = 'unmatched' then ${LEFT} else 0 end
          and ${movedTo("'other'")} = case when payment.state = 'other' then ${LEFT} else 0 end
      )`,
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
    `select reference as id from @orders as orders left join (
        select order_id, sum(case when type = 'order.paid' then 1 else 0 end) as paid,
          sum(case type when 'payment.applied' then 1 when 'payment.unapplied' then -1 else 0 end) as applied
        from @events group by order_id
      ) as raised on raised.order_id = orders.id
      where coalesce(paid, 0) <> coalesce(cast(cast(entered as JSON_TEXT) ->> 'paid' as integer), 0)
        or (status = 'paid' and coalesce(paid, 0) = 0)
        or coalesce(applied, 0) < (select count(*) from @payments where order_id = orders.id)`,
  ],
  ["event_ids", "Two events have one id.", "select id from @events group by id having count(*) > 1"],
  [
    "unmatched_cases",
    "Unmatched money was never shown to a person.",
    `select id from @payments as payment where state = 'unmatched' and ${LEFT} > 0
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
          posted_at / 900000 * 900000 as quarter, count(distinct case when kind = 'payment' then payment_id end) as payments,
          sum(case when kind = 'payment' then amount_minor else 0 end) as received,
          sum(case when kind = 'fee' then amount_minor else 0 end) as fees,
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
  return store.snapshot(async (transaction) => {
    const violations: Violation[] = [];
    for (const [check, detail, query] of CHECKS) {
      const text = query
        .replaceAll("@", `"${store.schema}".`)
        .replace("JSON_TEXT", store.dialect === "sqlite" ? "text" : "json");
      // Materialized, so that the planner reckons on reading every row, as it will when the books are right.
      const found = sql<{
        id: string;
      }>`with found as materialized (${sql.raw(text)}) select id from found limit ${MAX_EXAMPLES}`;
      const { rows } = await found.execute(transaction);
      if (rows.length > 0) violations.push({ check, detail, examples: rows.map(({ id }) => id) });
    }
    return violations;
  });
}
