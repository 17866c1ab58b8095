import {
  DAY,
  HOUR,
  isoTime,
  movedMoney,
  NoAnswer,
  optionalId,
  readRows,
  requiredId,
  unreadable,
  withMoney,
  type Api,
  type ApiCall,
  type Connection,
  type Fields,
  type Listing,
  type Reading,
} from "../public.ts";
import { fetchCharge } from "./lookup.ts";
import { createdAt, moneyOf, readCharge } from "./read.ts";
import { hasTestKey, type Settings } from "./settings.ts";

const REFUNDS = "/v3/refunds";
/** Refunds are listed by the day they were asked for, and can take days to complete. */
const REFUND_WAIT_MS = 7 * DAY;
// prettier-ignore
const CURRENCIES = [
  "NGN", "GHS", "KES", "UGX", "TZS", "RWF", "ZMW", "XOF", "XAF", "ZAR", "MWK", "EGP", "USD", "EUR", "GBP",
];

export const listing: Listing<Settings> = {
  overlapMs: HOUR,
  async *pages({ from, to }, account) {
    const { api, settings } = account;
    // Without a currency it may list naira only.
    for (const currency of settings.currency ?? CURRENCIES) {
      const call = { path: "/v3/transactions", query: { ...dateRange(from, to), status: "successful", currency } };
      for await (const rows of pagesOf(call, api)) {
        yield readRows(rows, "id", (row) => {
          const report = withMoney(readCharge(row, settings), () => moneyOf(row));
          return report.kind === "received" ? [{ ...report, occurredAt: listedAt(row) }] : [];
        });
      }
    }
    for await (const rows of pagesOf({ path: REFUNDS, query: dateRange(from - REFUND_WAIT_MS, to) }, api)) {
      yield await readRefunds(rows, account);
    }
  },
};

/** A day's margin on each side, since the time zone of these days is not documented. */
function dateRange(from: number, to: number): Record<string, string> {
  return { from: isoTime(from - DAY).slice(0, 10), to: isoTime(to + DAY).slice(0, 10) };
}

async function* pagesOf(call: ApiCall, api: Api): AsyncIterable<Fields[]> {
  for (let page = 1, pages = 1; page <= pages; page++) {
    const reply = await api.call({ ...call, query: { ...call.query, page: String(page) } });
    // The list of refunds is not confirmed to exist, and its absence must not stop the sweep of payments.
    if (call.path === REFUNDS && page === 1 && reply.status === 404) return;
    const rows = reply.success.list("data");
    if (rows.length === 0 && page === 1) return;
    const info = reply.json.object("meta").object("page_info");
    pages = Number(info.text("total_pages"));
    if (!Number.isInteger(pages) || Number(info.looseText("current_page") ?? page) !== page) {
      throw new NoAnswer("Flutterwave's listing did not give the page that was asked for.");
    }
    yield rows;
  }
}

async function readRefunds(rows: Fields[], { api, settings }: Connection<Settings>): Promise<Reading[]> {
  const completed = rows.filter((row) => /^completed(?:-|$)/i.test(row.looseText("status") ?? ""));
  // A refund names no currency, so fetch its charge's.
  const currencies = new Map<string | null, string | null | undefined>();
  for (const id of completed.map(refundedCharge)) {
    if (id !== null && !currencies.has(id)) currencies.set(id, (await fetchCharge(id, api))?.looseText("currency"));
  }
  return readRows(completed, "id", (row) => {
    const originalTransactionId = refundedCharge(row);
    const currency = currencies.get(originalTransactionId);
    if (!currency) throw unreadable("It is a refund of a charge that Flutterwave does not name or know.");
    const transactionId = requiredId(row, "id");
    const money = movedMoney(row.text("amount_refunded"), currency);
    const mode = hasTestKey(settings) ? "test" : null;
    return [{ kind: "refunded", transactionId, originalTransactionId, money, occurredAt: listedAt(row), mode }];
  });
}

function refundedCharge(refund: Fields): string | null {
  return optionalId(refund, "tx_id") ?? optionalId(refund, "transaction_id");
}

/** Whole days are listed, so a row with no time could be from before `since`. */
function listedAt(row: Fields): number {
  const time = createdAt(row);
  if (time === null) throw unreadable("It has no time.");
  return time;
}
