import type { UnitOfWork } from "../unit-of-work.ts";
import { PaidOnceError } from "../errors.ts";
import type { Money } from "../money.ts";
import { query } from "../row-queries.ts";
import type { Actor, Case, CaseKind, JsonObject, Outcome, Payment } from "../records.ts";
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
  /** Opens the case again if it was resolved. Without this, a repeat leaves it resolved. */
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

/** Closes the case, if it is open, because later evidence explains it. */
export function closeCase(work: UnitOfWork, subject: string, note: string, outcome: Outcome | null = null): void {
  const found = work.one(query.caseBySubject(subject));
  if (found?.state === "open") markResolved(work, found, null, note, outcome);
}

export function resolveCase(work: UnitOfWork, id: string, actor: Actor): Case {
  const found = work.one(query.caseById(id));
  if (!found) throw new PaidOnceError("case_not_found", { detail: "No case has this id." });
  if (found.state === "resolved") return found;
  work.record(actor, "case.resolve", id);
  return markResolved(work, found, actor.name, actor.note, null);
}

function markResolved(
  work: UnitOfWork,
  found: Case,
  by: string | null,
  note: string | null,
  outcome: Outcome | null,
): Case {
  work.writes.push({ type: "release_notices", subject: found.subject, outcome });
  return work.put("cases", { ...found, state: "resolved", resolvedAt: work.now, resolvedBy: by, note });
}
