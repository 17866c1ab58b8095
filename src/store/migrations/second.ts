import type { DialectWords, Step } from "./dialect-words.ts";
import { convertHolds } from "./second-holds.ts";
import { convertPayments } from "./second-payments.ts";

export function second(words: DialectWords): Step[] {
  const { name, text, integer, keyed, lock } = words;
  const add = (table: string, ...columns: string[]): string[] =>
    columns.map((column) => `alter table ${name(table)} add column ${column}`);
  return [
    // Locked first, so that a deadlock with a node that is still running costs no work.
    ...lock("rollups", "attempts", "payments", "refunds", "holds"),
    ...add(
      "payments",
      `provisional ${integer} not null default 0`,
      `expected ${text}`,
      `expected_from ${integer}`,
      `expected_to ${integer}`,
      `paired_with ${text}`,
      `paired_from ${text}`,
      `merged_into ${text}`,
      `another ${integer} not null default 0`,
      `review_at ${integer}`,
    ),
    ...add("refunds", `entry_key ${text}`),
    `drop index ${name("payments_by_hand")}`,
    `drop index ${name("payments_without_receipt")}`,

    ...convertPayments(words),
    ...convertHolds(words),

    // These two also stop a node of format 1 that is still running, which would book by the old rules and miscount the
    // takings. Each of its decisions about money reads `guessed`, and each of its rollups reads `sequence`.
    `alter table ${name("payments")} drop column guessed`,
    `alter table ${name("rollups")} rename column sequence to mark`,

    // An ordinary payment touches none of these.
    `create index payments_expected_on_order on ${name("payments")} (order_id, expected_to) where expected_to is not null`,
    `create index payments_expected on ${name("payments")} (account, amount_minor, expected_to)
      where expected_to is not null`,
    `create index payments_to_review on ${name("payments")} (review_at) where review_at is not null`,
    `create index payments_by_survivor on ${name("payments")} (merged_into) where merged_into is not null`,
    `create index payments_receipt_none on ${name("payments")} (id) where provisional = 1 and paired_with is null`,
    `create index payments_receipt_inferred on ${name("payments")} (id)
      where expected_to is not null and (provisional = 0 or paired_with is not null)`,

    `create index attempts_in_flight on ${name("attempts")} (account, created_at) where status = 'pending'`,

    `create table ${name("failures")} (
      origin ${text} not null, kind ${text} not null, activity ${text} not null, count ${integer} not null,
      first_at ${integer} not null, last_at ${integer} not null, reason ${text} not null,
      primary key (origin, kind, activity)
    ) ${keyed}`,
    // An open case with no failure behind it would be closed. Its subject is `{kind}/{origin}/{activity}`.
    `insert into ${name("failures")}
      select origin, kind, substr(subject, length(kind) + length(origin) + 3), 1, opened_at, opened_at,
        'The provider refused our credentials.'
      from ${name("cases")} join ${name("accounts")} on name = account
      where kind = 'credentials_refused' and state = 'open'`,
  ];
}
