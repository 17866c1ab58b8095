// The one door for money: (locked books, input, context) to writes. It knows no provider, SQL or HTTP.
import type { LockedRows } from "./working-set.ts";
import { UnitOfWork, NotLoaded, type Context, type Write } from "./unit-of-work.ts";
import type { RowQuery } from "./row-queries.ts";
import type { Actor, Attempt, Case, Key, Notice, Order, Outcome, Payment, Refund } from "./records.ts";
import type { Report } from "./report.ts";
import { createAttempt, endStart, stopAsking, type NewAttempt, type StartResult } from "./rules/attempts.ts";
import {
  closeCase,
  markOnce,
  openCase,
  openCaseUntil,
  openCaseUntilReceipt,
  resolveCase,
  type CaseTerms,
} from "./rules/cases.ts";
import { bookByHand, voidPayment, type HandBooking } from "./rules/entries.ts";
import { expireOrder } from "./rules/expiry.ts";
import { confirmHint, holdHint } from "./rules/hints.ts";
import { findAttempt } from "./rules/matching.ts";
import { decideNotice, decideNoticeAgain, type Arrival, type Contents } from "./rules/notices.ts";
import * as operator from "./rules/operator.ts";
import * as orders from "./rules/orders.ts";
import { pair } from "./rules/pairs.ts";
import { reviewPayment, type Review } from "./rules/reviews.ts";
import { decideKnownRow, decideRow, dryRunRow, type DryRun, type Row } from "./rules/rows.ts";
import { decideUpgradeHold } from "./rules/upgrade.ts";
import { subjectOf } from "./subjects.ts";
import type { EventData } from "./views.ts";

/** Each kind of input, and what deciding it gives. */
interface Inputs {
  notice: [{ arrival: Arrival; contents: Contents }, Outcome];
  noticeAgain: [{ notice: Notice; contents: Contents }, Outcome];
  upgradeHold: [{ token: string }, void];
  /** One row of a listing or a statement. */
  row: [Row, Outcome];
  knownRow: [Row, boolean];
  dryRunRow: [Row, DryRun];
  /**
   * Has the provider confirmed this hint? If not, and `giveUp` says why, it is held for a person. `listedSince`
   * says that the listing has been read well after it came, so that a like refund which is still the only one is its own.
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
  endStart: [{ id: string; result: StartResult }, Attempt];
  stopAsking: [{ id: string }, Attempt];
  book: [{ booking: HandBooking; actor: Actor }, { payment: Payment; created: boolean }];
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
  openCase: [{ terms: CaseTerms; until?: { account: string; keys: Key[] }; untilReceipt?: string }, Case | undefined];
  closeCase: [{ subject: string; note: string }, void];
  /** `id` is new for each act, and the same if its commit is tried again. */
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
  book: (work, { booking, actor }) => bookByHand(work, booking, actor),
  void: (work, { id, actor }) => voidPayment(work, id, actor),
  pair: (work, { pushId, receiptId }) => pair(work, pushId, receiptId),
  review: reviewPayment,
  assign: (work, { id, reference, actor }) => operator.assign(work, id, reference, actor),
  unassign: (work, { id, actor }) => operator.unassign(work, id, actor),
  recordRefund: (work, { id, terms, actor }) => operator.recordRefund(work, id, terms, actor),
  undoRefund: (work, { id, refundId, actor }) => operator.postBackRefund(work, id, refundId, actor),
  resolveCase: (work, { id, actor }) => resolveCase(work, id, actor),
  openCase: (work, { terms, until, untilReceipt }) => {
    if (untilReceipt) return openCaseUntilReceipt(work, terms, untilReceipt);
    return until ? openCaseUntil(work, terms, until) : openCase(work, terms);
  },
  closeCase: (work, { subject, note }) => closeCase(work, subject, note),
  recordAct: (work, { id, actor, action, target }) => {
    if (markOnce(work, "", [id])) work.record(actor, action, target);
  },
  reconciled: (work, { facts, data }) => {
    if (markOnce(work, data.reconciliation.account, facts)) work.raise("reconciliation.completed", facts, data, null);
  },
};

export type Decision<T extends InputType> = { writes: Write[]; result: Result<T> } | { missing: RowQuery };

/** Gives the writes, or the next thing that must be locked and loaded first. Throws if it refuses the input. */
export function decide<T extends InputType>(locked: LockedRows, input: Input<T>, context: Context): Decision<T> {
  const work = new UnitOfWork(locked, context);
  try {
    return { result: RULES[input.type](work, input), writes: work.writes };
  } catch (error) {
    if (error instanceof NotLoaded) return { missing: error.query };
    throw error;
  }
}
