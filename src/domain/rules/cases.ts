import { digest } from "../digest.ts";
import type { UnitOfWork } from "../unit-of-work.ts";
import { PaidOnceError } from "../errors.ts";
import type { Money } from "../money.ts";
import { query, lockKey } from "../row-queries.ts";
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

export function openCase(work: UnitOfWork, terms: CaseTerms): Case {
  const before = work.one(query.caseBySubject(terms.subject));
  if (before && !terms.reopen) return before;

  const alreadyOpen = before?.state === "open";
  const opened: Case = {
    id: before?.id ?? work.newId("case"),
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
    openedAt: alreadyOpen ? before.openedAt : work.now,
    resolvedAt: null,
    resolvedBy: null,
    note: null,
  };
  if (alreadyOpen && before.detail === opened.detail) return before;
  if (!alreadyOpen) work.raise("case.opened", [opened.subject, opened.occurrence], { case: caseView(opened) }, null);
  return work.put("cases", opened);
}

export function openPaymentCase(work: UnitOfWork, payment: Payment, kind: CaseKind, detail: string): void {
  const { id: paymentId, account, identity, transactionId, orderReference, amountMinor: minor, currency } = payment;
  const about = { account, transactionId, paymentId, orderReference, money: { minor, currency } };
  openCase(work, { ...about, subject: subjectIn(work, kind, account, identity), kind, detail, reopen: true });
}

/** The keys are looked at under their locks, since the caller's own look may be out of date. */
export function openCaseUntil(
  work: UnitOfWork,
  terms: CaseTerms,
  { account, keys }: { account: string; keys: Key[] },
): Case | undefined {
  if (keys.some((key) => isBooked(work, account, key))) return undefined;
  const tokens = keys.map((key) => lockKey.key(account, key));
  addHold(work, { subject: terms.subject, account, tokens, content: { type: "case" } });
  return openCase(work, terms);
}

/** An entry that was voided or undone still has its key, but books nothing. */
function isBooked(work: UnitOfWork, account: string, key: Key): boolean {
  if (key.startsWith("refund:")) return work.one(query.refundByKey(account, key)) !== undefined;
  if (key.startsWith("entry:refund/")) return work.one(query.refundByKey(account, key))?.undoneAt === null;
  const payment = work.one(query.paymentByKey(account, key));
  return payment !== undefined && payment.state !== "voided";
}

export function openCaseUntilReceipt(work: UnitOfWork, terms: CaseTerms, paymentId: string): Case | undefined {
  const payment = work.one(query.paymentById(paymentId));
  if (!payment?.provisional || payment.pairedWith || ["voided", "merged"].includes(payment.state)) return undefined;
  const tokens = [lockKey.id(paymentId)];
  addHold(work, { subject: terms.subject, account: payment.account, tokens, content: { type: "case" } });
  return openCase(work, terms);
}

export function closeCasesAwaitingReceipt(work: UnitOfWork, paymentId: string): void {
  if (work.isNew({ id: paymentId })) return;
  for (const held of work.all(query.holdsWaitingFor(lockKey.id(paymentId)))) {
    closeCase(work, held.subject, "The payment no longer waits for a receipt.");
    dropHold(work, held);
  }
}

/** Closes the case, if it is open, because later evidence explains it. */
export function closeCase(work: UnitOfWork, subject: string, note: string, outcome: Outcome | null = null): void {
  const found = work.one(query.caseBySubject(subject));
  if (found?.state === "open") end(work, found, null, note, outcome);
}

export function resolveCase(work: UnitOfWork, id: string, actor: Actor): Case {
  const found = work.one(query.caseById(id));
  if (!found) throw new PaidOnceError("case_not_found", { detail: "No case has this id." });
  if (found.state === "resolved") return found;
  work.record(actor, "case.resolve", id);
  return end(work, found, actor.name, actor.note, null);
}

function end(work: UnitOfWork, found: Case, by: string | null, note: string | null, outcome: Outcome | null): Case {
  work.writes.push({ type: "release_notices", subject: found.subject, outcome });
  return work.put("cases", { ...found, state: "resolved", resolvedAt: work.now, resolvedBy: by, note });
}

/** Keeps something until one of the facts that `tokens` name arrives. It outlives its case: the money is still real. */
export function addHold(work: UnitOfWork, held: Omit<Hold, "id" | "token">): void {
  for (const token of held.tokens) {
    const id = `hold_${digest(token, held.subject)}`;
    if (!work.all(query.holdsWaitingFor(token)).some((other) => other.id === id))
      work.put("holds", { ...held, id, token });
  }
}

/** For an event or act that no other row remembers. A hold that nothing wakes marks it, so that it is written once. */
export function markOnce(work: UnitOfWork, account: string, facts: string[]): boolean {
  const subject = `raised/${digest(...facts)}`;
  if (work.one(query.holdsWaitingFor(subject))) return false;
  addHold(work, { subject, account, tokens: [subject], content: { type: "case" } });
  return true;
}

export function dropHold(work: UnitOfWork, held: Hold): void {
  // Each is read first, which takes its lock.
  for (const token of held.tokens) {
    for (const { id, subject } of work.all(query.holdsWaitingFor(token)))
      if (subject === held.subject) work.dropHold(id);
  }
}
