// One transaction for many inputs: lock, load, decide, write, commit.
import { Books, ensure } from "../domain/books.ts";
import { decide, type Input } from "../domain/decide.ts";
import type { Context } from "../domain/draft.ts";
import { addLikelyNeeds } from "../domain/likely-needs.ts";
import { homeOf, nameOf, TABLE_OF, type Index, type Need } from "../domain/needs.ts";
import { Changes } from "../store/changes.ts";
import type { Settling, Store } from "../store/store.ts";

export type Answer = { result: unknown } | { error: unknown };

export interface Committed {
  changes: Changes;
  /** The queues that have new work. */
  queues: Set<string>;
}

export async function settleBatch(
  store: Store,
  inputs: Input[],
  context: () => Context,
): Promise<Committed & { answers: Answer[] }> {
  // Kept across tries. If a lock that is only discovered midway is taken, the next try waits for it from the start.
  const locks = store.concurrent ? new Set<string>() : null;
  for (;;) {
    const settled = await store.settle((settling) => settleOnce(new Loader(settling, locks), inputs, context));
    if (settled) return settled;
  }
}

async function settleOnce(
  loader: Loader,
  inputs: Input[],
  newContext: () => Context,
): Promise<(Committed & { answers: Answer[] }) | null> {
  const likely: Need[] = [];
  const { accounts } = newContext();
  for (const input of inputs) addLikelyNeeds(likely, input, accounts);
  if (!(await loader.load(likely))) return null;

  const context = newContext();
  const changes = new Changes(loader.books, context.now);
  const answers = new Array<Answer>(inputs.length);
  let undecided = [...inputs.entries()];
  while (undecided.length > 0) {
    const missing: Need[] = [];
    undecided = undecided.filter(([position, input]) => {
      let decision;
      try {
        decision = decide(loader.books, input, context);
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

  const queues = new Set(await loader.settling.commit(changes));
  for (const task of changes.tasks.values()) queues.add(task.queue);
  return { answers, changes, queues };
}

/** Fills the books, letting in no row whose lock was not held before it was read. */
class Loader {
  readonly books = new Books();
  readonly settling: Settling;
  private readonly locks: Set<string> | null;
  private untaken: string[];

  constructor(settling: Settling, locks: Set<string> | null) {
    this.settling = settling;
    this.locks = locks;
    this.untaken = [...(locks ?? [])];
  }

  /** False if another transaction holds one of the locks. */
  async load(needs: Need[]): Promise<boolean> {
    const asked = new Map<Index, Map<string, Need>>();
    for (const need of needs) {
      ensure(asked, need.index, () => new Map<string, Need>()).set(nameOf(need), need);
      this.want(need.token);
    }

    const unanswered = new Map(Array.from(asked, ([index, byName]) => [index, [...byName.values()]]));
    while (unanswered.size > 0) {
      const answers = await this.settling.load(this.untaken.splice(0), unanswered);
      if (!answers) return false;
      for (const [position, [index, answered]] of [...unanswered].entries()) {
        const rows = answers[position] ?? [];
        if (this.locks) for (const row of rows) this.want(homeOf(TABLE_OF[index], row));
        // An index that led to a row under another lock is read again once that lock is held.
        if (this.untaken.length > 0 && rows.some((row) => this.untaken.includes(homeOf(TABLE_OF[index], row))))
          continue;
        this.books.load(index, answered, rows);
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
