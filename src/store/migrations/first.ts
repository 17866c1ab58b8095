import type { DialectWords } from "./dialect-words.ts";

// Both drivers give integers to JavaScript as numbers, which are exact only up to here.
const EXACT = Number.MAX_SAFE_INTEGER;

export function first({ name, text, integer, sequence, keyed, numbered, forbid }: DialectWords): string[] {
  return [
    `create table ${name("accounts")} (
      name ${text} primary key, origin ${text} not null unique, provider ${text} not null, identities ${text} not null,
      judged_under ${text}, created_at ${integer} not null, retired_at ${integer}, swept_to ${integer},
      last_callback_at ${integer},
      next_call_at ${integer} not null default 0,
      token ${text}, token_expires_at ${integer}, token_claimed_until ${integer}
    ) ${keyed}`,

    `create table ${name("orders")} (
      id ${text} primary key, reference ${text} not null, normalised ${text} not null,
      amount_minor ${integer} check (amount_minor > 0), currency ${text} not null,
      status ${text} not null, version ${integer} not null,
      paid_minor ${integer} not null check (paid_minor <= ${EXACT}),
      refunded_minor ${integer} not null check (refunded_minor between 0 and paid_minor),
      forgiven_minor ${integer} not null, late ${integer} not null,
      expires_at ${integer}, due_at ${integer}, expired_at ${integer},
      metadata ${text}, entered ${text}, first_terms ${text}, created_at ${integer} not null
    ) ${keyed}`,
    `create unique index orders_by_reference on ${name("orders")} (normalised, reference)`,
    `create index orders_due on ${name("orders")} (due_at) where due_at is not null`,

    `create table ${name("attempts")} (
      id ${text} primary key, order_id ${text} not null, order_reference ${text} not null, account ${text} not null,
      amount_minor ${integer} not null check (amount_minor > 0), currency ${text} not null, status ${text} not null,
      idempotency_key ${text} not null, request_digest ${text} not null,
      followed ${integer} not null, code_travels ${integer} not null, phone ${text}, provider_ref ${text},
      redirect_url ${text}, prompt ${text}, qr_code ${text}, details ${text},
      starting ${integer} not null, asking ${integer} not null, ceiling_minor ${integer}, failure ${text},
      payment_id ${text}, created_at ${integer} not null
    ) ${keyed}`,
    `create unique index attempts_by_request on ${name("attempts")} (order_id, idempotency_key)`,
    `create unique index attempts_by_provider_ref on ${name("attempts")} (account, provider_ref)
      where provider_ref is not null`,

    `create table ${name("payments")} (
      id ${text} primary key, account ${text} not null, identity ${text} not null,
      transaction_id ${text}, provider_ref ${text}, more_keys ${text},
      amount_minor ${integer} not null check (amount_minor > 0), currency ${text} not null,
      refunded_minor ${integer} not null check (refunded_minor between 0 and amount_minor),
      fee_minor ${integer}, fee_currency ${text}, reference ${text}, typed ${integer} not null,
      payer_phone ${text}, payer_name ${text}, payer_email ${text},
      state ${text} not null, order_id ${text}, order_reference ${text}, attempt_id ${text}, waiting_for ${text},
      pinned ${integer} not null, late ${integer} not null, unassignments ${integer} not null, source ${text} not null,
      paid_at ${integer} not null, time_assumed ${integer} not null, seen_at ${integer} not null,
      guessed ${integer} not null default 0, created_at ${integer} not null
    ) ${keyed}`,
    `create index payments_by_order on ${name("payments")} (order_id, id) where order_id is not null`,
    `create index payments_by_time on ${name("payments")} (account, paid_at, id)`,
    `create index payments_by_amount on ${name("payments")} (amount_minor, seen_at)`,
    `create index payments_waiting on ${name("payments")} (waiting_for) where waiting_for is not null`,
    `create index payments_by_hand on ${name("payments")} (account, amount_minor, seen_at)
      where source = 'operator' and provider_ref is null`,
    `create index payments_without_receipt on ${name("payments")} (account, amount_minor) where transaction_id is null`,

    `create table ${name("refunds")} (
      id ${text} primary key, account ${text} not null, payment_id ${text} not null,
      key ${text}, transaction_id ${text}, idempotency_key ${text},
      amount_minor ${integer} not null check (amount_minor > 0), currency ${text} not null, source ${text} not null,
      refunded_at ${integer} not null, undone_at ${integer}, created_at ${integer} not null
    ) ${keyed}`,
    `create unique index refunds_by_payment on ${name("refunds")} (payment_id, idempotency_key)`,

    // This primary key is the promise: whatever else fails, one id is never booked twice.
    `create table ${name("keys")} (
      account ${text} not null, kind ${text} not null, value ${text} not null, owner_id ${text} not null,
      primary key (account, kind, value)
    ) ${keyed}`,
    ...forbid("keys", ["delete"]),

    `create table ${name("postings")} (
      sequence ${sequence}, kind ${text} not null, debit ${text} not null, credit ${text} not null check (credit <> debit),
      amount_minor ${integer} not null check (amount_minor > 0), currency ${text} not null,
      payment_id ${text}, order_id ${text}, posted_at ${integer} not null
    ) ${numbered}`,
    `create index postings_by_payment on ${name("postings")} (payment_id)`,
    ...forbid("postings", ["update", "delete"]),

    // No index on the id: it is a hash, and each entry would dirty a page of its own.
    `create table ${name("events")} (
      sequence ${sequence}, id ${text} not null, type ${text} not null, order_id ${text}, data ${text} not null,
      held ${text}, created_at ${integer} not null
    ) ${numbered}`,

    `create table ${name("cases")} (
      id ${text} primary key, subject ${text} not null unique, kind ${text} not null, state ${text} not null,
      occurrence ${integer} not null, account ${text}, transaction_id ${text}, payment_id ${text}, order_reference ${text},
      amount_minor ${integer}, currency ${text}, detail ${text} not null, facts ${text},
      opened_at ${integer} not null, resolved_at ${integer}, resolved_by ${text}, note ${text}
    ) ${keyed}`,
    `create index cases_by_state on ${name("cases")} (state, id)`,

    `create table ${name("holds")} (
      id ${text} primary key, token ${text} not null, subject ${text} not null, account ${text} not null,
      tokens ${text} not null, content ${text} not null
    ) ${keyed}`,
    `create index holds_by_token on ${name("holds")} (token)`,

    `create table ${name("notices")} (
      sequence ${sequence}, account ${text} not null, source ${text} not null, route ${text}, attempt_id ${text},
      content_type ${text}, addresses ${text}, doubt ${text}, outcome ${text} not null, detail ${text},
      payment_id ${text}, order_id ${text}, subject ${text}, received_at ${integer} not null, dealt_at ${integer},
      body ${text} not null
    ) ${numbered}`,
    `create index notices_by_order on ${name("notices")} (order_id, sequence) where order_id is not null`,
    `create index notices_waiting on ${name("notices")} (subject) where dealt_at is null`,

    `create table ${name("rejections")} (
      account ${text} not null, slot ${integer} not null, reason ${text} not null, address ${text},
      bytes ${integer} not null, rejected_at ${integer} not null, primary key (account, slot)
    ) ${keyed}`,
    `create table ${name("tallies")} (
      hour ${integer} not null, account ${text} not null, name ${text} not null, count ${integer} not null,
      primary key (hour, account, name)
    ) ${keyed}`,

    `create table ${name("acts")} (
      sequence ${sequence}, actor ${text} not null, action ${text} not null, target ${text} not null, order_id ${text},
      note ${text}, acted_at ${integer} not null
    ) ${numbered}`,
    `create index acts_by_order on ${name("acts")} (order_id, sequence) where order_id is not null`,
    ...forbid("acts", ["update", "delete"]),

    `create table ${name("subscribers")} (name ${text} primary key, events ${text}) ${keyed}`,
    `create table ${name("jobs")} (
      id ${sequence}, queue ${text} not null, event_sequence ${integer}, task ${text}, payload ${text}, order_id ${text},
      state ${text} not null default 'queued', run_at ${integer}, again_at ${integer},
      tries ${integer} not null default 0, lease ${text}, errors ${text},
      created_at ${integer} not null, finished_at ${integer}
    ) ${numbered}`,
    `create index jobs_due on ${name("jobs")} (queue, run_at, id) where run_at is not null`,
    `create index jobs_by_order on ${name("jobs")} (order_id, queue, finished_at, id) where order_id is not null`,
    `create index jobs_dead on ${name("jobs")} (id) where state = 'dead'`,
    `create index jobs_held on ${name("jobs")} (id) where state = 'held'`,
    `create unique index jobs_by_task on ${name("jobs")} (queue, task) where task is not null`,
  ];
}
