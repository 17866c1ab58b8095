// A restored database raises again some events that the shop has already had. If the id is the same, `once` skips the
// event. If the id may differ, the event is held until a person releases it.
import type { UnitOfWork, RestoreWindow } from "../unit-of-work.ts";
import { query } from "../row-queries.ts";
import type { Order, Payment, Refund } from "../records.ts";
import { DAY } from "../time.ts";
import { openCase } from "./cases.ts";

/** How long the shop has to enter again what a restore forgot. */
const REPAIR_MS = 7 * DAY;

export const HELD_EVENTS = "held_events";

const WHY_HELD = {
  placed: "A person placed this money, which may have been placed differently before the restore.",
  renamed: "Before the restore, this payment may have been booked under another of its ids.",
  repeated: "The order has had this status before, and may only seem to have it again since its money was recovered.",
};

/** Whether the order may be one that a restore forgot, made again after its money moved. */
export function mayBeRecreated(work: UnitOfWork, order: Order, movedAt: number): boolean {
  const restore = work.context.restoreWindows.find(
    ({ to }) => order.createdAt >= to && order.createdAt <= to + REPAIR_MS,
  );
  return (
    restore !== undefined && movedAt >= restore.from && work.context.restoreWindows.some(({ to }) => movedAt <= to)
  );
}

/** Whether its sources can name the payment by different keys, so that the first to report it decides its identity. */
export function identityDependsOnSource(work: UnitOfWork, payment: Payment): boolean {
  const { provesWithoutReceipt = false, spellsIdsDifferently = false } = work.account(payment.account);
  return provesWithoutReceipt || spellsIdsDifferently;
}

/** Why the two events of a move must be held, if they must. `occurrence` counts the status that the order enters. */
export function reasonsToHoldEvents(
  work: UnitOfWork,
  order: Order,
  occurrence: number,
  move: { payment: Payment; refund?: Refund } | undefined,
): { money: string | null; status: string | null } {
  if (!move || work.holdEvents) return { money: move ? work.holdEvents : null, status: work.holdEvents };
  const { payment, refund } = move;
  const restore = work.context.restoreWindows.findLast((each) => mayBeForgotten(work, each, payment, refund));
  if (!restore) return { money: null, status: null };
  if (payment.pinned && !refund) return { money: WHY_HELD.placed, status: WHY_HELD.placed };

  const status = occurrence > 1 ? WHY_HELD.repeated : null;
  const namedByKey = refund !== undefined || order.amountMinor === null;
  if (namedByKey && payment.createdAt > restore.from && !hasStableIdentity(work, payment))
    return { money: WHY_HELD.renamed, status };
  return { money: payment.pinned ? WHY_HELD.placed : null, status };
}

export function openHeldEventsCase(work: UnitOfWork): void {
  const detail =
    "Some events are held, since the shop may have acted on them before a restore or an upgrade. List the held jobs, discard those that it has had, and retry the rest.";
  openCase(work, { subject: HELD_EVENTS, kind: "held_events", detail, reopen: true });
}

/** Whether the books may have had this money before the restore. */
function mayBeForgotten(
  work: UnitOfWork,
  { to }: RestoreWindow,
  payment: Payment,
  refund: Refund | undefined,
): boolean {
  const repairing = work.now <= to + REPAIR_MS;
  if (refund) return refund.refundedAt < to || (repairing && refund.source === "operator" && payment.paidAt < to);
  if (payment.paidAt < to) return true;
  return repairing && payment.timeAssumed && !wasStartedSince(work, payment, to);
}

function wasStartedSince(work: UnitOfWork, { attemptId }: Payment, time: number): boolean {
  const attempt = attemptId === null ? undefined : work.one(query.attemptById(attemptId));
  return attempt !== undefined && !attempt.followed && attempt.createdAt >= time;
}

function hasStableIdentity(work: UnitOfWork, payment: Payment): boolean {
  const { provesWithoutReceipt, spellsIdsDifferently } = work.account(payment.account);
  if (provesWithoutReceipt) return false;
  const byRequest = payment.identity.startsWith("request:");
  // Only the provider's own API always names the request, where there was one.
  if (spellsIdsDifferently) return byRequest || (payment.source !== "statement" && payment.source !== "operator");
  return !byRequest;
}
