// Knows what money really moved, and holds the books to it. It uses none of the engine's code.
import type { Case, Payment } from "../../src/domain/records.ts";
import type { Changes } from "../../src/store/changes.ts";

export interface Truth {
  account: string;
  /** Every spelling of its id. */
  ids: string[];
  /** The request that it answered, if no other payment can. */
  request: string | null;
  minor: bigint;
  refunded: bigint;
  /** The order that the customer meant. Undefined if the judge was not told. */
  meantFor: string | null | undefined;
  /** Nothing excuses its being off that order, but a person's act or a doubt about whose it is. */
  mustMatch: boolean;
}

export type Booked = Pick<
  Payment,
  | "id"
  | "account"
  | "transactionId"
  | "providerRef"
  | "amountMinor"
  | "refundedMinor"
  | "orderReference"
  | "pinned"
  | "state"
>;
export type OpenCase = Pick<Case, "kind" | "account" | "transactionId" | "paymentId" | "facts">;

export const FAULT_KINDS = ["lost", "doubled", "forged", "misplaced", "events", "books"] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

export class Judge {
  /** By what each is about, so that one fault counts once. */
  readonly faults = new Map<string, { kind: FaultKind; detail: string }>();
  readonly truths: Truth[] = [];
  readonly #byName = new Map<string, Truth>();
  readonly #rows = new Map<string, Booked>();
  readonly #rowOf = new Map<Truth, string>();
  readonly #truthOf = new Map<string, Truth>();
  /** For each account: what really came in, less what was posted as having come in. */
  readonly #unposted = new Map<string, bigint>();

  accuse(kind: FaultKind, subject: string, facts: unknown): void {
    const detail = JSON.stringify(facts, (_key, value) => (typeof value === "bigint" ? String(value) : value));
    const name = `${kind} ${subject}`;
    if (!this.faults.has(name)) this.faults.set(name, { kind, detail: `${name}: ${detail}` });
  }

  paid(truth: Truth): Truth {
    this.truths.push(truth);
    for (const id of truth.ids) this.#byName.set(`${truth.account} id ${id}`, truth);
    const request = `${truth.account} request ${truth.request}`;
    if (truth.request !== null && !this.#byName.has(request)) this.#byName.set(request, truth);
    this.#unposted.set(truth.account, (this.#unposted.get(truth.account) ?? 0n) + truth.minor);
    return truth;
  }

  /** A prompt that was paid while it was being started is found to be this order's. */
  askedFor(order: string, account: string, request: string): void {
    const truth = this.#byName.get(`${account} request ${request}`);
    if (truth) truth.meantFor ??= order;
  }

  /** The books must not be over after any commit. */
  committed({ inserted, updated, appended }: Changes): void {
    const rows = [inserted, updated].flatMap((tables) => [...(tables.get("payments")?.values() ?? [])]) as Booked[];
    // A commit is one instant, so each row is judged beside the others' last forms.
    for (const row of rows) this.#rows.set(row.id, row);
    for (const row of rows) this.#book(row);
    for (const { kind, debit, amountMinor } of appended.postings) {
      if (kind !== "payment") continue;
      const account = debit.replace("provider:", "");
      const left = (this.#unposted.get(account) ?? 0n) - amountMinor;
      this.#unposted.set(account, left);
      if (left < 0n) this.accuse("doubled", account, "More is posted than came in.");
    }
  }

  /** Forgets the commits that it saw, and starts from the stored rows. */
  reread(rows: Booked[]): void {
    for (const map of [this.#rows, this.#rowOf, this.#truthOf, this.#unposted]) map.clear();
    const add = (account: string, minor: bigint) =>
      this.#unposted.set(account, (this.#unposted.get(account) ?? 0n) + minor);
    for (const { account, minor } of this.truths) add(account, minor);
    for (const row of rows) {
      add(row.account, -row.amountMinor);
      this.#book(row);
    }
  }

  /** At the end, all money is booked or an open case names it. Gives how many payments only a case explains. */
  conclude(rows: Booked[], cases: OpenCase[]): number {
    this.reread(rows);
    const named = new Set(
      cases
        .filter(({ kind }) => kind !== "unmatched" && kind !== "excess")
        .flatMap(({ account, transactionId, facts }) =>
          [transactionId, facts?.providerRef, facts?.originalTransactionId].map((id) => id && `${account} ${id}`),
        ),
    );
    const unmatched = new Map(
      cases.filter(({ kind }) => kind === "unmatched").map((each) => [each.paymentId, each.facts?.reason]),
    );
    let explained = 0;
    for (const truth of this.truths) {
      const row = this.#rows.get(this.#rowOf.get(truth) ?? "");
      const refunded = row && this.#candidates(row).some((each) => each.refunded === row.refundedMinor);
      if (row?.amountMinor !== truth.minor || !refunded) {
        if ([...truth.ids, truth.request].some((id) => named.has(`${truth.account} ${id}`))) explained++;
        else this.accuse("lost", `${truth.account} ${truth.ids[0]}`, { truth, row });
      }
      if (!row || row.orderReference !== null || row.refundedMinor === row.amountMinor) continue;
      const excused = !truth.mustMatch || row.pinned || unmatched.get(row.id) === "rivals_guess";
      if (!unmatched.has(row.id) || !excused) this.accuse("misplaced", row.id, { truth, row });
    }
    this.#checkOrders(rows);
    return explained;
  }

  rowFor(truth: Truth): Booked | undefined {
    return this.#rows.get(this.#rowOf.get(truth) ?? "");
  }

  /** Whatever was guessed about receipts, no order has more than its customers paid, unless a person put it there. */
  #checkOrders(rows: Booked[]): void {
    const room = new Map<string | null | undefined, bigint>();
    const add = (order: string | null | undefined, minor: bigint) => room.set(order, (room.get(order) ?? 0n) + minor);
    for (const truth of this.truths)
      add(truth.meantFor === undefined ? this.rowFor(truth)?.orderReference : truth.meantFor, truth.minor);
    for (const row of rows) if (row.orderReference !== null && !row.pinned) add(row.orderReference, -row.amountMinor);
    for (const [order, minor] of room) if (minor < 0n) this.accuse("misplaced", `${order}`, { over: -minor });
  }

  #book(row: Booked): void {
    this.#rows.set(row.id, row);
    const candidates = this.#candidates(row);
    if (!candidates.some(({ minor }) => row.amountMinor <= minor)) return this.accuse("forged", row.id, row);
    if (!this.#truthOf.has(row.id) && !this.#pair(row, new Set())) {
      this.accuse("doubled", row.id, { row, others: candidates.map((truth) => this.rowFor(truth)) });
    }
    if (!candidates.some(({ refunded }) => row.refundedMinor <= refunded))
      this.accuse("doubled", `refund of ${row.id}`, { row, candidates });
    const meant = ({ meantFor }: Truth) => meantFor === undefined || meantFor === row.orderReference;
    if (row.orderReference !== null && !row.pinned && !candidates.some(meant))
      this.accuse("misplaced", row.id, { row, candidates });
  }

  /** A row that joins one payment's request to a like payment's receipt can stand for either, but not for both. */
  #candidates({ account, transactionId, providerRef }: Booked): Truth[] {
    const byId = this.#byName.get(`${account} id ${transactionId}`);
    if (transactionId !== null && !byId) return [];
    const byRequest = this.#byName.get(`${account} request ${providerRef}`);
    return [...new Set([byId, byRequest])].filter((truth) => truth !== undefined);
  }

  /** Finds the row a real payment of its own, moving other rows to theirs if it must. */
  #pair(row: Booked, tried: Set<Truth>): boolean {
    for (const truth of this.#candidates(row)) {
      if (tried.has(truth)) continue;
      tried.add(truth);
      const rival = this.rowFor(truth);
      if (rival && !this.#pair(rival, tried)) continue;
      this.#rowOf.set(truth, row.id);
      this.#truthOf.set(row.id, truth);
      return true;
    }
    return false;
  }
}
