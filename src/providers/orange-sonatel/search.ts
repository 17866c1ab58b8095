import type { Money } from "../../domain/money.ts";
import type { Reading } from "../../domain/report.ts";
import { DAY, HOUR, isoTime, MINUTE } from "../../domain/time.ts";
import type { AttemptTerms, Connection, Listing, Lookup } from "../provider.ts";
import { confirmed, PENDING, pendingUntil, schedule, selfNamed } from "../shared/answers.ts";
import { NoAnswer } from "../shared/failures.ts";
import { unreadable, type Fields } from "../shared/fields.ts";
import { readRows, requiredId } from "../shared/readings.ts";
import { VALIDITY_MS } from "./api.ts";
import { COLLECTION, moneyOf, readOutcome, referenceOf, typeOf } from "./read.ts";
import type { Settings } from "./settings.ts";

const PAGE_SIZE = 500;
/** The merchant's deposit into a customer's wallet. */
const PAYOUT = "CASHIN";
/** The search can be behind the payment. */
const LAG_MS = 5 * MINUTE;

export const lookup: Lookup<Settings> = {
  scheduleMs: schedule([1, 2, 5, 15, (VALIDITY_MS + LAG_MS) / MINUTE], 1, 25),
  async ask({ attempt, hint }, account) {
    const transactionId = hint?.transactionId;
    if (!transactionId) return attempt && askByReference(attempt, account);

    // The status call would be shorter, but it proves neither an amount nor an order.
    const rows = await search({ transactionId }, account);
    const row = rows.find((found) => found.looseText("transactionId") === transactionId && isOurs(found, account));
    if (row) return selfNamed(readAnswer(row), attempt);
    const known = attempt ? await askByReference(attempt, account) : [];
    return [...known.filter(({ kind }) => kind === "received" || kind === "alert"), PENDING];
  },
};

export const listing: Listing<Settings> = {
  // Rows are listed by their creation, and a pending one has a day in which to succeed.
  overlapMs: DAY + HOUR,
  async *pages({ from, to, since = from }, account) {
    // A row may have no time, so only the window can exclude payments from before `since`.
    const window = { status: "SUCCESS", fromDateTime: isoTime(Math.max(from, since)), toDateTime: isoTime(to) };
    let previous = "";
    // A short page is not taken for the last: the server may cap the size below ours.
    for (let page = 0; ; page++) {
      const rows = await search({ ...window, page: String(page) }, account);
      const text = JSON.stringify(rows.map(({ value }) => value));
      if (text === previous && rows.length >= PAGE_SIZE) throw new NoAnswer("Sonatel gave the same page twice.");
      if (text === previous || rows.length === 0) return;
      previous = text;
      yield readRows(rows, "transactionId", (row) => {
        const outcome = isOurs(row, account) ? readOutcome(row) : null;
        if (outcome?.kind !== "received") return [];
        const transactionId = requiredId(row, "transactionId");
        return [{ ...outcome, transactionId, money: collectedMoney(row) }];
      });
    }
  },
};

async function askByReference(attempt: AttemptTerms, account: Connection<Settings>): Promise<Reading[]> {
  const reference = attempt.providerRef ?? attempt.id;
  const rows = await search({ reference }, account);
  const readings = rows.filter((row) => referenceOf(row) === reference && isOurs(row, account)).flatMap(readAnswer);

  const money = readings.filter(({ kind }) => kind === "received" || kind === "alert");
  const waiting = readings.some(({ kind }) => kind === "pending") ? [PENDING] : [];
  if (money.length + waiting.length > 0) return [...money, ...waiting];

  // A code that the shop made itself may be valid for as long as Sonatel allows.
  const payableMs = (attempt.followed ? DAY : VALIDITY_MS) + LAG_MS;
  const unpaid = pendingUntil(payableMs, attempt, account.now(), "The QR code expired unpaid.");
  return unpaid[0]?.kind === "pending" && readings.length > 0 ? readings.slice(0, 1) : unpaid;
}

function readAnswer(row: Fields): Reading[] {
  const outcome = readOutcome(row);
  if (outcome.kind === "failed" && typeOf(row) !== COLLECTION) return [PENDING];
  return confirmed(outcome, () => collectedMoney(row));
}

/** Throws for a row of an unknown type, whose money may have gone out. The row then becomes a case. */
function collectedMoney(row: Fields): Money {
  const type = typeOf(row);
  if (type !== COLLECTION) throw unreadable(`Its type is ${type ?? "missing"}, not ${COLLECTION}.`);
  return moneyOf(row);
}

async function search(query: Record<string, string>, { api }: Connection<Settings>): Promise<Fields[]> {
  const { success } = await api.call({
    path: "/api/eWallet/v1/transactions",
    // Never send `type`: in production that filter finds nothing, even when there are rows of that type.
    query: { ...query, size: String(PAGE_SIZE) },
  });
  return success.has("content") ? success.list("content") : success.list();
}

/** One application can hold several merchant codes, and the search has no filter for them. */
function isOurs(row: Fields, { settings }: Connection<Settings>): boolean {
  const partner = row.child("partner");
  return (
    typeOf(row) !== PAYOUT &&
    (partner.looseText("idType") !== "CODE" || partner.looseText("id") === settings.merchantCode)
  );
}
