import { DAY, isoTime } from "../../domain/time.ts";
import type { Listing } from "../provider.ts";
import { cursorGuard } from "../shared/answers.ts";
import type { Api, ApiCall } from "../shared/client.ts";
import type { Fields } from "../shared/fields.ts";
import { readRows } from "../shared/readings.ts";
import { readRefund, readTransaction } from "./read.ts";
import type { Settings } from "./settings.ts";

const PER_PAGE = "100";
// A refund is listed by the day it was asked for, and can be processed weeks later.
const REFUND_LOOKBACK_MS = 30 * DAY;

export const listing: Listing<Settings> = {
  overlapMs: 2 * DAY,
  async *pages({ from, to }, { api }) {
    for await (const rows of transactionPages(api, { from: isoTime(from), to: isoTime(to) })) {
      yield readRows(rows, "id", (row) => [readTransaction(row)].filter(({ kind }) => kind === "received"));
    }
    for await (const rows of refundPages(api, { from: isoTime(from - REFUND_LOOKBACK_MS), to: isoTime(to) })) {
      yield readRows(rows, "id", readRefund);
    }
  },
};

// Not filtered by status: a payment that was refunded is listed as `reversed`.
async function* transactionPages(api: Api, filter: ApiCall["query"]): AsyncIterable<Fields[]> {
  const advance = cursorGuard();
  let next: string | undefined;
  do {
    const query = { ...filter, perPage: PER_PAGE, use_cursor: "true", next };
    const page = (await api.call({ path: "/transaction", query })).success;
    yield page.list("data");
    const cursor = page.object("meta").optionalText("next");
    next = cursor === null || cursor === "null" ? undefined : advance(cursor);
  } while (next !== undefined);
}

export async function* refundPages(api: Api, filter: ApiCall["query"]): AsyncIterable<Fields[]> {
  for (let number = 1; ; number++) {
    const query = { ...filter, perPage: PER_PAGE, page: String(number) };
    const page = (await api.call({ path: "/refund", query })).success;
    const rows = page.list("data");
    yield rows;
    if (rows.length === 0 || number >= Number(page.object("meta").text("pageCount"))) return;
  }
}
