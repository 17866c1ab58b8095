// The listing is Daraja's Pull Transactions API, "Pull" for short.
import type { Report } from "../../domain/report.ts";
import { HOUR, MINUTE } from "../../domain/time.ts";
import type { Listing } from "../provider.ts";
import type { ApiReply } from "../shared/client.ts";
import { NoAnswer } from "../shared/failures.ts";
import { unreadable, type Fields } from "../shared/fields.ts";
import { payerPhone, readRows, requiredId } from "../shared/readings.ts";
import type { Settings } from "./settings.ts";
import { formatNairobiTime, parseNairobiTime, shillings } from "./units.ts";

const HISTORY_MS = 48 * HOUR;
const HAS_ROWS = "1000";
// Also the answer for a shortcode that Pull does not serve. Nothing in the reply tells the two apart.
const NO_ROWS = "1001";

export const listing: Listing<Settings> = {
  // Pull does not document its window's time zone. This overlap covers UTC and Nairobi.
  overlapMs: 4 * HOUR,
  reachMs: HISTORY_MS,
  async *pages({ from, to }, account) {
    // A minute inside the limit, in case Safaricom's clock is ahead of ours.
    const earliest = Math.max(from, account.now() - HISTORY_MS + MINUTE);
    if (earliest >= to) return;
    const window = { StartDate: formatNairobiTime(earliest), EndDate: formatNairobiTime(to) };
    const seen = new Set<string>();
    for (let offset = 0, total = 0; ;) {
      const json = { ShortCode: account.settings.shortCode, ...window, OffSetValue: String(offset) };
      const reply = await account.api.call({ path: "/pulltransactions/v1/query", json });
      const rows = rowsOf(reply);
      total = Math.max(total, Number(reply.json.looseText("TotalRecords")) || 0);
      const fresh = rows.filter((row) => seen.size < seen.add(JSON.stringify(row.value)).size);
      if (fresh.length === 0) {
        if (offset < total) throw new NoAnswer(`M-Pesa's Pull gave ${offset} of its ${total} rows.`);
        return;
      }
      yield readRows(fresh, "transactionId", (row) => [readRow(row)]);
      offset += rows.length;
      // A page past the end may be an error.
      if (total > 0 && offset >= total) return;
    }
  },
};

// Pull fails with HTTP 200, so only its own code tells an empty window from an error.
function rowsOf({ success: page }: ApiReply): Fields[] {
  const code = page.optionalText("ResponseCode");
  if (code === NO_ROWS) return [];
  if (code === HAS_ROWS)
    return page.list("Response").flatMap((item) => (Array.isArray(item.value) ? item.list() : [item]));
  const message = page.looseText("ResponseMessage") ?? "Is Pull registered for this shortcode?";
  throw new NoAnswer(`M-Pesa's Pull answered with code ${code ?? "none"}. ${message}`);
}

function readRow(row: Fields): Report {
  if (/revers/i.test(row.looseText("transactiontype") ?? ""))
    throw unreadable("It is a reversal, and names no payment.");
  const sender = row.looseText("sender");
  return {
    kind: "received",
    transactionId: requiredId(row, "transactionId"),
    reference: row.looseText("billreference"),
    typed: true,
    money: shillings(row.text("amount")),
    payer: { phone: pulledPhone(row.looseText("msisdn")), name: sender === "MPESA" ? null : sender },
    occurredAt: parseNairobiTime(row.looseText("trxDate")),
  };
}

/** Pull may omit the country code, and the number would then not match the push's phone. */
function pulledPhone(msisdn: string | null): string | null {
  return payerPhone(msisdn)?.replace(/^0?([17]\d{8})$/, "254$1") ?? null;
}
