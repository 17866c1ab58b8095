// The booking statements. Each takes a whole batch, with an array for each column.
import { ensure } from "../../domain/working-set.ts";
import { TABLE_OF, type Index, type RowQuery } from "../../domain/row-queries.ts";
import type { Changes } from "../booking/changes.ts";
import { COLUMNS, encode, namesOf, type Column, type Value } from "../columns.ts";
import { CONDITIONS, insertJobsFor, upsertTasks } from "../booking/sql.ts";
import { binaryArray, type ArrayType } from "./arrays.ts";
import type { Prepared } from "./connections.ts";
import { lockNumber, SEQUENCE_LOCK } from "./locks.ts";

type Parameter = [type: ArrayType, values: Value[]];

/** One CTE of the write statement. The SQL is cached by name, so one name must always give the same SQL. */
interface Step {
  name: string;
  arrays: Parameter[];
  sql(parameters: string[]): string;
}

export class BookingStatements {
  readonly schema: string;
  readonly shareSequenceLock: Prepared;
  private readonly texts = new Map<string, string>();

  constructor(schema: string) {
    this.schema = schema;
    this.shareSequenceLock = [`select pg_advisory_xact_lock_shared(${lockNumber(schema, SEQUENCE_LOCK)})`];
  }

  loadStatement(index: Index, asked: RowQuery[]): Prepared {
    const columns = (asked[0]?.values ?? []).map((_value, position) =>
      asked.map(({ values }) => values[position] ?? null),
    );
    const text = this.text(index, () => {
      const table = TABLE_OF[index];
      // `offset 0` stops the planner flattening the subquery, so each row query is one index probe.
      return `select found.* from unnest(${columns.map((_column, position) => `$${position + 1}::text[]`).join(", ")})
        as asked (${columns.map((_column, position) => `value${position + 1}`).join(", ")}),
        lateral (
          select ${namesOf(COLUMNS[table])} from @${table} where ${CONDITIONS[index].replaceAll("$", "asked.value")} offset 0
        ) as found`;
    });
    return [text, ...columns.map((column) => binaryArray("text", column))];
  }

  /** All of a batch's writes as one statement. Its rows name the subscribers that have new jobs. */
  writeStatement(changes: Changes): Prepared {
    const steps = [...stepsOf(changes)].sort((left, right) => (left.name < right.name ? -1 : 1));
    const text = this.text(steps.map(({ name }) => name).join(), () => {
      let count = 0;
      const parts = steps.map(
        (step) => `${step.name} as (${step.sql(step.arrays.map(([type]) => `$${++count}::${type}[]`))})`,
      );
      const hasEvents = changes.appended.events.length > 0;
      if (hasEvents) parts.push(`new_jobs as (${insertJobsFor("new_events")} returning queue)`);
      const select = hasEvents ? "select distinct queue from new_jobs" : "select where false";
      return parts.length > 0 ? `with ${parts.join(", ")} ${select}` : select;
    });
    const prepared: Prepared = [text];
    for (const { arrays } of steps) for (const [type, values] of arrays) prepared.push(binaryArray(type, values));
    return prepared;
  }

  private text(name: string, make: () => string): string {
    return ensure(this.texts, name, () => make().replaceAll("@", `"${this.schema}".`));
  }
}

function* stepsOf(changes: Changes): Generator<Step> {
  const now: Parameter = ["bigint", [changes.now]];
  for (const [table, rows] of changes.updated) {
    const columns = COLUMNS[table].filter((column) => column.mutable || column.name === "id");
    yield {
      name: `updated_${table}`,
      arrays: arraysOf(columns, [...rows.values()]),
      sql(arrays) {
        const settings = columns.slice(1).map(({ name }) => `${name} = given.${name}`);
        return `update @${table} as stored set ${settings.join(", ")}
          from ${rowsFrom(arrays, columns)} where stored.id = given.id and stored.id = any(${arrays[0]})`;
      },
    };
  }
  for (const [table, rows] of changes.inserts()) {
    const columns = COLUMNS[table];
    const returning = table === "events" ? "returning sequence, type, order_id, held, created_at" : "";
    yield {
      name: `new_${table}`,
      arrays: arraysOf(columns, rows),
      sql: (arrays) =>
        `insert into @${table} (${namesOf(columns)}) select * from ${rowsFrom(arrays, columns)} ${returning}`,
    };
  }
  const { moved } = changes.keys();
  if (moved.length > 0) {
    yield {
      name: "moved_keys",
      arrays: arraysOf(COLUMNS.keys, moved),
      sql: (arrays) =>
        `update @keys as stored set owner_id = given.owner_id from ${rowsFrom(arrays, COLUMNS.keys)}
          where (stored.account, stored.kind, stored.value) = (given.account, given.kind, given.value)`,
    };
  }
  if (changes.tasks.size > 0) {
    yield {
      name: "tasks",
      arrays: [now, ...arraysOf(COLUMNS.tasks, [...changes.tasks.values()])],
      sql: ([time, ...arrays]) =>
        upsertTasks(`select *, (${time})[1] from ${rowsFrom(arrays, COLUMNS.tasks)} order by 1, 2`),
    };
  }
  if (changes.droppedHolds.size > 0) {
    yield {
      name: "dropped",
      arrays: [["text", [...changes.droppedHolds]]],
      sql: ([ids]) => `delete from @holds where id = any(${ids})`,
    };
  }
  if (changes.releases.size > 0) {
    yield {
      name: "released",
      arrays: [now, ["text", [...changes.releases.keys()]], ["text", [...changes.releases.values()]]],
      sql: ([time, subjects, outcomes]) =>
        `update @notices as stored set dealt_at = (${time})[1], outcome = coalesce(given.outcome, stored.outcome)
          from unnest(${subjects}, ${outcomes}) as given (subject, outcome)
          where stored.subject = given.subject and stored.dealt_at is null`,
    };
  }
}

function arraysOf(columns: Column[], rows: object[]): Parameter[] {
  return columns.map((column) => [
    column.kind === "text" || column.kind === "json" ? "text" : "bigint",
    rows.map((row) => encode(row, column)),
  ]);
}

function rowsFrom(arrays: string[], columns: Column[]): string {
  return `unnest(${arrays.join(", ")}) as given (${namesOf(columns)})`;
}
