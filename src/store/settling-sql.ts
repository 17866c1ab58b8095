// The SQL of settling that both databases share. `@` stands for our schema, and `$1`... for one need's values.
import { OLDEST_LOADED, type Index } from "../domain/needs.ts";

const BY_KEY = "id = (select owner_id from @keys where account = $1 and kind = $2 and value = $3)";
const AMOUNT_SINCE = "amount_minor = cast($2 as bigint) and seen_at >= cast($3 as bigint)";
// The `||` keeps the planner on the amount's index: the account's would scan its whole history.
const BY_AMOUNT = `account || '' = $1 and ${AMOUNT_SINCE}`;

export const CONDITIONS: Record<Index, string> = {
  ordersByReference: "normalised = $1",
  attemptById: "id = $1",
  attemptByProviderRef: "account = $1 and provider_ref = $2",
  attemptByRequest: "order_id = $1 and idempotency_key = $2",
  paymentById: "id = $1",
  paymentByKey: BY_KEY,
  paymentsWaiting: "waiting_for = $1",
  paymentsWithoutReceipt: "account = $1 and amount_minor = cast($2 as bigint) and transaction_id is null",
  paymentsWithoutRequest: `${BY_AMOUNT} and (provider_ref is null or guessed = 1)`,
  oldestWithoutRequest: `id in (select id from @payments where account || '' = $1 and amount_minor = cast($2 as bigint)
    and (provider_ref is null or guessed = 1) order by seen_at limit ${OLDEST_LOADED})`,
  paymentsOfOrder: "order_id = $1 and amount_minor + 0 = cast($2 as bigint) and provider_ref is null",
  paymentsGuessed: `account = $1 and paid_at >= cast($2 as bigint) and paid_at < cast($3 as bigint)
    and amount_minor + 0 = cast($4 as bigint) and guessed = 1`,
  paymentsByHand: `account = $1 and ${AMOUNT_SINCE} and source = 'operator' and provider_ref is null`,
  paymentsSpeltOnce: `${BY_AMOUNT} and provider_ref is not null and more_keys is null`,
  refundByKey: BY_KEY,
  refundsOfPayment: "payment_id = $1",
  caseById: "id = $1",
  caseBySubject: "subject = $1",
  holdsByToken: "token = $1",
};

export const WANTS_EVENT = `subscriber.events is null or subscriber.events like '%"' || event.type || '"%'`;

/** The state and `run_at` of a new job for `event`. A held one waits for a person. */
export function stateAndTime(runAt: string): string {
  return `case when event.held is null then 'queued' else 'held' end, case when event.held is null then ${runAt} end`;
}

/** One job for each of `events` and each stored subscriber that wants it. */
export function jobsFor(events: string): string {
  return `insert into @jobs (queue, event_sequence, order_id, state, run_at, created_at)
    select subscriber.name, event.sequence, event.order_id, ${stateAndTime("event.created_at")}, event.created_at
    from ${events} as event cross join @subscribers as subscriber
    where ${WANTS_EVENT}
    order by event.sequence`;
}

/** Stores tasks. One that waits is called forward; one that is running is marked to run again. */
export function scheduling(rows: string): string {
  const sooner = (column: string): string =>
    `case when job.${column} <= excluded.run_at then job.${column} else excluded.run_at end`;
  return `insert into @jobs as job (queue, task, payload, run_at, created_at) ${rows}
    on conflict (queue, task) where task is not null do update set
      run_at = case when job.state = 'running' then job.run_at else ${sooner("run_at")} end,
      again_at = case when job.state = 'running' then ${sooner("again_at")} end`;
}
