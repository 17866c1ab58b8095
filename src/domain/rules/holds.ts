// The `holds` table keeps whatever waits for a row that does not exist yet, under that row's lock key. When the row
// is booked, `retryHolds` finds it there. A hold outlives its case, since the money that it tells of is still real.
//
// | Made by           | What waits                                                     |
// | `holdReport`      | A proven report that cannot be booked yet                      |
// | `holdHint`        | A hint that the provider has not confirmed                     |
// | `closeCaseOn`     | A case that closes by itself                                   |
// | `markOnce`        | Nothing: the hold only records that something has been written |
import { digest } from "../digest.ts";
import type { Hold, Key } from "../records.ts";
import { lockKey, query } from "../row-queries.ts";
import type { UnitOfWork } from "../unit-of-work.ts";
import { closeCase, openCase, type CaseTerms } from "./cases.ts";

/** One row is stored for each lock key in `tokens`. */
export function addHold(work: UnitOfWork, hold: Omit<Hold, "id" | "token">): void {
  for (const key of hold.tokens) {
    const id = `hold_${digest(key, hold.subject)}`;
    if (!work.all(query.holdsWaitingFor(key)).some((other) => other.id === id))
      work.put("holds", { ...hold, id, token: key });
  }
}

export function dropHold(work: UnitOfWork, hold: Hold): void {
  // Each row is read first, which takes its lock.
  const rows = hold.tokens.flatMap((key) => work.all(query.holdsWaitingFor(key)));
  for (const { id, subject } of rows) if (subject === hold.subject) work.dropHold(id);
}

/** The case closes when a row with one of these lock keys is booked. */
export function closeCaseOn(work: UnitOfWork, subject: string, account: string, lockKeys: string[]): void {
  addHold(work, { subject, account, tokens: lockKeys, content: { type: "case" } });
}

/** True the first time that it is called with these facts. For an event or act that no other row records. */
export function markOnce(work: UnitOfWork, account: string, facts: string[]): boolean {
  const subject = `raised/${digest(...facts)}`;
  if (work.one(query.holdsWaitingFor(subject))) return false;
  addHold(work, { subject, account, tokens: [subject], content: { type: "case" } });
  return true;
}

/** The keys are checked again under their locks, since one may have been booked after the caller looked. */
export function openCaseUntil(work: UnitOfWork, terms: CaseTerms, account: string, keys: Key[]): void {
  if (keys.some((key) => isBooked(work, account, key))) return;
  closeCaseOn(
    work,
    terms.subject,
    account,
    keys.map((key) => lockKey.key(account, key)),
  );
  openCase(work, terms);
}

/** An entry that was voided or undone still has its key, but books nothing. */
function isBooked(work: UnitOfWork, account: string, key: Key): boolean {
  if (key.startsWith("refund:")) return work.one(query.refundByKey(account, key)) !== undefined;
  if (key.startsWith("entry:refund/")) return work.one(query.refundByKey(account, key))?.undoneAt === null;
  const payment = work.one(query.paymentByKey(account, key));
  return payment !== undefined && payment.state !== "voided";
}

export function openCaseUntilReceipt(work: UnitOfWork, terms: CaseTerms, paymentId: string): void {
  const payment = work.one(query.paymentById(paymentId));
  if (!payment?.provisional || payment.pairedWith || ["voided", "merged"].includes(payment.state)) return;
  closeCaseOn(work, terms.subject, payment.account, [lockKey.id(paymentId)]);
  openCase(work, terms);
}

export function closeCasesAwaitingReceipt(work: UnitOfWork, paymentId: string): void {
  if (work.isNew({ id: paymentId })) return;
  for (const held of work.all(query.holdsWaitingFor(lockKey.id(paymentId)))) {
    closeCase(work, held.subject, "The payment no longer waits for a receipt.");
    dropHold(work, held);
  }
}
