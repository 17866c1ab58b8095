import { digest } from "../digest.ts";
import type { Draft } from "../draft.ts";
import { PaidOnceError } from "../errors.ts";
import type { Money } from "../money.ts";
import { need, token } from "../needs.ts";
import type { Actor, Case, CaseKind, Hold, JsonObject, Key, Outcome, Payment } from "../records.ts";
import { subjectIn } from "../subjects.ts";
import { clip, MAX_ID_LENGTH } from "../text.ts";
import { caseView } from "../views.ts";

const MAX_DETAIL_LENGTH = 2000;

export interface CaseTerms {
  subject: string;
  kind: CaseKind;
  detail: string;
  account?: string | null;
  transactionId?: string | null;
  paymentId?: string | null;
  orderReference?: string | null;
  money?: Money | null;
  facts?: JsonObject;
  /** The trouble is new, so open the case again if it was resolved. Otherwise a repeat leaves it resolved. */
  reopen?: boolean;
}

export function openCase(draft: Draft, terms: CaseTerms): Case {
  const before = draft.one(need.caseBySubject(terms.subject));
  if (before && !terms.reopen) return before;

  const alreadyOpen = before?.state === "open";
  const opened: Case = {
    id: before?.id ?? draft.newId("case"),
    subject: terms.subject,
    kind: terms.kind,
    state: "open",
    occurrence: (before?.occurrence ?? 0) + (alreadyOpen ? 0 : 1),
    account: terms.account ?? null,
    transactionId: terms.transactionId ? clip(terms.transactionId, MAX_ID_LENGTH) : null,
    paymentId: terms.paymentId ?? null,
    orderReference: terms.orderReference ?? null,
    amountMinor: terms.money?.minor ?? null,
    currency: terms.money?.currency ?? null,
    detail: clip(terms.detail, MAX_DETAIL_LENGTH),
    facts: terms.facts ?? null,
    openedAt: alreadyOpen ? before.openedAt : draft.now,
    resolvedAt: null,
    resolvedBy: null,
    note: null,
  };
  if (alreadyOpen && before.detail === opened.detail) return before;
  if (!alreadyOpen) draft.raise("case.opened", [opened.subject, opened.occurrence], { case: caseView(opened) }, null);
  return draft.put("cases", opened);
}

export function openPaymentCase(draft: Draft, payment: Payment, kind: CaseKind, detail: string): void {
  const { id: paymentId, account, identity, transactionId, orderReference, amountMinor: minor, currency } = payment;
  const about = { account, transactionId, paymentId, orderReference, money: { minor, currency } };
  openCase(draft, { ...about, subject: subjectIn(draft, kind, account, identity), kind, detail, reopen: true });
}

/** The keys are looked at under their locks, since the caller's own look may be out of date. */
export function openCaseUntil(
  draft: Draft,
  terms: CaseTerms,
  { account, keys }: { account: string; keys: Key[] },
): Case | undefined {
  if (keys.some((key) => isBooked(draft, account, key))) return undefined;
  const tokens = keys.map((key) => token.key(account, key));
  hold(draft, { subject: terms.subject, account, tokens, content: { type: "case" } });
  return openCase(draft, terms);
}

/** An entry that was voided or undone still has its key, but books nothing. */
function isBooked(draft: Draft, account: string, key: Key): boolean {
  if (key.startsWith("refund:")) return draft.one(need.refundByKey(account, key)) !== undefined;
  if (key.startsWith("entry:refund/")) return draft.one(need.refundByKey(account, key))?.undoneAt === null;
  const payment = draft.one(need.paymentByKey(account, key));
  return payment !== undefined && payment.state !== "voided";
}

export function openCaseUntilReceipt(draft: Draft, terms: CaseTerms, paymentId: string): Case | undefined {
  const payment = draft.one(need.paymentById(paymentId));
  if (!payment?.provisional || payment.pairedWith || ["voided", "merged"].includes(payment.state)) return undefined;
  const tokens = [token.id(paymentId)];
  hold(draft, { subject: terms.subject, account: payment.account, tokens, content: { type: "case" } });
  return openCase(draft, terms);
}

export function closeCasesAwaitingReceipt(draft: Draft, paymentId: string): void {
  if (draft.isNew({ id: paymentId })) return;
  for (const held of draft.all(need.holdsByToken(token.id(paymentId)))) {
    closeCase(draft, held.subject, "The payment no longer waits for a receipt.");
    release(draft, held);
  }
}

/** Closes the case, if it is open, because later evidence explains it. */
export function closeCase(draft: Draft, subject: string, note: string, outcome: Outcome | null = null): void {
  const found = draft.one(need.caseBySubject(subject));
  if (found?.state === "open") end(draft, found, null, note, outcome);
}

export function resolveCase(draft: Draft, id: string, actor: Actor): Case {
  const found = draft.one(need.caseById(id));
  if (!found) throw new PaidOnceError("case_not_found", { detail: "No case has this id." });
  if (found.state === "resolved") return found;
  draft.record(actor, "case.resolve", id);
  return end(draft, found, actor.name, actor.note, null);
}

function end(draft: Draft, found: Case, by: string | null, note: string | null, outcome: Outcome | null): Case {
  draft.writes.push({ type: "release_notices", subject: found.subject, outcome });
  return draft.put("cases", { ...found, state: "resolved", resolvedAt: draft.now, resolvedBy: by, note });
}

/** Keeps something until one of the facts that `tokens` name arrives. It outlives its case: the money is still real. */
export function hold(draft: Draft, held: Omit<Hold, "id" | "token">): void {
  for (const token of held.tokens) {
    const id = `hold_${digest(token, held.subject)}`;
    if (!draft.all(need.holdsByToken(token)).some((other) => other.id === id))
      draft.put("holds", { ...held, id, token });
  }
}

/** For an event or act that no other row remembers. A hold that nothing wakes marks it, so that it is written once. */
export function isFirstTime(draft: Draft, account: string, facts: string[]): boolean {
  const subject = `raised/${digest(...facts)}`;
  if (draft.one(need.holdsByToken(subject))) return false;
  hold(draft, { subject, account, tokens: [subject], content: { type: "case" } });
  return true;
}

export function release(draft: Draft, held: Hold): void {
  // Each is read first, which takes its lock.
  for (const token of held.tokens) {
    for (const { id, subject } of draft.all(need.holdsByToken(token))) if (subject === held.subject) draft.dropHold(id);
  }
}
