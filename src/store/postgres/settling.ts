// A batch costs two round trips, whatever its size: lock and load, then write and commit.
import { TABLE_OF, type Index, type Need } from "../../domain/needs.ts";
import type { Changes } from "../changes.ts";
import { COLUMNS, decodeValues, encode, namesOf, type Column, type Value } from "../columns.ts";
import { CONDITIONS, jobsFor, scheduling } from "../settling-sql.ts";
import type { Settling } from "../store.ts";
import { binaryArray, type ArrayType } from "./arrays.ts";
import type { Session } from "./connections.ts";
import { BEGIN, lockNumber, SAFE_SETTINGS, SEQUENCE_LOCK } from "./locks.ts";

// A plan made while a table was empty would go on scanning it as it grows. Every statement here is a set of index probes.
const SETTINGS = `select ${SAFE_SETTINGS},
  set_config('plan_cache_mode', 'force_generic_plan', true), set_config('jit', 'off', true),
  set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
  set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true)`;
const WAIT_FOR_LOCKS = "select count(pg_advisory_xact_lock(number)) >= 0 from unnest($1::bigint[]) as number";
const TRY_LOCKS =
  "select coalesce(bool_and(pg_try_advisory_xact_lock(number)), true) from unnest($1::bigint[]) as number";

export class PostgresSettling implements Settling {
  open = false;
  private readonly session: Session;
  private readonly schema: string;

  constructor(session: Session, schema: string) {
    this.session = session;
    this.schema = schema;
  }

  async load(locks: string[], needs: Map<Index, Need[]>): ReturnType<Settling["load"]> {
    const { session } = this;
    // Everyone waits in one order, so nobody waits in a circle.
    const numbers = locks.map((name) => lockNumber(this.schema, name)).sort((left, right) => left - right);
    const [, locked, ...answers] = await session.together(() => {
      const lock = this.open ? TRY_LOCKS : WAIT_FOR_LOCKS;
      return Promise.all([
        this.begin(),
        session.prepared(lock, [binaryArray("bigint", numbers)]),
        ...Array.from(needs, ([index, asked]) => this.select(index, asked)),
      ]);
    });
    return locked[0]?.[0] === true ? answers : null;
  }

  async commit(changes: Changes): Promise<string[]> {
    const { session } = this;
    const { sql, values } = writing(changes);
    const [, , subscribers] = await session.together(() =>
      Promise.all([
        this.begin(),
        session.prepared(`select pg_advisory_xact_lock_shared(${lockNumber(this.schema, SEQUENCE_LOCK)})`),
        session.prepared(this.inSchema(sql), values),
        session.query("commit"),
      ]),
    );
    this.open = false;
    return subscribers.map(([name]) => name as string);
  }

  private begin(): Promise<unknown> | undefined {
    if (this.open) return undefined;
    this.open = true;
    return Promise.all([this.session.query(BEGIN), this.session.prepared(SETTINGS)]);
  }

  private async select(
    index: Index,
    asked: Need[],
  ): Promise<NonNullable<Awaited<ReturnType<Settling["load"]>>>[number]> {
    const table = TABLE_OF[index];
    const positions = asked[0]?.values.map((_value, position) => position + 1) ?? [];
    // `offset 0` keeps the subquery apart, so that it runs as one probe for each need.
    const sql = `select found.* from unnest(${positions.map((position) => `$${position}::text[]`).join(", ")})
      as need (${positions.map((position) => `value${position}`).join(", ")}),
      lateral (select ${namesOf(COLUMNS[table])} from @${table} where ${CONDITIONS[index].replaceAll("$", "need.value")} offset 0) as found`;
    const values = positions.map((position) =>
      binaryArray(
        "text",
        asked.map((need) => need.values[position - 1] ?? null),
      ),
    );
    const rows = await this.session.prepared(this.inSchema(sql), values);
    return rows.map((row) => decodeValues(table, row));
  }

  private inSchema(sql: string): string {
    return sql.replaceAll("@", `"${this.schema}".`);
  }
}

/** All of a batch's writes as one statement, with an array for each column. */
function writing(changes: Changes): { sql: string; values: Buffer[] } {
  const values: Buffer[] = [];
  const steps: string[] = [];
  const array = (type: ArrayType, items: Value[]): string => `$${values.push(binaryArray(type, items))}::${type}[]`;
  const rowsOf = (columns: Column[], rows: object[]): string => {
    const arrays = columns.map((column) =>
      array(
        column.kind === "text" || column.kind === "json" ? "text" : "bigint",
        rows.map((row) => encode(row, column)),
      ),
    );
    return `unnest(${arrays.join(", ")}) as given (${namesOf(columns)})`;
  };
  const now = (): string => `(${array("bigint", [changes.now])})[1]`;

  for (const [table, rows] of [...changes.updated].sort(([left], [right]) => (left < right ? -1 : 1))) {
    const columns = COLUMNS[table].filter((column) => column.changes || column.name === "id");
    const ids = `$${values.length + 1}::text[]`;
    const settings = columns.slice(1).map(({ name }) => `${name} = given.${name}`);
    steps.push(`updated_${table} as (update @${table} as stored set ${settings.join(", ")}
      from ${rowsOf(columns, [...rows.values()])} where stored.id = given.id and stored.id = any(${ids}))`);
  }
  for (const [table, rows] of [...changes.inserts()].sort(([left], [right]) => (left < right ? -1 : 1))) {
    const returning = table === "events" ? "returning sequence, type, order_id, held, created_at" : "";
    steps.push(`new_${table} as (insert into @${table} (${namesOf(COLUMNS[table])})
      select * from ${rowsOf(COLUMNS[table], rows)} ${returning})`);
  }
  if (changes.tasks.size > 0) {
    steps.push(
      `tasks as (${scheduling(`select *, ${now()} from ${rowsOf(COLUMNS.tasks, [...changes.tasks.values()])} order by 1, 2`)})`,
    );
  }
  if (changes.droppedHolds.size > 0) {
    steps.push(`dropped as (delete from @holds where id = any(${array("text", [...changes.droppedHolds])}))`);
  }
  if (changes.releases.size > 0) {
    steps.push(`released as (update @notices as stored set dealt_at = ${now()}, outcome = coalesce(given.outcome, stored.outcome)
      from unnest(${array("text", [...changes.releases.keys()])}, ${array("text", [...changes.releases.values()])}) as given (subject, outcome)
      where stored.subject = given.subject and stored.dealt_at is null)`);
  }
  const hasEvents = changes.appended.events.length > 0;
  if (hasEvents) steps.push(`new_jobs as (${jobsFor("new_events")} returning queue)`);
  const select = hasEvents ? "select distinct queue from new_jobs" : "select where false";
  return { sql: steps.length > 0 ? `with ${steps.join(", ")} ${select}` : select, values };
}
