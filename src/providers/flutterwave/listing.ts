import {
  DAY,
  Fields,
  HOUR,
  isoTime,
  movedMoney,
  NoAnswer,
  optionalId,
  readRows,
  requiredId,
  unlessUnreadable,
  unreadable,
  withMoney,
  type Api,
  type ApiCall,
  type Connection,
  type Listing,
  type Reading,
} from "../public.ts";
import { fetchCharge } from "./lookup.ts";
import { createdAt, moneyOf, payerFee, readCharge } from "./read.ts";
import { hasTestKey, type Settings } from "./settings.ts";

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
    for await (const rows of pagesOf({ path: "/v3/refunds", query: dateRange(from - REFUND_WAIT_MS, to) }, api)) {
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
  const ended = rows.filter((row) => /^(?:completed|failed)(?:-|$)/i.test(row.looseText("status") ?? ""));
  // A refund names no currency, so fetch its charge.
  const charges = new Map<string | null, Fields | null>();
  for (const id of ended.map(refundedCharge)) {
    if (id !== null && !charges.has(id)) charges.set(id, await fetchCharge(id, api));
  }
  return readRows(ended, "id", (row): Reading[] => {
    const originalTransactionId = refundedCharge(row);
    const charge = charges.get(originalTransactionId);
    if (!charge) throw unreadable("It is a refund of a charge that Flutterwave does not name or know.");
    const id = requiredId(row, "id");
    const money = movedMoney(row.text("amount_refunded"), charge.text("currency"));
    const known = { money, occurredAt: listedAt(row), mode: hasTestKey(settings) ? ("test" as const) : null };
    if (hasFailed(row)) {
      const detail = "Flutterwave could not pay this refund to the customer. If it is booked, undo it.";
      return [{ kind: "alert", about: "refund_undone", id, transactionId: originalTransactionId, ...known, detail }];
    }
    const mayIncludePayerFee = (unlessUnreadable(() => payerFee(charge)) ?? 0n) > 0n;
    return [{ kind: "refunded", transactionId: id, originalTransactionId, ...known, mayIncludePayerFee }];
  });
}

/** A refund stays `completed` when its payout fails. Only `meta`, which can be JSON in a string, says so. */
function hasFailed(refund: Fields): boolean {
  const meta = refund.optionalObject("meta") ?? unlessUnreadable(() => Fields.parse(refund.text("meta")));
  return [refund.looseText("status"), meta?.looseText("disburse_status")].some((status) =>
    /^failed/i.test(status ?? ""),
  );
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
