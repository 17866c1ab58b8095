import type { LockedRows } from "./working-set.ts";
import { digest } from "./digest.ts";
import { PaidOnceError } from "./errors.ts";
import { TABLE_OF, lockKeysOf, type Index, type RowQuery, type RowOf, type Rows, type Table } from "./row-queries.ts";
import type { Act, Actor, EventType, Notice, Outcome, Payment, Posting, StoredEvent, Task } from "./records.ts";
import type { Mode, Traits } from "./report.ts";
import type { EventData } from "./views.ts";

/** Which of an account's payments are this shop's: all, only its attempts', or also those with this reference prefix. */
export type Claims = "all" | "attempts" | { prefix: string };

export interface AccountRules extends Traits {
  name: string;
  /** The name that it was first stored under. Postings and event ids use this, so that a rename changes neither. */
  origin: string;
  claims: Claims;
  /** What becomes of money with no reference. */
  walkIns: "case" | "sales";
  /** There is a lookup or a listing by which a hint can be checked. */
  canAsk: boolean;
}

/** The time that a restore lost: the backup was made after `from`, and put back at `to`. */
export interface RestoreWindow {
  from: number;
  to: number;
  recovered: boolean;
}

/** Everything but the books that a decision depends on. */
export interface Context {
  now: number;
  mode: Mode;
  accounts: ReadonlyMap<string, AccountRules>;
  /** Oldest first. */
  restoreWindows: readonly RestoreWindow[];
  newId(prefix: string): string;
}

export type Put = { [T in Table]: { type: "put"; table: T; row: Rows[T] } }[Table];

export type Write =
  | Put
  | { type: "posting"; row: Posting }
  | { type: "event"; row: StoredEvent }
  | { type: "notice"; row: Notice }
  | { type: "act"; row: Act }
  | { type: "task"; row: Task }
  | { type: "drop_hold"; id: string }
  | { type: "release_notices"; subject: string; outcome: Outcome | null };

/**
 * Stops a decision that needs rows which are not loaded. It is thrown often, so it is no Error: a stack trace is slow.
 */
export class NotLoaded {
  readonly query: RowQuery;

  constructor(query: RowQuery) {
    this.query = query;
  }
}

/** One decision's writes. Its reads see the locked rows, with its own earlier writes applied. */
export class UnitOfWork {
  readonly writes: Write[] = [];
  /** The subjects of the holds that are being retried. */
  readonly retrying: string[] = [];
  /** For each order that was changed, the payment that last moved its money. */
  readonly lastMoved = new Map<string, Payment | undefined>();
  /** Set to hold each event of an order that this decision raises, for this reason. */
  holdEvents: string | null = null;
  readonly context: Context;
  readonly now: number;
  private readonly locked: LockedRows;
  private readonly changed = new Map<string, Put | null>();
  private readonly newIds: string[] = [];

  constructor(locked: LockedRows, context: Context) {
    this.locked = locked;
    this.context = context;
    this.now = context.now;
  }

  newId(prefix: string): string {
    const id = this.context.newId(prefix);
    this.newIds.push(id);
    return id;
  }

  account(name: string): AccountRules {
    const account = this.context.accounts.get(name);
    if (account) return account;
    throw new PaidOnceError("account_not_found", { detail: `No account is named "${name}".`, field: "account" });
  }

  all<I extends Index>(query: RowQuery<I>): readonly RowOf<I>[] {
    // No stored row refers to an id that this decision made. Loading would never end either: each rerun makes new ids.
    const stored = this.locked.find(query) ?? (this.newIds.includes(query.values[0] ?? "") ? [] : undefined);
    // eslint-disable-next-line @typescript-eslint/only-throw-error
    if (!stored) throw new NotLoaded(query);
    if (this.changed.size === 0) return stored;
    const rows = stored.filter((row) => !this.changed.has(row.id));
    for (const put of this.changed.values()) {
      if (put?.table !== TABLE_OF[query.index]) continue;
      const row = put.row as RowOf<I>;
      if (lockKeysOf(query.index, row).includes(query.lockKey)) rows.push(row);
    }
    return rows;
  }

  one<I extends Index>(query: RowQuery<I>): RowOf<I> | undefined {
    return this.all(query)[0];
  }

  /** The row with the changes that this decision has made since it was read. */
  latest<Row extends { id: string }>(row: Row): Row {
    return (this.changed.get(row.id)?.row as Row | undefined) ?? row;
  }

  /** The row with this id, if it has been read in any way. This spares a trip to the database. */
  loaded<Row extends { id: string }>(id: string): Row | undefined {
    return (this.changed.get(id)?.row ?? this.locked.get(id)) as Row | undefined;
  }

  /** Each changed row in its last form, with the form in which it was loaded. */
  changedRows(): [put: Put, before: Rows[Table] | undefined][] {
    return [...this.changed.values()].flatMap((put) => (put ? [[put, this.locked.get(put.row.id)]] : []));
  }

  /** Whether this decision made the row, even if it has `put` it since. */
  isNew({ id }: { id: string }): boolean {
    return this.newIds.includes(id);
  }

  /** Made by this decision, and not yet `put`. */
  isUnsaved(row: { id: string }): boolean {
    return this.isNew(row) && !this.changed.has(row.id);
  }

  put<T extends Table>(table: T, row: Rows[T]): Rows[T] {
    const put = { type: "put", table, row } as Put;
    this.changed.set(row.id, put);
    this.writes.push(put);
    return row;
  }

  dropHold(id: string): void {
    this.changed.set(id, null);
    this.writes.push({ type: "drop_hold", id });
  }

  /** A negative amount swaps the debit and the credit, and zero posts nothing. */
  post(posting: Omit<Posting, "postedAt">): void {
    const { kind, debit, credit, amountMinor, currency, paymentId, orderId } = posting;
    if (amountMinor === 0n || debit === credit) return;
    if (amountMinor < 0n) return this.post({ ...posting, debit: credit, credit: debit, amountMinor: -amountMinor });
    const row = { kind, debit, credit, amountMinor, currency, paymentId, orderId, postedAt: this.now };
    this.writes.push({ type: "posting", row });
  }

  /**
   * The event's id is a hash of `facts`, so it is the same after a restore. `held` makes its delivery wait for a
   * person.
   */
  raise<T extends EventType>(
    type: T,
    facts: (string | number)[],
    data: EventData[T],
    orderId: string | null,
    held: string | null = null,
  ): void {
    const id = `evt_${digest(this.context.mode, type, ...facts)}`;
    this.writes.push({
      type: "event",
      row: { id, type, orderId, data: JSON.stringify(data), held, createdAt: this.now },
    });
  }

  schedule(task: Task): void {
    this.writes.push({ type: "task", row: task });
  }

  record(actor: Actor, action: string, target: string, orderId: string | null = null): void {
    const row = { actor: actor.name, action, target, orderId, note: actor.note, actedAt: this.now };
    this.writes.push({ type: "act", row });
  }
}
