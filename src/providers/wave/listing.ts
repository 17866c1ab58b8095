import type { Alert, Reading } from "../../domain/report.ts";
import { DAY, HOUR, isoTime } from "../../domain/time.ts";
import type { Listing } from "../provider.ts";
import { cursorGuard } from "../shared/answers.ts";
import type { Api } from "../shared/client.ts";
import type { Fields } from "../shared/fields.ts";
import { looseMoney, optionalId, payerPhone, readRows, requiredId } from "../shared/readings.ts";
import { parseTime } from "../shared/times.ts";
import { grossAndFee, typedReference } from "./read.ts";
import type { Settings } from "./settings.ts";

const REFUNDS = new Set(["api_checkout_refund", "merchant_payment_refund"]);
const NOT_COLLECTIONS = /^(?:api_payout|bulk_payment|merchant_sweep)/;

export const listing: Listing<Settings> = {
  overlapMs: 2 * HOUR,
  async *pages({ from, to }, { api, settings }) {
    for (let day = from - (from % DAY); day < to; day += DAY) {
      for await (const rows of dayPages(day, api)) {
        // Wave lists whole days. Rows that earlier sweeps have read need no second look.
        const fresh = rows.filter((row) => (timeOf(row) ?? from) >= from);
        const sessions = await fetchSessionIds(fresh, api);
        yield readRows(fresh, "transaction_id", (row) => readRow(row, settings, sessions.get(row)));
      }
    }
  },
};

/** The rows of the UTC day that holds `time`. */
export async function* dayPages(time: number, api: Api): AsyncIterable<Fields[]> {
  const date = isoTime(time).slice(0, 10);
  const advance = cursorGuard();
  let after: string | undefined;
  do {
    // A payment to a cashier's QR code is in a subaccount, which Wave leaves out by default.
    const query = { date, after, include_subaccounts: "true" };
    const page = (await api.call({ path: "/v1/transactions", query })).success;
    yield page.list("items");
    const info = page.object("page_info");
    after = info.text("has_next_page") === "true" ? advance(info.text("end_cursor")) : undefined;
  } while (after !== undefined);
}

export function readRow(row: Fields, settings: Settings, foundSessionId?: string): Reading[] {
  const type = row.optionalText("transaction_type") ?? "";
  if (NOT_COLLECTIONS.test(type)) return [];
  const id = requiredId(row, "transaction_id");
  const sessionId = optionalId(row, "checkout_api_session_id") ?? foundSessionId;
  const isOut = row.text("amount").startsWith("-");
  const isReversal = row.optionalText("is_reversal") === "true";
  const occurredAt = timeOf(row);

  if (type.startsWith("b2b_payment")) {
    // A payment that we made to a business goes out, and its reversal comes in.
    if (isOut !== (isReversal || type === "b2b_payment_reversal")) return [];
    return [unexplained(row, isOut ? "the reversal of a business payment" : "a business payment")];
  }
  if (REFUNDS.has(type) || (isReversal && isOut)) {
    return [{ kind: "refunded", inFull: true, originalTransactionId: id, providerRef: sessionId, occurredAt }];
  }
  if (isOut || isReversal) return [];
  // Without the session's id, a checkout that its callback spelled another way would be counted twice.
  if (!sessionId && type !== "merchant_payment") return [unexplained(row, `money in (${type || "no type"})`)];

  const reference = row.optionalText("client_reference");
  return [
    {
      kind: "received",
      transactionId: id,
      providerRef: sessionId,
      ...(sessionId || reference ? { reference } : typedReference(row, settings)),
      ...grossAndFee(row),
      payer: { phone: payerPhone(row.looseText("counterparty_mobile")), name: row.looseText("counterparty_name") },
      occurredAt,
    },
  ];
}

async function fetchSessionIds(rows: readonly Fields[], api: Api): Promise<Map<Fields, string>> {
  const sessions = new Map<Fields, string>();
  for (const row of rows) {
    const id = optionalId(row, "transaction_id");
    const isCheckout = row.looseText("transaction_type") === "api_checkout";
    if (!id || !isCheckout || optionalId(row, "checkout_api_session_id")) continue;
    const reply = await api.call({ path: "/v1/checkout/sessions", query: { transaction_id: id } });
    const sessionId = reply.status === 404 ? null : optionalId(reply.success, "id");
    if (sessionId) sessions.set(row, sessionId);
  }
  return sessions;
}

function unexplained(row: Fields, what: string): Alert {
  const transactionId = requiredId(row, "transaction_id");
  const amount = row.text("amount");
  return {
    kind: "alert",
    about: "unexplained",
    id: amount.startsWith("-") ? `${transactionId}:reversal` : transactionId,
    transactionId,
    money: looseMoney(amount.replace("-", ""), row.looseText("currency")),
    occurredAt: timeOf(row),
    detail: `Wave lists ${what} under ${transactionId}, which its callback may not share. Book it if it is missing.`,
  };
}

function timeOf(row: Fields): number | null {
  return parseTime(row.looseText("timestamp"));
}
