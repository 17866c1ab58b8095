import type { Reading } from "../../domain/report.ts";
import { DAY, SECOND } from "../../domain/time.ts";
import type { Listing } from "../provider.ts";
import { cursorGuard } from "../shared/answers.ts";
import { NoAnswer } from "../shared/failures.ts";
import type { Fields } from "../shared/fields.ts";
import { readRows } from "../shared/readings.ts";
import { unixSeconds } from "../shared/times.ts";
import { readDispute, readIntent, readRefund, WITH_BALANCE_ROW, WITH_FEE } from "./objects.ts";
import type { Settings } from "./settings.ts";

interface Resource {
  path: string;
  /** Stripe lists by creation time. A row this much older than the window can still complete within it. */
  lookbackMs: number;
  expand?: string;
  read: (row: Fields) => Reading[];
}

const RESOURCES: readonly Resource[] = [
  {
    path: "/v1/payment_intents",
    lookbackMs: 0,
    expand: `data.${WITH_FEE}`,
    read: (row) => (row.text("status") === "succeeded" ? [readIntent(row)] : []),
  },
  { path: "/v1/refunds", lookbackMs: 30 * DAY, expand: `data.${WITH_BALANCE_ROW}`, read: readRefund },
  { path: "/v1/disputes", lookbackMs: 120 * DAY, read: readDispute },
];

export const listing: Listing<Settings> = {
  overlapMs: 3 * DAY,
  async *pages({ from, to }, { api }) {
    for (const { path, lookbackMs, expand, read } of RESOURCES) {
      const advance = cursorGuard();
      const filter = {
        "created[gte]": unixSeconds(Math.max(0, from - lookbackMs)),
        "created[lt]": unixSeconds(to + SECOND - 1),
        "expand[]": expand,
        limit: "100",
      };
      let after: string | undefined;
      do {
        const page = (await api.call({ path, query: { ...filter, starting_after: after } })).success;
        const rows = page.list("data");
        yield readRows(rows, "id", read);
        after = page.text("has_more") === "true" ? advance(lastIdOf(rows)) : undefined;
      } while (after !== undefined);
    }
  },
};

function lastIdOf(rows: readonly Fields[]): string {
  const last = rows.at(-1);
  if (!last) throw new NoAnswer("Stripe says that more rows follow an empty page.");
  return last.text("id");
}
