// One transaction for many inputs: lock, load, decide, write, commit.
import { WorkingSet, ensure } from "../domain/working-set.ts";
import { decide, type Input } from "../domain/decide.ts";
import type { Context } from "../domain/unit-of-work.ts";
import { addPrefetchQueries } from "../domain/prefetch.ts";
import { rowLockKey, nameOf, TABLE_OF, type Index, type RowQuery } from "../domain/row-queries.ts";
import { Changes } from "../store/booking/changes.ts";
import type { BookingTransaction, Store } from "../store/store.ts";

export type Answer = { result: unknown } | { error: unknown };

export interface Committed {
  changes: Changes;
  /** The queues that have new work. */
  queues: Set<string>;
}

export async function bookBatch(
  store: Store,
  inputs: Input[],
  context: () => Context,
): Promise<Committed & { answers: Answer[] }> {
  // Kept across tries. If a lock that is only discovered midway is taken, the next try waits for it from the start.
  const locks = store.concurrent ? new Set<string>() : null;
  for (;;) {
    const settled = await store.book((transaction) => bookOnce(new Loader(transaction, locks), inputs, context));
    if (settled) return settled;
  }
}

async function bookOnce(
  loader: Loader,
  inputs: Input[],
  newContext: () => Context,
): Promise<(Committed & { answers: Answer[] }) | null> {
  const likely: RowQuery[] = [];
  const { accounts } = newContext();
  for (const input of inputs) addPrefetchQueries(likely, input, accounts);
  if (!(await loader.load(likely))) return null;

  const context = newContext();
  const changes = new Changes(loader.workingSet, context.now);
  const answers = new Array<Answer>(inputs.length);
  let undecided = [...inputs.entries()];
  while (undecided.length > 0) {
    const missing: RowQuery[] = [];
    undecided = undecided.filter(([position, input]) => {
      let decision;
      try {
        decision = decide(loader.workingSet, input, context);
      } catch (error) {
        answers[position] = { error };
        return false;
      }
      if ("missing" in decision) return missing.push(decision.missing);
      for (const write of decision.writes) changes.add(write);
      answers[position] = { result: decision.result };
      return false;
    });
    if (!(await loader.load(missing))) return null;
  }

  const queues = new Set(await loader.transaction.commit(changes));
  for (const task of changes.tasks.values()) queues.add(task.queue);
  return { answers, changes, queues };
}

/** Fills the books, letting in no row whose lock was not held before it was read. */
class Loader {
  readonly workingSet = new WorkingSet();
  readonly transaction: BookingTransaction;
  private readonly locks: Set<string> | null;
  private untaken: string[];

  constructor(transaction: BookingTransaction, locks: Set<string> | null) {
    this.transaction = transaction;
    this.locks = locks;
    this.untaken = [...(locks ?? [])];
  }

  /** False if another transaction holds one of the locks. */
  async load(queries: RowQuery[]): Promise<boolean> {
    const asked = new Map<Index, Map<string, RowQuery>>();
    for (const query of queries) {
      ensure(asked, query.index, () => new Map<string, RowQuery>()).set(nameOf(query), query);
      this.want(query.token);
    }

    const unanswered = new Map(Array.from(asked, ([index, byName]) => [index, [...byName.values()]]));
    while (unanswered.size > 0) {
      const answers = await this.transaction.load(this.untaken.splice(0), unanswered);
      if (!answers) return false;
      for (const [position, [index, answered]] of [...unanswered].entries()) {
        const rows = answers[position] ?? [];
        if (this.locks) for (const row of rows) this.want(rowLockKey(TABLE_OF[index], row));
        // An index that led to a row under another lock is read again once that lock is held.
        if (this.untaken.length > 0 && rows.some((row) => this.untaken.includes(rowLockKey(TABLE_OF[index], row))))
          continue;
        this.workingSet.load(index, answered, rows);
        unanswered.delete(index);
      }
    }
    return true;
  }

  private want(lock: string): void {
    if (!this.locks || this.locks.has(lock)) return;
    this.locks.add(lock);
    this.untaken.push(lock);
  }
}
