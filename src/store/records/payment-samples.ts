// A few of an account's payments, chosen by who reported them first, to test one source against another.
import { sql, type RawBuilder } from "kysely";
import type { Payment } from "../../domain/records.ts";
import type { Window } from "../../domain/time.ts";
import { decode } from "../columns.ts";
import { postFilter } from "../pages.ts";
import type { Store } from "../store.ts";

// A provider may report a refunded payment in another way, or not at all, so none is used to test it.
const SAMPLES = {
  expectedInListing: sql`source in ('callback', 'lookup') and provisional = 0 and refunded_minor = 0`,
  expectedInLookup: sql`source in ('callback', 'listing') and attempt_id is not null and refunded_minor = 0`,
  // Some providers list money that they send no callback for, such as payments at a counter.
  foundWithoutCallback: sql`(source = 'lookup' or (source = 'listing' and order_id is not null))`,
} satisfies Record<string, RawBuilder<unknown>>;

/** Of those paid within the window, the latest first unless `order` is `asc`. */
export async function samplePayments(
  store: Store,
  account: string,
  sample: keyof typeof SAMPLES,
  { from, to, limit, order = "desc" }: Window & { limit: number; order?: "asc" | "desc" },
): Promise<Payment[]> {
  const rows = await store.read
    .selectFrom("payments")
    .selectAll()
    .where("account", "=", account)
    .where("paidAt", ">=", from)
    .where("paidAt", "<", to)
    .where(postFilter(sql`${SAMPLES[sample]} and state not in ('paired', 'merged', 'voided')`))
    .orderBy("paidAt", order)
    .limit(limit)
    .execute();
  return rows.map((row) => decode("payments", row));
}
