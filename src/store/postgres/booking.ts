// A batch costs two round trips, whatever its size: lock and load, then write and commit.
import { TABLE_OF, type Index, type RowQuery } from "../../domain/row-queries.ts";
import type { Changes } from "../booking/changes.ts";
import { decodeValues } from "../columns.ts";
import type { BookingTransaction } from "../store.ts";
import { binaryArray } from "./arrays.ts";
import type { Prepared, Session } from "./connections.ts";
import { BEGIN, lockNumber, SAFE_SETTINGS } from "./locks.ts";
import type { BookingStatements } from "./statements.ts";
import type { TextRow } from "./pipeline.ts";

// Force index probes. A plan cached while a table was empty would go on scanning the table as it grows.
const SETTINGS = `select ${SAFE_SETTINGS},
  set_config('plan_cache_mode', 'force_generic_plan', true), set_config('jit', 'off', true),
  set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
  set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true)`;
const WAIT_FOR_LOCKS = "select count(pg_advisory_xact_lock(number)) >= 0 from unnest($1::bigint[]) as number";
const TRY_LOCKS =
  "select coalesce(bool_and(pg_try_advisory_xact_lock(number)), true) from unnest($1::bigint[]) as number";

export class PostgresBooking implements BookingTransaction {
  open = false;
  private readonly session: Session;
  private readonly statements: BookingStatements;

  constructor(session: Session, statements: BookingStatements) {
    this.session = session;
    this.statements = statements;
  }

  async load(locks: string[], queries: Map<Index, RowQuery[]>): ReturnType<BookingTransaction["load"]> {
    const { statements } = this;
    // Locking in one order prevents deadlock.
    const numbers = locks.map((name) => lockNumber(statements.schema, name)).sort((left, right) => left - right);
    const [locked, ...answers] = await this.send([
      [this.open ? TRY_LOCKS : WAIT_FOR_LOCKS, binaryArray("bigint", numbers)],
      ...Array.from(queries, ([index, asked]) => statements.loadStatement(index, asked)),
    ]);
    if (locked?.[0]?.[0] !== "t") return null;
    return Array.from(queries.keys(), (index, position) =>
      (answers[position] ?? []).map((row) => decodeValues(TABLE_OF[index], row)),
    );
  }

  async commit(changes: Changes): Promise<string[]> {
    const { statements } = this;
    const answers = await this.send([statements.shareSequenceLock, statements.writeStatement(changes), ["commit"]]);
    this.open = false;
    return (answers.at(-2) ?? []).map(([subscriber]) => subscriber as string);
  }

  private async send(statements: Prepared[]): Promise<TextRow[][]> {
    const opening: Prepared[] = this.open ? [] : [[BEGIN], [SETTINGS]];
    this.open = true;
    return (await this.session.pipeline([...opening, ...statements])).slice(opening.length);
  }
}
