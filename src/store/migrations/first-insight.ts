import type { DialectWords } from "./dialect-words.ts";

/** Who may come in, and what lets people read the books quickly however large they are. */
export function insight({ name, text, integer, keyed }: DialectWords): string[] {
  return [
    `create table ${name("access_keys")} (
      name ${text} primary key, digest ${text} not null unique, role ${text} not null,
      created_at ${integer} not null, created_by ${text} not null, revoked_at ${integer}
    ) ${keyed}`,
    `create table ${name("sessions")} (
      digest ${text} primary key, key_name ${text}, seal ${text}, expires_at ${integer} not null
    ) ${keyed}`,

    `create table ${name("rollups")} (log ${text} primary key, sequence ${integer} not null) ${keyed}`,
    `insert into ${name("rollups")} values ('postings', 0), ('notices', 0), ('events', 0)`,
    `create table ${name("flows")} (
      debit ${text} not null, credit ${text} not null, currency ${text} not null, amount_minor ${integer} not null,
      primary key (debit, credit, currency)
    ) ${keyed}`,
    `create table ${name("takings")} (
      quarter ${integer} not null, ledger_account ${text} not null, currency ${text} not null,
      payments ${integer} not null, swept ${integer} not null, repaired ${integer} not null,
      received_minor ${integer} not null, refunded_minor ${integer} not null, fees_minor ${integer} not null,
      primary key (ledger_account, quarter, currency)
    ) ${keyed}`,
    `create table ${name("order_events")} (
      order_id ${text} not null, sequence ${integer} not null, primary key (order_id, sequence)
    ) ${keyed}`,

    // An ordinary payment touches these.
    `create index orders_unpaid on ${name("orders")} (status, id) where status <> 'paid'`,
    `create index notices_by_account on ${name("notices")} (account, sequence)`,
    `create index attempts_by_phone on ${name("attempts")} (phone, created_at) where phone is not null`,
    `create index payments_by_phone on ${name("payments")} (payer_phone, seen_at) where payer_phone is not null`,
    `create index attempts_by_order on ${name("attempts")} (order_id, created_at)`,
    // Of an expression, so that no query of a worker's is lured away from its own index.
    `create index jobs_listed on ${name("jobs")} ((state || ' ' || queue), id) where event_sequence is not null`,
    // It touches none of these.
    `create index payments_unapplied on ${name("payments")} (state, id) where state <> 'applied'`,
    `create index payments_by_stray_reference on ${name("payments")} (upper(reference), id)
      where state <> 'applied' or pinned = 1`,
    `create index postings_amending on ${name("postings")} (order_id) where payment_id is null`,
    `create index notices_by_payment on ${name("notices")} (payment_id)
      where order_id is null and payment_id is not null`,
    `create index cases_by_kind on ${name("cases")} (kind, state, id)`,
    `create index cases_by_account on ${name("cases")} (account, state, id) where account is not null`,
    `create index cases_by_payment on ${name("cases")} (payment_id) where payment_id is not null`,
    `create index cases_by_order on ${name("cases")} (order_reference, id) where order_reference is not null`,
    `create index acts_by_target on ${name("acts")} (target)`,
    `create index acts_by_actor on ${name("acts")} (actor, sequence)`,
  ];
}
