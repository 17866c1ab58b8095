// One transaction for many inputs: lock, load, decide, write, commit.
import { WorkingSet, ensure } from "../domain/working-set.ts";
import { decide, type Input } from "../domain/decide.ts";
import type { Context } from "../domain/unit-of-work.ts";
import { addPrefetchQueries } from "../domain/prefetch.ts";
import { rowLockKey, nameOf, TABLE_OF, type Index, type RowQuery } from "../domain/row-queries.ts";
import { Changes } from "../store/booking/changes.ts";
import type { BookingTransaction, Store } from "../store/store.ts";

export interface Committed {
  changes: Changes;
  /** The queues that have new work. */
  queues: Set<string>;
}

type Answer = { result: unknown } | { error: unknown };
/** `answers` has one entry for each input. */
type Booked = Committed & { answers: Answer[] };

export async function bookBatch(store: Store, inputs: Input[], context: () => Context): Promise<Booked> {
  // Kept across retries. If a lock found midway is held elsewhere, we roll back, and the retry waits for it up front.
  const locks = store.concurrent ? new Set<string>() : null;
  for (;;) {
    const booked = await store.book((transaction) => tryBatch(new Loader(transaction, locks), inputs, context));
    if (booked) return booked;
  }
}

/** Null if another transaction holds a lock that was found midway. */
async function tryBatch(loader: Loader, inputs: Input[], newContext: () => Context): Promise<Booked | null> {
  const prefetch: RowQuery[] = [];
  const { accounts } = newContext();
  for (const input of inputs) addPrefetchQueries(prefetch, input, accounts);
  if (!(await loader.load(prefetch))) return null;

  const context = newContext();
  const changes = new Changes(loader.workingSet, context.now);
  const answers = new Array<Answer>(inputs.length);
  let undecided = [...inputs.entries()];
  // `decide` names any rows that it needs and that are not loaded. Load them, and decide that input again.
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
      answers[position] = decision.refusal ? { error: decision.refusal } : { result: decision.result };
      return false;
    });
    if (!(await loader.load(missing))) return null;
  }

  const queues = new Set(await loader.transaction.commit(changes));
  for (const task of changes.tasks.values()) queues.add(task.queue);
  return { answers, changes, queues };
}

/** Fills the working set. A row enters it only if the row's lock was held before the row was read. */
class Loader {
  readonly workingSet = new WorkingSet();
  readonly transaction: BookingTransaction;
  private readonly locks: Set<string> | null;
  private toLock: string[];

  constructor(transaction: BookingTransaction, locks: Set<string> | null) {
    this.transaction = transaction;
    this.locks = locks;
    this.toLock = [...(locks ?? [])];
  }

  /** False if another transaction holds one of the locks. */
  async load(queries: RowQuery[]): Promise<boolean> {
    const distinct = new Map<Index, Map<string, RowQuery>>();
    for (const query of queries) {
      ensure(distinct, query.index, () => new Map<string, RowQuery>()).set(nameOf(query), query);
      this.addLock(query.lockKey);
    }

    const unanswered = new Map(Array.from(distinct, ([index, byName]) => [index, [...byName.values()]]));
    while (unanswered.size > 0) {
      const loaded = await this.transaction.load(this.toLock.splice(0), unanswered);
      if (!loaded) return false;
      for (const [position, [index, answered]] of [...unanswered].entries()) {
        const rows = loaded[position] ?? [];
        if (this.locks) for (const row of rows) this.addLock(rowLockKey(TABLE_OF[index], row));
        // A row read before its own lock was held may be stale. The next pass takes the lock and reads it again.
        if (this.toLock.length > 0 && rows.some((row) => this.toLock.includes(rowLockKey(TABLE_OF[index], row))))
          continue;
        this.workingSet.load(index, answered, rows);
        unanswered.delete(index);
      }
    }
    return true;
  }

  private addLock(lock: string): void {
    if (!this.locks || this.locks.has(lock)) return;
    this.locks.add(lock);
    this.toLock.push(lock);
  }
}
