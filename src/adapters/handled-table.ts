import { messageOf, PaidOnceError } from "../domain/errors.ts";

/** A row of the shop's table `paidonce_handled`. */
export interface HandledRow {
  subscriber: string;
  event_id: string;
}

/** A template tag that sends its values as parameters. Each ORM has one. */
type SqlTag<Result> = (strings: TemplateStringsArray, ...values: string[]) => Result;

export function rowFor(event: { id: string }, context: { subscriber: string }): HandledRow {
  // A webhook receiver builds both from an HTTP request, so either may be missing.
  return { subscriber: required(context?.subscriber, "context.subscriber"), event_id: required(event?.id, "event.id") };
}

function required(value: unknown, field: string): string {
  if (typeof value === "string" && value !== "") return value;
  throw new PaidOnceError("invalid_request", {
    detail: `${field} must be a string that is not empty.`,
    remedy: 'Call the handler as handle(event, { subscriber: "name" }), with the parsed event.',
    field,
  });
}

/** Adds the row unless it is there. If another open transaction has added it, this waits for that one's outcome. */
export function insertRow<Result>(sql: SqlTag<Result>, row: HandledRow, { mysql = false } = {}): Result {
  return mysql
    ? sql`insert ignore into paidonce_handled (subscriber, event_id) values (${row.subscriber}, ${row.event_id})`
    : sql`insert into paidonce_handled (subscriber, event_id) values (${row.subscriber}, ${row.event_id})
          on conflict (subscriber, event_id) do nothing`;
}

export function selectRow<Result>(sql: SqlTag<Result>, row: HandledRow): Result {
  return sql`select event_id from paidonce_handled where subscriber = ${row.subscriber} and event_id = ${row.event_id}`;
}

/** Reads a driver's count of inserted rows. A missing count must not pass for a duplicate: the event would be lost. */
export function wasInserted(count: unknown): boolean {
  if (count === 0 || count === 1) return count === 1;
  throw new PaidOnceError("unsupported", {
    detail: "This database driver does not say how many rows an insert added.",
    remedy: "Give once() a client whose driver is listed in docs/once.md.",
  });
}

export const NO_KEY = "has no key on both columns of paidonce_handled";

const TABLE_ERRORS = [
  { problem: "has no table paidonce_handled", pattern: /no such table|paidonce_handled\W* (does not|doesn't) exist/ },
  { problem: NO_KEY, pattern: /ON CONFLICT (specification|clause does not)/ },
];

/** Turns a failed insert into an error with a remedy, where the table is at fault. ORMs wrap the driver's error. */
export function explainInsertFailure(error: unknown): unknown {
  const text = `${messageOf(error)} ${error instanceof Error ? messageOf(error.cause) : ""}`;
  const fault = TABLE_ERRORS.find(({ pattern }) => pattern.test(text));
  return fault ? tableError(fault.problem, error) : error;
}

export function tableError(problem: string, cause?: unknown): PaidOnceError {
  return new PaidOnceError("database_not_migrated", {
    detail: `Your database ${problem}.`,
    remedy:
      "Add this to your own migrations (docs/once.md has it for each ORM): create table paidonce_handled " +
      "(subscriber varchar(255) not null, event_id varchar(255) not null, primary key (subscriber, event_id))",
    cause,
  });
}

export function transactionEnded(cause?: unknown): PaidOnceError {
  return new PaidOnceError("transaction_ended", {
    detail: "The handler returned, but its transaction had already failed or ended, so the event is not handled.",
    remedy:
      "Let database errors leave the handler, or catch them around a savepoint. Leave commit and rollback to once().",
    cause,
  });
}
