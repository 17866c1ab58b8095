// The booking SQL that both databases share. `@` stands for our schema, and `$1`... for a row query's values.
import { MAX_LOADED, type Index } from "../../domain/row-queries.ts";

const BY_KEY = "id = (select owner_id from @keys where account = $1 and kind = $2 and value = $3)";
/** Bounds the payments that one new order picks up. Any others that typed its reference keep their cases. */
const MAX_WAITING = 500;
const [FROM, TO] = ["cast($4 as bigint)", "cast($5 as bigint)"];

/** The `+ 0` keeps the planner off the index of amounts, which in a shop with one price has every payment. */
function ofOrder(table: string, condition: string, order: string): string {
  return `id in (select id from @${table} where order_id = $1
    and amount_minor + 0 between cast($2 as bigint) and cast($3 as bigint)
    and ${condition} order by ${order} limit ${MAX_LOADED})`;
}

export const CONDITIONS: Record<Index, string> = {
  ordersByReference: "normalised = $1",
  attemptById: "id = $1",
  attemptByProviderRef: "account = $1 and provider_ref = $2",
  attemptByRequest: "order_id = $1 and idempotency_key = $2",
  paymentById: "id = $1",
  paymentByKey: BY_KEY,
  paymentsWaiting: `id in (select id from @payments where waiting_for = $1 order by id desc limit ${MAX_WAITING})`,
  paymentsExpecting: ofOrder("payments", `expected_to >= ${FROM} and expected_from <= ${TO}`, "expected_to"),
  paymentsOfOrder: ofOrder("payments", `paid_at between ${FROM} and ${TO} and id >= $6`, "id desc"),
  unpaidAttempts: ofOrder("attempts", `created_at between ${FROM} and ${TO} and payment_id is null`, "created_at desc"),
  refundByKey: BY_KEY,
  refundsOfPayment: "payment_id = $1",
  caseById: "id = $1",
  caseBySubject: "subject = $1",
  holdsWaitingFor: "token = $1",
};

export const WANTS_EVENT = `subscriber.events is null or subscriber.events like '%"' || event.type || '"%'`;

/** The state and `run_at` of a new job for `event`. A held one waits for a person. */
export function stateAndTime(runAt: string): string {
  return `case when event.held is null then 'queued' else 'held' end, case when event.held is null then ${runAt} end`;
}

/** One job for each of `events` and each stored subscriber that wants it. */
export function insertJobsFor(events: string): string {
  return `insert into @jobs (queue, event_sequence, order_id, state, run_at, created_at)
    select subscriber.name, event.sequence, event.order_id, ${stateAndTime("event.created_at")}, event.created_at
    from ${events} as event cross join @subscribers as subscriber
    where ${WANTS_EVENT}
    order by event.sequence`;
}

/** A task that is already queued takes the earlier of the two times. A running one is marked to run again. */
export function upsertTasks(rows: string): string {
  const sooner = (column: string): string =>
    `case when job.${column} <= excluded.run_at then job.${column} else excluded.run_at end`;
  return `insert into @jobs as job (queue, task, payload, run_at, created_at) ${rows}
    on conflict (queue, task) where task is not null do update set
      run_at = case when job.state = 'running' then job.run_at else ${sooner("run_at")} end,
      again_at = case when job.state = 'running' then ${sooner("again_at")} end`;
}
