// Every change to money is decided here: a pure function from locked rows and one input to a list of writes.
import { digest } from "./digest.ts";
import { PaidOnceError } from "./errors.ts";
import { brokenInvariant } from "./invariants.ts";
import type { LockedRows } from "./working-set.ts";
import { UnitOfWork, NotLoaded, type Context, type Write } from "./unit-of-work.ts";
import type { RowQuery } from "./row-queries.ts";
import type { Actor, Attempt, Case, Key, Notice, Order, Outcome, Payment, Refund } from "./records.ts";
import type { Report } from "./report.ts";
import { createAttempt, endStart, stopAsking, type NewAttempt, type StartResult } from "./rules/attempts.ts";
import { closeCase, openCase, resolveCase, type CaseTerms } from "./rules/cases.ts";
import { markOnce, openCaseUntil, openCaseUntilReceipt } from "./rules/holds.ts";
import { bookByHand, voidPayment, type HandBooking } from "./rules/entries.ts";
import { expireOrder } from "./rules/expiry.ts";
import { confirmHint, holdHint } from "./rules/hints.ts";
import { findAttempt } from "./rules/matching.ts";
import { decideNotice, decideNoticeAgain, type Arrival, type Contents } from "./rules/notices.ts";
import * as operator from "./rules/operator.ts";
import { reviewOrderCases } from "./rules/order-cases.ts";
import * as orders from "./rules/orders.ts";
import { pair } from "./rules/pairs.ts";
import { reviewPayment, type Review } from "./rules/reviews.ts";
import { decideKnownRow, decideRow, dryRunRow, type DryRun, type Row } from "./rules/rows.ts";
import { decideUpgradeHold } from "./rules/upgrade.ts";
import { subjectOf } from "./subjects.ts";
import { clip } from "./text.ts";
import type { EventData } from "./views.ts";

/** Each kind of input, and what deciding it gives. */
interface Inputs {
  notice: [{ arrival: Arrival; contents: Contents }, Outcome];
  noticeAgain: [{ notice: Notice; contents: Contents }, Outcome];
  upgradeHold: [{ token: string }, void];
  /** One row of a listing or a statement. */
  row: [Row, Outcome];
  /** A row that may only complete what is booked already. False if it would do more. */
  knownRow: [Row, boolean];
  dryRunRow: [Row, DryRun];
  /**
   * Checks whether the provider has confirmed a hint. If not, and `giveUp` gives a reason, the hint is held for a
   * person. `listedSince`: a later sweep found no second refund of this amount, so the hint is a repeat.
   */
  hintChecked: [
    { account: string; hint: Report; giveUp?: string; listedSince?: boolean },
    { confirmed: boolean; attempt: Attempt | undefined },
  ];
  createOrder: [{ terms: orders.OrderTerms }, { order: Order; created: boolean }];
  amendOrder: [{ reference: string; amendment: orders.Amendment; actor: Actor }, Order];
  cancelOrder: [{ reference: string; actor: Actor }, Order];
  expireOrder: [{ reference: string }, Order];
  createAttempt: [{ terms: NewAttempt }, { attempt: Attempt; created: boolean }];
  /** The provider call that starts an attempt has ended. */
  endStart: [{ id: string; result: StartResult }, Attempt];
  stopAsking: [{ id: string }, Attempt];
  bookByHand: [{ booking: HandBooking; actor: Actor }, { payment: Payment; created: boolean }];
  void: [{ id: string; actor: Actor }, Payment];
  pair: [{ pushId: string; receiptId: string }, void];
  review: [Review, void];
  assign: [{ id: string; reference: string; actor: Actor }, Payment];
  unassign: [{ id: string; actor: Actor }, Payment];
  recordRefund: [{ id: string; terms: operator.HandRefund; actor: Actor }, { refund: Refund; created: boolean }];
  undoRefund: [{ id: string; refundId: string; actor: Actor }, Refund];
  resolveCase: [{ id: string; actor: Actor }, Case];
  /**
   * With `until`, the case closes by itself when one of those keys is booked, and is not opened if one is.
   * `untilReceipt` does the same for a provisional payment that is waiting for its receipt.
   */
  openCase: [{ terms: CaseTerms; until?: { account: string; keys: Key[] }; untilReceipt?: string }, void];
  closeCase: [{ subject: string; note: string }, void];
  /** `id` is unique to the act, so a commit that is tried again does not record it twice. */
  recordAct: [{ id: string; actor: Actor; action: string; target: string }, void];
  reconciled: [{ facts: string[]; data: EventData["reconciliation.completed"] }, void];
}

export type InputType = keyof Inputs;
export type Input<T extends InputType = InputType> = { [K in T]: { type: K } & Inputs[K][0] }[T];
export type Result<T extends InputType> = Inputs[T][1];

const RULES: { [T in InputType]: (work: UnitOfWork, input: Input<T>) => Result<T> } = {
  notice: (work, { arrival, contents }) => decideNotice(work, arrival, contents),
  noticeAgain: (work, { notice, contents }) => decideNoticeAgain(work, notice, contents),
  upgradeHold: (work, { token }) => decideUpgradeHold(work, token),
  row: (work, row) => decideRow(work, row).outcome,
  knownRow: decideKnownRow,
  dryRunRow,
  hintChecked: (work, { account, hint, giveUp, listedSince }) => {
    const subject = subjectOf(work, "hint", account, hint);
    const confirmed = confirmHint(work, account, listedSince ? { ...hint, likeRefunds: 0 } : hint, subject);
    if (!confirmed && giveUp !== undefined) holdHint(work, account, hint, giveUp);
    return { confirmed, attempt: findAttempt(work, account, hint) };
  },
  createOrder: (work, { terms }) => orders.createOrder(work, terms),
  amendOrder: (work, { reference, amendment, actor }) => orders.amendOrder(work, reference, amendment, actor),
  cancelOrder: (work, { reference, actor }) => orders.cancelOrder(work, reference, actor),
  expireOrder: (work, { reference }) => expireOrder(work, reference),
  createAttempt: (work, { terms }) => createAttempt(work, terms),
  endStart: (work, { id, result }) => endStart(work, id, result),
  stopAsking: (work, { id }) => stopAsking(work, id),
  bookByHand: (work, { booking, actor }) => bookByHand(work, booking, actor),
  void: (work, { id, actor }) => voidPayment(work, id, actor),
  pair: (work, { pushId, receiptId }) => pair(work, pushId, receiptId),
  review: reviewPayment,
  assign: (work, { id, reference, actor }) => operator.assign(work, id, reference, actor),
  unassign: (work, { id, actor }) => operator.unassign(work, id, actor),
  recordRefund: (work, { id, terms, actor }) => operator.recordRefund(work, id, terms, actor),
  undoRefund: (work, { id, refundId, actor }) => operator.undoRefundByHand(work, id, refundId, actor),
  resolveCase: (work, { id, actor }) => resolveCase(work, id, actor),
  openCase: (work, { terms, until, untilReceipt }) => {
    if (untilReceipt) openCaseUntilReceipt(work, terms, untilReceipt);
    else if (until) openCaseUntil(work, terms, until.account, until.keys);
    else openCase(work, terms);
  },
  closeCase: (work, { subject, note }) => closeCase(work, subject, note),
  recordAct: (work, { id, actor, action, target }) => {
    if (markOnce(work, "", [id])) work.record(actor, action, target);
  },
  reconciled: (work, { facts, data }) => {
    if (markOnce(work, data.reconciliation.account, facts)) work.raise("reconciliation.completed", facts, data, null);
  },
};

/** With `refusal`, the writes only record that the input was refused. They are committed, and the caller gets the error. */
export type Decision<T extends InputType> =
  | { writes: Write[]; result: Result<T>; refusal?: undefined }
  | { writes: Write[]; result?: undefined; refusal: PaidOnceError }
  | { missing: RowQuery };

/** Gives the writes, or the next query that must be locked and loaded first. Throws if a rule refuses the input. */
export function decide<T extends InputType>(locked: LockedRows, input: Input<T>, context: Context): Decision<T> {
  const work = new UnitOfWork(locked, context);
  try {
    const result = RULES[input.type](work, input);
    if (work.writes.length === 0) return { result, writes: [] };
    reviewOrderCases(work);
    const broken = brokenInvariant(work);
    if (broken) return refuse(new UnitOfWork(locked, context), input, broken) as Decision<T>;
    return { result, writes: work.writes };
  } catch (error) {
    if (error instanceof NotLoaded) return { missing: error.query };
    throw error;
  }
}

/** What a job gets for a refused input. An error would stop it from going on to its other inputs. */
const WHEN_REFUSED: Partial<Record<InputType, unknown>> = {
  row: "unreadable",
  knownRow: false,
  expireOrder: null,
  pair: null,
};

interface Refused {
  writes: Write[];
  result?: unknown;
  refusal?: PaidOnceError;
}

function refuse(work: UnitOfWork, input: { type: InputType; arrival?: Arrival }, broken: string): Refused {
  const { writes } = work;
  const detail = `Nothing was booked, because ${broken}. Run \`paidonce verify\`, and report this as a fault.`;
  if (input.arrival) return { writes, result: decideNotice(work, input.arrival, { refused: detail }) };
  const given = JSON.stringify(input, (_key, value: unknown) => (typeof value === "bigint" ? String(value) : value));
  const facts = { input: clip(given, 2000) };
  openCase(work, { subject: `refused/${digest(given)}`, kind: "unexplained", detail, facts });
  if (input.type in WHEN_REFUSED) return { writes, result: WHEN_REFUSED[input.type] };
  return { writes, refusal: new PaidOnceError("internal", { detail }) };
}
