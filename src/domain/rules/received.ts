// Money in: it is a payment that we know, the other half of one, or new.
import type { Draft } from "../draft.ts";
import { keysOf, paymentKeysIn } from "../keys.ts";
import { describeMoney, sameMoney, smaller, type Money } from "../money.ts";
import { token } from "../needs.ts";
import type { Attempt, Key, Order, Payment } from "../records.ts";
import type { Report } from "../report.ts";
import { conflict, holdReport, otherMoney, type Evidence, type Finding } from "./finding.ts";
import {
  hasGuessedReceipt,
  mayBeMislinked,
  otherHalfByAttempt,
  paymentsLacking,
  receiptsFor,
  type Halves,
} from "./halves.ts";
import { findAttempt, match, matchAgain, paymentsByKeys } from "./matching.ts";
import { orderNamed } from "./order-money.ts";
import { applyToOrder, heldAt, leftOf, moneyOf, openUnmatchedCase, originOf, setAside } from "./placing.ts";
import { endDoubt, noteTruePair } from "./reversals.ts";
import { otherSpellings } from "./spellings.ts";

const NO_HALVES: Halves = { candidates: [], doubt: false };

/** `chosen` is the order that an operator named, which takes the place of matching. */
export function decideReceived(draft: Draft, evidence: Evidence, chosen?: Order): Finding {
  const { account, report } = evidence;
  const attempt = findAttempt(draft, account, report);
  const booked = paymentsByKeys(draft, account, paymentKeysIn(report));
  const finding = decideAmong(draft, evidence, booked, attempt, chosen);
  const noted = booked.some(({ guessed }) => guessed) ? noteTruePair(draft, evidence, booked, attempt) : [];
  return noted.length > 0 ? { ...finding, arrived: [...(finding.arrived ?? []), ...noted] } : finding;
}

function decideAmong(
  draft: Draft,
  evidence: Evidence,
  [known, another]: Payment[],
  attempt?: Attempt,
  chosen?: Order,
): Finding {
  const { account, report } = evidence;
  if (another) return conflict(draft, evidence, `The ids in one ${evidence.source} belong to two payments.`, known);
  const money = moneyReported(evidence, attempt);
  if (known) return addTo(draft, known, evidence, attempt, money);

  const keys = paymentKeysIn(report);
  const tokens = (): string[] => keys.map((key) => token.key(account, key));
  if (!money) {
    const detail = "The provider confirmed a payment without its amount, and no attempt of ours gives it.";
    return holdReport(draft, evidence, "amount_unknown", detail, tokens());
  }
  const fresh = newPayment(draft, evidence, attempt, money, keys);
  const { candidates: rivals, doubt: doubtful } = otherHalves(draft, fresh, report, attempt, chosen);
  const [half, rival] = rivals;
  const [twin] = half ? [] : otherSpellings(draft, fresh, chosen?.id ?? attempt?.orderId ?? null);
  if (!half && !twin && !doubtful && !(attempt && mayBeHiddenByGuess(draft, attempt, report, money)))
    return book(draft, fresh, evidence, attempt, chosen);
  const placedElsewhere =
    half?.pinned && half.orderId !== null && attempt !== undefined && half.orderId !== attempt.orderId;
  if (half && !rival && !doubtful && !placedElsewhere && (!chosen || half.orderId === chosen.id)) {
    const guessed = half.attemptId !== attempt?.id;
    // A person's receipt may be that of any push until now, and such a push finds the guess by this time.
    const seenAt = evidence.source === "operator" ? fresh.seenAt : half.seenAt;
    return addTo(draft, { ...half, guessed, seenAt }, evidence, attempt, money);
  }
  const doubt = twin
    ? `as ${twin.transactionId}, since the provider spells one id in several ways. If it is another payment, book it by hand with its time and order`
    : "but nothing says as which payment";
  const detail = `A payment of ${describeMoney(money)} may be booked already, ${doubt}.`;
  return {
    ...holdReport(draft, evidence, "ambiguous", detail, [...tokens(), token.amount(account, money.minor)]),
    rivals,
  };
}

function mayBeHiddenByGuess(draft: Draft, attempt: Attempt, report: Report, money: Money): boolean {
  if (!draft.account(attempt.account).provesWithoutReceipt) return false;
  if (!report.transactionId) return mayBeMislinked(draft, attempt, money);
  return !report.providerRef && hasGuessedReceipt(draft, attempt, money);
}

function moneyReported({ report, source }: Evidence, attempt: Attempt | undefined): Money | undefined {
  const money = report.money ?? (attempt && moneyOf(attempt));
  if (!money || source !== "lookup" || !attempt?.ceilingMinor) return money;
  return { minor: smaller(money.minor, attempt.ceilingMinor), currency: money.currency };
}

function otherHalves(draft: Draft, fresh: Payment, report: Report, attempt?: Attempt, chosen?: Order): Halves {
  const own = attempt && otherHalfByAttempt(draft, attempt, report);
  if (own) return { candidates: [own], doubt: false };
  if (!draft.account(fresh.account).provesWithoutReceipt) return NO_HALVES;
  if (!report.transactionId) return attempt ? receiptsFor(draft, attempt, moneyOf(fresh)) : NO_HALVES;
  if (attempt || report.providerRef) return NO_HALVES;
  const order = chosen ?? orderNamed(draft, report.reference, report.typed);
  const receipt = { ...fresh, orderId: typeof order === "string" ? null : order.id, pinned: chosen !== undefined };
  return paymentsLacking(draft, fresh.account, receipt, moneyOf(fresh));
}

function newPayment(
  draft: Draft,
  evidence: Evidence,
  attempt: Attempt | undefined,
  money: Money,
  keys: Key[],
): Payment {
  const { account, report, source, seenAt = draft.now } = evidence;
  const identity = draft.account(account).spellsIdsDifferently ? keys.at(-1) : keys[0];
  if (!identity) throw new Error("A received report has no key.");
  return {
    id: draft.newId("pay"),
    account,
    identity,
    transactionId: report.transactionId ?? null,
    providerRef: report.providerRef ?? null,
    moreKeys: null,
    amountMinor: money.minor,
    currency: money.currency,
    refundedMinor: 0n,
    feeMinor: null,
    feeCurrency: null,
    reference: report.reference ?? null,
    typed: report.typed ?? false,
    payerPhone: report.payer?.phone ?? null,
    payerName: report.payer?.name ?? null,
    payerEmail: report.payer?.email ?? null,
    state: "unmatched",
    orderId: null,
    orderReference: null,
    attemptId: attempt?.id ?? null,
    waitingFor: null,
    guessed: false,
    pinned: false,
    late: false,
    unassignments: 0,
    source,
    // A lookup can come hours after the money, which moved soon after the attempt began.
    paidAt: report.occurredAt ?? (source === "lookup" && attempt ? attempt.createdAt : seenAt),
    timeAssumed: !report.occurredAt,
    seenAt,
    createdAt: draft.now,
  };
}

function book(draft: Draft, fresh: Payment, evidence: Evidence, attempt?: Attempt, chosen?: Order): Finding {
  const charged = postFee(draft, fresh, evidence.report.fee);
  const origin = { kind: "payment", account: heldAt(draft, fresh.account) } as const;
  const payment = chosen
    ? applyToOrder(draft, { ...charged, pinned: true }, chosen, origin)
    : match(draft, charged, origin, evidence.seenAt === undefined ? "after" : "by_time", evidence.history);
  if (attempt) succeed(draft, attempt, payment);
  return { outcome: "booked", payment, arrived: tokensOfPayment(draft, payment) };
}

function addTo(draft: Draft, known: Payment, evidence: Evidence, attempt?: Attempt, money?: Money): Finding {
  const { account, report } = evidence;
  const had = keysOf(known);
  const added = paymentKeysIn(report).filter((key) => !had.includes(key));
  if (money && !sameMoney(money, moneyOf(known))) {
    return otherMoney(draft, { ...evidence, report: { ...report, money } }, describeMoney(moneyOf(known)), known);
  }
  const respelt = known.transactionId !== null && added.some((key) => key.startsWith("transaction:"));
  if (respelt && !draft.account(account).spellsIdsDifferently) {
    const detail = `The ${evidence.source} gives this id to a payment that is booked as ${known.transactionId}.`;
    return conflict(draft, evidence, detail, known);
  }

  // The receipt may have been linked by amount and time to the wrong request. Were that payment to take this request's
  // id as well, the request's own lookup would seem a repeat, and its order would never be paid.
  const otherRequest = known.providerRef !== null && added.some((key) => key.startsWith("request:"));
  const otherPush = attempt ? attempt.id !== known.attemptId : known.guessed;
  if (otherRequest && otherPush && draft.account(account).provesWithoutReceipt) {
    const owner = attempt ? `order ${attempt.orderReference}` : "a request that we do not follow";
    const detail = `The ${evidence.source} gives this receipt to ${owner}, but it is booked under another request.`;
    return conflict(draft, evidence, detail, known);
  }

  if (attempt && known.attemptId === null && otherHalfByAttempt(draft, attempt, report)) {
    const detail = `The ${evidence.source} gives this payment to attempt ${attempt.id}, whose money is booked already under its other id.`;
    return conflict(draft, evidence, detail, known);
  }

  let payment = postFee(draft, withMissingFields(known, evidence, added, attempt), report.fee);
  if (payment !== known) draft.put("payments", payment);
  if (known.guessed && !payment.guessed) endDoubt(draft, payment);
  if (attempt) payment = attach(draft, payment, attempt);
  if (payment.reference !== known.reference) payment = matchAgain(draft, payment, "by_time");
  return {
    outcome: "duplicate",
    payment,
    arrived: added.length > 0 || known.guessed !== payment.guessed ? tokensOfPayment(draft, payment) : [],
  };
}

/** The same object if the report adds nothing. */
function withMissingFields(known: Payment, { report }: Evidence, added: Key[], attempt: Attempt | undefined): Payment {
  const gains: Partial<Payment> = {};
  if (known.transactionId === null && report.transactionId) gains.transactionId = report.transactionId;
  if (known.providerRef === null && report.providerRef) gains.providerRef = report.providerRef;
  if (known.reference === null && report.reference) {
    gains.reference = report.reference;
    gains.typed = report.typed ?? false;
  }
  if (known.payerPhone === null && report.payer?.phone) gains.payerPhone = report.payer.phone;
  if (known.payerName === null && report.payer?.name) gains.payerName = report.payer.name;
  if (known.payerEmail === null && report.payer?.email) gains.payerEmail = report.payer.email;
  if (known.timeAssumed && report.occurredAt) {
    gains.paidAt = report.occurredAt;
    gains.timeAssumed = false;
  }
  const namesPush = Boolean(report.providerRef) || attempt?.id === known.attemptId;
  if (known.guessed && report.transactionId && namesPush && added.length === 0) gains.guessed = false;
  if (added.length === 0 && Object.keys(gains).length === 0) return known;

  const payment = { ...known, ...gains };
  const more = added.filter((key) => !keysOf(payment).includes(key));
  return more.length > 0 ? { ...payment, moreKeys: [...(known.moreKeys ?? []), ...more] } : payment;
}

function postFee(draft: Draft, payment: Payment, fee: Money | null | undefined): Payment {
  if (payment.feeMinor !== null || !fee || fee.minor <= 0n) return payment;
  const { minor: amountMinor, currency } = fee;
  draft.post({
    kind: "fee",
    debit: "fees",
    credit: heldAt(draft, payment.account),
    amountMinor,
    currency,
    paymentId: payment.id,
    orderId: null,
  });
  return { ...payment, feeMinor: amountMinor, feeCurrency: currency };
}

/** Ties a booked payment to the attempt that turns out to have asked for it. */
export function attach(draft: Draft, known: Payment, attempt: Attempt): Payment {
  if (known.attemptId !== null) return known;
  const placeable = known.orderId === null && !known.pinned && leftOf(known) > 0n;
  if (placeable && hasGuessedReceipt(draft, attempt, moneyOf(known))) {
    // The attempt's order may have this money already, under a receipt that is not its own.
    if (known.state === "other") return setAside(draft, known, "rivals_guess", originOf(known));
    openUnmatchedCase(draft, known, "rivals_guess");
    return known;
  }
  succeed(draft, attempt, known);

  const payment = matchAgain(draft, draft.put("payments", { ...known, attemptId: attempt.id }), "by_time");
  if (payment.orderId !== null && payment.orderId !== attempt.orderId) {
    const report: Report = {
      kind: "received",
      transactionId: payment.transactionId,
      attemptId: attempt.id,
      money: moneyOf(payment),
    };
    const detail = `The payment is on order ${payment.orderReference}, but its attempt was for order ${attempt.orderReference}.`;
    conflict(draft, { account: payment.account, report, source: payment.source }, detail, payment);
  }
  return payment;
}

function succeed(draft: Draft, attempt: Attempt, payment: Payment): void {
  if (attempt.paymentId !== null) return;
  draft.put("attempts", { ...attempt, status: "succeeded", asking: false, failure: null, paymentId: payment.id });
}

export function tokensOfPayment(draft: Draft, payment: Payment): string[] {
  const { account, attemptId } = payment;
  const tokens = keysOf(payment).map((key) => token.key(account, key));
  if (attemptId !== null) tokens.push(token.id(attemptId));
  const { provesWithoutReceipt, spellsIdsDifferently } = draft.account(account);
  if (provesWithoutReceipt || (spellsIdsDifferently && payment.source === "operator"))
    tokens.push(token.amount(account, payment.amountMinor));
  return tokens;
}
