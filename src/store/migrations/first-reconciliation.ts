import type { DialectWords } from "./dialect-words.ts";

export function reconciliationTables({ name, text, integer, sequence, keyed, numbered }: DialectWords): string[] {
  return [
    `create table ${name("reconciliations")} (
      id ${sequence}, account ${text} not null, started_at ${integer} not null,
      covers_from ${integer}, covers_to ${integer}, currency ${text}, fingerprint ${text}, summary ${text}, undecided ${text}
    ) ${numbered}`,
    `create index reconciliations_by_period on ${name("reconciliations")} (account, covers_to)`,
    `create index reconciliations_by_fingerprint on ${name("reconciliations")} (fingerprint, id)`,

    // A row holds a page of gaps: a run can have a million, and none is ever changed or looked up alone.
    `create table ${name("gaps")} (
      id ${sequence}, reconciliation_id ${integer} not null, last_number ${integer} not null, kind ${text} not null,
      page ${text} not null
    ) ${numbered}`,
    `create unique index gaps_in_order on ${name("gaps")} (reconciliation_id, last_number)`,

    `create table ${name("sightings")} (payment_id ${text} primary key) ${keyed}`,
  ];
}
