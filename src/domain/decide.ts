// The one door for money: (locked books, input, context) to writes. It knows no provider, SQL or HTTP.
import type { Locked } from "./books.ts";
import { Draft, Missing, type Context, type Write } from "./draft.ts";
import type { Need } from "./needs.ts";
import type { Actor, Attempt, Case, Key, Notice, Order, Outcome, Payment, Refund } from "./records.ts";
import type { Report } from "./report.ts";
import { createAttempt, endStart, stopAsking, type NewAttempt, type StartResult } from "./rules/attempts.ts";
import {
  closeCase,
  isFirstTime,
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
import { decideKnownRow, decideRow, rehearseRow, type Rehearsal, type Row } from "./rules/rows.ts";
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
  rehearseRow: [Row, Rehearsal];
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

const RULES: { [T in InputType]: (draft: Draft, input: Input<T>) => Result<T> } = {
  notice: (draft, { arrival, contents }) => decideNotice(draft, arrival, contents),
  noticeAgain: (draft, { notice, contents }) => decideNoticeAgain(draft, notice, contents),
  upgradeHold: (draft, { token }) => decideUpgradeHold(draft, token),
  row: (draft, row) => decideRow(draft, row).outcome,
  knownRow: decideKnownRow,
  rehearseRow,
  hintChecked: (draft, { account, hint, giveUp, listedSince }) => {
    const subject = subjectOf(draft, "hint", account, hint);
    const confirmed = confirmHint(draft, account, listedSince ? { ...hint, likeRefunds: 0 } : hint, subject);
    if (!confirmed && giveUp !== undefined) holdHint(draft, account, hint, giveUp);
    return { confirmed, attempt: findAttempt(draft, account, hint) };
  },
  createOrder: (draft, { terms }) => orders.createOrder(draft, terms),
  amendOrder: (draft, { reference, amendment, actor }) => orders.amendOrder(draft, reference, amendment, actor),
  cancelOrder: (draft, { reference, actor }) => orders.cancelOrder(draft, reference, actor),
  expireOrder: (draft, { reference }) => expireOrder(draft, reference),
  createAttempt: (draft, { terms }) => createAttempt(draft, terms),
  endStart: (draft, { id, result }) => endStart(draft, id, result),
  stopAsking: (draft, { id }) => stopAsking(draft, id),
  book: (draft, { booking, actor }) => bookByHand(draft, booking, actor),
  void: (draft, { id, actor }) => voidPayment(draft, id, actor),
  pair: (draft, { pushId, receiptId }) => pair(draft, pushId, receiptId),
  review: reviewPayment,
  assign: (draft, { id, reference, actor }) => operator.assign(draft, id, reference, actor),
  unassign: (draft, { id, actor }) => operator.unassign(draft, id, actor),
  recordRefund: (draft, { id, terms, actor }) => operator.recordRefund(draft, id, terms, actor),
  undoRefund: (draft, { id, refundId, actor }) => operator.postBackRefund(draft, id, refundId, actor),
  resolveCase: (draft, { id, actor }) => resolveCase(draft, id, actor),
  openCase: (draft, { terms, until, untilReceipt }) => {
    if (untilReceipt) return openCaseUntilReceipt(draft, terms, untilReceipt);
    return until ? openCaseUntil(draft, terms, until) : openCase(draft, terms);
  },
  closeCase: (draft, { subject, note }) => closeCase(draft, subject, note),
  recordAct: (draft, { id, actor, action, target }) => {
    if (isFirstTime(draft, "", [id])) draft.record(actor, action, target);
  },
  reconciled: (draft, { facts, data }) => {
    if (isFirstTime(draft, data.reconciliation.account, facts))
      draft.raise("reconciliation.completed", facts, data, null);
  },
};

export type Decision<T extends InputType> = { writes: Write[]; result: Result<T> } | { missing: Need };

/** Gives the writes, or the next thing that must be locked and loaded first. Throws if it refuses the input. */
export function decide<T extends InputType>(locked: Locked, input: Input<T>, context: Context): Decision<T> {
  const draft = new Draft(locked, context);
  try {
    return { result: RULES[input.type](draft, input), writes: draft.writes };
  } catch (error) {
    if (error instanceof Missing) return { missing: error.need };
    throw error;
  }
}
