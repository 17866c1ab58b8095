// A reversal names a receipt, and a guess may have given that receipt to the wrong push. Keys never move, so what the
// provider says against a guess is kept beside them, and read when a reversal comes.
import type { Draft } from "../draft.ts";
import { sameMoney } from "../money.ts";
import { need, token } from "../needs.ts";
import type { Attempt, Hold, Key, Payment } from "../records.ts";
import { subjectIn } from "../subjects.ts";
import { closeCase, hold, openCase } from "./cases.ts";
import { caseTermsFor, type Evidence } from "./finding.ts";
import { attemptOf, guessesRivalledBy, namesItsOrder } from "./halves.ts";
import { orderNamed, requireOrder } from "./order-money.ts";
import { applyToOrder, moneyOf, originOf, takeOffOrder } from "./placing.ts";

/** Remembers a report that contradicts a guess. Gives the tokens of the reversals that may have waited for it. */
export function noteTruePair(
  draft: Draft,
  { account, report }: Evidence,
  booked: Payment[],
  attempt?: Attempt,
): string[] {
  const { transactionId } = report;
  const providerRef = report.providerRef ?? attempt?.providerRef;
  if (!transactionId || !providerRef) return [];
  const contradicted = booked.some(
    (payment) =>
      payment.guessed &&
      (payment.transactionId !== transactionId ||
        (payment.providerRef !== providerRef && payment.attemptId !== attempt?.id)),
  );
  if (!contradicted || pairOf(draft, account, `transaction:${transactionId}`)) return [];
  const subject = pairToken(draft, account, `transaction:${transactionId}`);
  const tokens = [subject, pairToken(draft, account, `request:${providerRef}`)];
  hold(draft, { subject, account, tokens, content: { type: "pair", transactionId, providerRef } });
  return [token.key(account, `transaction:${transactionId}`)];
}

/** Whether a reversal of its receipt may rightly be booked against another payment. */
export function isContested(draft: Draft, { account, transactionId, guessed }: Payment): boolean {
  if (!draft.account(account).provesWithoutReceipt) return false;
  return guessed || pairOf(draft, account, `transaction:${transactionId}`) !== undefined;
}

/** The payment that a reversal takes back, where `named` has its receipt. If there is none yet, the keys to wait for. */
export function paymentReversed(
  draft: Draft,
  { account, report }: Evidence,
  named: Payment | undefined,
): { payment: Payment | undefined; awaited: Key[] } {
  const asNamed = { payment: named, awaited: [] };
  const receipt = report.originalTransactionId;
  if (!receipt || !draft.account(account).provesWithoutReceipt || (named && isPersonsWord(draft, named)))
    return asNamed;
  const booked = (key: Key): Payment | undefined => draft.one(need.paymentByKey(account, key));
  const told = pairOf(draft, account, `transaction:${receipt}`);
  const pair = told ?? (named?.guessed ? pairOf(draft, account, `request:${named.providerRef}`) : undefined);
  if (!pair) return asNamed;

  const push = booked(`request:${pair.providerRef}`);
  if (!push)
    return named && !named.guessed ? asNamed : { payment: undefined, awaited: [`request:${pair.providerRef}`] };
  if (push.pinned || (push.transactionId !== null && !push.guessed)) return asNamed;
  const own = booked(`transaction:${pair.transactionId}`);
  // Two pushes that have each other's receipts are both rightly paid, and are left so.
  if (own && !(told && own.guessed) && exchange(draft, push, own))
    return { payment: booked(`transaction:${receipt}`), awaited: [] };
  return told ? { payment: push, awaited: [] } : { payment: undefined, awaited: [`transaction:${pair.transactionId}`] };
}

/** A person has placed the payment, or recorded a refund of it that the provider's report will adopt. */
function isPersonsWord(draft: Draft, payment: Payment): boolean {
  if (payment.pinned) return true;
  return draft.all(need.refundsOfPayment(payment.id)).some(({ key, undoneAt }) => key === null && undoneAt === null);
}

/** Puts a push's own receipt on its order, and then takes the guessed one off, so that the order stays paid throughout. */
function exchange(draft: Draft, push: Payment, own: Payment): boolean {
  const untouched = !own.pinned && own.refundedMinor === 0n && push.refundedMinor === 0n;
  const free = own.guessed || own.orderId === null || own.orderId === push.orderId;
  if (!untouched || !free || !push.guessed || push.orderReference === null) return false;
  if (own.id === push.id || !sameMoney(moneyOf(own), moneyOf(push))) return false;
  if (own.orderId !== push.orderId) {
    const loose = takeOffOrder(draft, own, "wrong_guess");
    applyToOrder(draft, loose, requireOrder(draft, push.orderReference), originOf(loose));
  }
  takeOffOrder(draft, push, "wrong_guess");
  return true;
}

/** Where nothing says whose the reversed receipt was, no order that may have lost its money stays paid. */
export function doubtReversal(draft: Draft, evidence: Evidence, payment: Payment): void {
  const { account, transactionId, guessed, orderReference } = payment;
  if (!draft.account(account).provesWithoutReceipt || transactionId !== evidence.report.originalTransactionId) return;
  const unlinked = payment.attemptId === null && payment.providerRef === null && payment.orderId === null;
  if (!(guessed || unlinked) || namesItsOrder(draft, payment) || (payment.pinned && orderReference !== null)) return;
  if (pairOf(draft, account, `transaction:${transactionId}`)) return;

  const named = orderNamed(draft, payment.reference, payment.typed);
  for (const rival of guessesRivalledBy(draft, payment)) {
    if (rival.pinned || rival.refundedMinor > 0n || (typeof named !== "string" && named.id !== rival.orderId)) continue;
    takeOffOrder(draft, rival, "reversal_in_doubt");
  }
  if (!guessed || pairOf(draft, account, `request:${payment.providerRef}`)) return;
  const order = orderReference ?? attemptOf(draft, payment)?.orderReference;
  const detail = `The reversed receipt ${transactionId} was linked to order ${order} only by amount and time. If it was another customer's, assign the order's own payment to it.`;
  const terms = caseTermsFor(draft, "ambiguous", evidence, detail);
  openCase(draft, { ...terms, subject: doubtSubject(draft, payment), paymentId: payment.id, orderReference: order });
}

/** The provider has borne the guess out. */
export function endDoubt(draft: Draft, payment: Payment): void {
  if (payment.refundedMinor > 0n) closeCase(draft, doubtSubject(draft, payment), "The provider confirmed the link.");
}

function doubtSubject(draft: Draft, { account, identity }: Payment): string {
  return subjectIn(draft, "reversal_in_doubt", account, identity);
}

function pairToken(draft: Draft, account: string, key: Key): string {
  return subjectIn(draft, "pair", account, key);
}

function pairOf(draft: Draft, account: string, key: Key): Extract<Hold["content"], { type: "pair" }> | undefined {
  const content = draft.one(need.holdsByToken(pairToken(draft, account, key)))?.content;
  return content?.type === "pair" ? content : undefined;
}
