// Reads what each source says of the rehearsal's payment. Nothing here books money: the server must do that by itself.
import type { App } from "../../app.ts";
import { listingOf } from "../../collection/sweeps.ts";
import { attemptCodeIn } from "../../domain/attempt-code.ts";
import { messageOf } from "../../domain/errors.ts";
import type { Money } from "../../domain/money.ts";
import type { Attempt, Notice, Order, Payment } from "../../domain/records.ts";
import type { Reading, Report } from "../../domain/report.ts";
import { normalise } from "../../domain/text.ts";
import { HOUR, MINUTE, type Window } from "../../domain/time.ts";
import { contentsOf } from "../../intake/contents.ts";
import type { Account } from "../../providers/account.ts";
import { Body } from "../../providers/shared/body.ts";
import { fileStatement } from "../../reconciliation/file-statement.ts";
import { listNotices } from "../../store/records/notices.ts";
import { attemptsOf, orderByReference } from "../../store/records/orders.ts";
import { listPayments } from "../../store/records/payments.ts";
import { usageError } from "../command.ts";

const ROWS_READ = { limit: 200 };
/** The provider's clock may differ from ours. */
const CLOCK_MARGIN_MS = 5 * MINUTE;
/** Notices are purged after a week. */
const CALLBACKS_KEPT_MS = 7 * 24 * HOUR;

/** The rehearsal's order, and what the server has stored about it. */
export interface Stored {
  account: Account;
  order: Order;
  money: Money;
  attempt: Attempt | undefined;
  payments: Payment[];
  /** Oldest first. */
  callbacks: { notice: Notice; reports: Report[] }[];
}

/** What one source said. `reports` are its successes of this payment; without any, `instead` is what it gave. */
export type Answer =
  | { type: "answered"; reports: Omit<Report, "kind">[]; instead: string }
  | { type: "failed"; reason: string }
  | { type: "unchecked"; reason: string };

export async function readStored({ engine: { store } }: App, account: Account, reference: string): Promise<Stored> {
  const order = await orderByReference(store, reference);
  if (order?.metadata?.rehearsal !== account.name || order.amountMinor === null)
    throw usageError(`--order: ${JSON.stringify(reference)} is not a rehearsal of "${account.name}".`);
  const [attempt] = await attemptsOf(store, [order.id], 1);
  const payments = await listPayments(store, { orderIds: [order.id] }, ROWS_READ);

  // A callback that could not be read or matched is on no order, so it is known only by the ids in its body.
  const ids = [reference, attempt?.id, attempt?.providerRef];
  const strays = (await listNotices(store, { account: account.name }, ROWS_READ)).filter(
    ({ orderId, body }) => orderId === null && ids.some((id) => id && body.includes(id)),
  );
  const callbacks = [...(await listNotices(store, { orderId: order.id }, ROWS_READ)), ...strays]
    .filter(({ source }) => source === "callback")
    .sort((left, right) => left.sequence - right.sequence)
    .map((notice) => {
      const body = new Body(Buffer.from(notice.body), notice.contentType ?? "", notice.route);
      const contents = contentsOf(account, body, null);
      return { notice, reports: Array.isArray(contents) ? successesIn(contents) : [] };
    });
  return {
    account,
    order,
    money: { minor: order.amountMinor, currency: order.currency },
    attempt,
    payments,
    callbacks,
  };
}

export function callbacksArePurged({ account, order, callbacks }: Stored): boolean {
  return callbacks.length === 0 && account.now() - order.createdAt > CALLBACKS_KEPT_MS;
}

/** Asks by the attempt alone, as the server must when a callback is lost. */
export async function askLookup({ account, attempt, money }: Stored): Promise<Answer> {
  const { provider, baseUrl } = account;
  if (!provider.lookup) return { type: "unchecked", reason: `${provider.name} has no lookup.` };
  if (baseUrl === null) return { type: "unchecked", reason: "The account has no API keys." };
  if (!attempt) return { type: "unchecked", reason: "No attempt was started, so there is nothing to ask by." };
  try {
    const terms = { ...attempt, money, details: attempt.details ?? {} };
    const readings = await provider.lookup.ask({ attempt: terms, hint: null }, account);
    if (readings === null) return { type: "failed", reason: "The start gave no id to ask by." };
    const said = readings.map((reading) =>
      reading.kind === "alert" ? reading.detail : (reading.reason ?? reading.kind),
    );
    const instead = account.redact(`It says: ${said.join(", ") || "nothing"}`);
    return { type: "answered", reports: successesIn(readings), instead };
  } catch (error) {
    return { type: "failed", reason: account.redact(messageOf(error)) };
  }
}

/** From just before the order to just after its payment. A later check need not read the days since. */
export function listingWindow({ account, order, payments }: Stored): Window {
  const latest = payments[0] ? Math.min(account.now(), payments[0].createdAt + HOUR) : account.now();
  return { from: order.createdAt - CLOCK_MARGIN_MS, to: latest + CLOCK_MARGIN_MS };
}

export async function askListing(stored: Stored, window: Window, lookup: Answer): Promise<Answer> {
  const { account, order } = stored;
  const { name } = account.provider;
  const listing = listingOf(account);
  if (!account.provider.listing) return { type: "unchecked", reason: `${name} has no listing.` };
  if (!listing) return { type: "unchecked", reason: "The account has no API keys." };
  if (account.now() - order.createdAt > (listing.reachMs ?? Infinity))
    return { type: "unchecked", reason: `${name} no longer lists that day.` };
  try {
    const rows: Reading[] = [];
    for await (const page of listing.pages(window, account)) rows.push(...page);
    const listed = successesIn(rows);
    const unread = rows.flatMap((row) => (row.kind === "alert" ? ` ${account.redact(row.detail)}` : []))[0] ?? "";
    const instead = `Other payments in the same period: ${listed.length}.${unread}`;
    return answerAmong(listed.filter(isThePayment(stored, lookup)), listed.length, instead, stored, lookup);
  } catch (error) {
    return { type: "failed", reason: account.redact(messageOf(error)) };
  }
}

export async function readStatementFile(stored: Stored, file: string, lookup: Answer): Promise<Answer> {
  try {
    const statement = await fileStatement(stored.account, file, { currency: stored.money.currency });
    const isOurs = isThePayment(stored, lookup);
    const reports: Omit<Report, "kind">[] = [];
    let [count, unread] = [0, ""];
    for await (const items of statement.items()) {
      for (const item of items) {
        if ("cause" in item && isOurs(item)) unread = ` Its row, on line ${item.line}, is not read: ${item.cause}`;
        // Some files show a refunded payment only as a mention of its refund.
        if (item.kind !== "payment" && !(item.kind === "refund_mention" && item.moneyIs === "payment")) continue;
        count++;
        if (isOurs(item)) reports.push(item);
      }
    }
    statement.check();
    return answerAmong(reports, count, `Other payments in the file: ${count}.${unread}`, stored, lookup);
  } catch (error) {
    return { type: "failed", reason: messageOf(error) };
  }
}

/** The successes that the callbacks and the lookup told of. */
export function announced({ callbacks }: Stored, lookup: Answer): Omit<Report, "kind">[] {
  return [...callbacks.flatMap(({ reports }) => reports), ...(lookup.type === "answered" ? lookup.reports : [])];
}

function answerAmong(
  reports: Omit<Report, "kind">[],
  rowCount: number,
  instead: string,
  stored: Stored,
  lookup: Answer,
): Answer {
  // A till's rows bear no reference, so without a receipt any of them could be this payment.
  const unnamed = stored.attempt?.codeTravels === false && transactionIds(stored, lookup).length === 0;
  if (unnamed && rowCount > 0 && reports.length === 0)
    return { type: "unchecked", reason: "Its rows bear no reference, and no callback gave the receipt to look for." };
  return { type: "answered", reports, instead };
}

function isThePayment(stored: Stored, lookup: Answer): (row: Omit<Report, "kind">) => boolean {
  const { order, attempt } = stored;
  const ids = new Set([...transactionIds(stored, lookup), attempt?.providerRef]);
  return ({ transactionId, providerRef, reference }) =>
    [transactionId, providerRef, reference].some((id) => id && ids.has(id)) ||
    (attempt ? attemptCodeIn(reference) === attempt.id : normalise(reference ?? "") === order.normalised);
}

function transactionIds(stored: Stored, lookup: Answer): string[] {
  return [...announced(stored, lookup), ...stored.payments].flatMap(({ transactionId }) => transactionId ?? []);
}

function successesIn(readings: Reading[]): Report[] {
  return readings.filter((reading): reading is Report => reading.kind === "received");
}
