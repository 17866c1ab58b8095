import { ensure, type WorkingSet } from "../../domain/working-set.ts";
import type { Put, Write } from "../../domain/unit-of-work.ts";
import { keysOf, keysOfRefund, splitKey } from "../../domain/keys.ts";
import type { Table } from "../../domain/row-queries.ts";
import type { Key, Outcome, Task } from "../../domain/records.ts";
import type { KeyRow, Logs } from "../tables.ts";

/** The writes of a batch of decisions, gathered by table, with only the last form of each row. */
export class Changes {
  readonly inserted = new Map<Table, Map<string, object>>();
  readonly updated = new Map<Table, Map<string, object>>();
  readonly appended: { [Log in keyof Logs]: Logs[Log][] } & { keys: KeyRow[] } = {
    keys: [],
    postings: [],
    events: [],
    notices: [],
    acts: [],
  };
  readonly tasks = new Map<string, Task>();
  readonly droppedHolds = new Set<string>();
  /** The subjects whose waiting notices are now dealt with, and their new outcome if it changes. */
  readonly releases = new Map<string, Outcome | null>();
  readonly now: number;
  /** Stored keys that a row has dropped, as `account/key`. Another row must take each. */
  private readonly freedKeys = new Set<string>();
  private readonly workingSet: WorkingSet;

  constructor(workingSet: WorkingSet, now: number) {
    this.workingSet = workingSet;
    this.now = now;
  }

  /** Also updates the working set, so that the batch's later decisions see the write. */
  add(write: Write): void {
    switch (write.type) {
      case "put":
        return this.put(write);
      case "posting":
        return void this.appended.postings.push(write.row);
      case "event":
        return void this.appended.events.push(write.row);
      case "notice":
        return void this.appended.notices.push(write.row);
      case "act":
        return void this.appended.acts.push(write.row);
      case "task": {
        const name = `${write.row.queue}/${write.row.key}`;
        if (write.row.runAt < (this.tasks.get(name)?.runAt ?? Infinity)) this.tasks.set(name, write.row);
        return;
      }
      case "drop_hold":
        this.workingSet.remove(write.id);
        if (!this.inserted.get("holds")?.delete(write.id)) this.droppedHolds.add(write.id);
        return;
      case "release_notices":
        return this.release(write.subject, write.outcome);
    }
  }

  /** Each table's new rows. Events come last, since jobs are made from them. */
  *inserts(): Generator<[Table | keyof Changes["appended"], object[]]> {
    for (const [table, rows] of this.inserted) if (rows.size > 0) yield [table, [...rows.values()]];
    for (const table of ["keys", "postings", "notices", "acts", "events"] as const) {
      const rows = table === "keys" ? this.keys().added : this.appended[table];
      if (rows.length > 0) yield [table, rows];
    }
  }

  /** Only a freed key is moved. Any other is inserted, so that the database refuses a second owner. */
  keys(): { added: KeyRow[]; moved: KeyRow[] } {
    if (this.freedKeys.size === 0) return { added: this.appended.keys, moved: [] };
    const free = new Set(this.freedKeys);
    const moved = this.appended.keys.filter(({ account, kind, value }) => free.delete(`${account}/${kind}:${value}`));
    return { added: this.appended.keys.filter((key) => !moved.includes(key)), moved };
  }

  private put({ table, row }: Put): void {
    const before = this.workingSet.put(table, row);
    const isNew = before === undefined || this.inserted.get(table)?.has(row.id);
    ensure(isNew ? this.inserted : this.updated, table, () => new Map()).set(row.id, row);

    if (table !== "payments" && table !== "refunds") return;
    const had = before ? keysIn({ table, row: before } as Put) : [];
    const has = keysIn({ table, row } as Put);
    for (const key of had) if (!has.includes(key)) this.freeKey(row.account, key, row.id);
    for (const key of has) {
      if (had.includes(key)) continue;
      const [kind, value] = splitKey(key);
      this.appended.keys.push({ account: row.account, kind, value, ownerId: row.id });
    }
  }

  private freeKey(account: string, key: Key, ownerId: string): void {
    const { keys } = this.appended;
    const gained = keys.findIndex((each) => each.ownerId === ownerId && `${each.kind}:${each.value}` === key);
    if (gained < 0) this.freedKeys.add(`${account}/${key}`);
    else keys.splice(gained, 1);
  }

  private release(subject: string, outcome: Outcome | null): void {
    this.releases.set(subject, outcome);
    for (const notice of this.appended.notices) {
      if (notice.subject === subject) Object.assign(notice, { dealtAt: this.now, outcome: outcome ?? notice.outcome });
    }
  }
}

function keysIn({ table, row }: Put): Key[] {
  if (table === "payments") return keysOf(row);
  return table === "refunds" ? keysOfRefund(row) : [];
}
