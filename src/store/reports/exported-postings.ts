import type { Posting } from "../../domain/records.ts";
import type { Store } from "../store.ts";
import type { Stored } from "../tables.ts";

const SLICE = 250;

export type ExportedPosting = Stored<Posting> & {
  sequence: number;
  account: string | null;
  transactionId: string | null;
  orderReference: string | null;
};

/** Every posting made so far, oldest first, a slice at a time. */
export async function* allPostings(store: Store): AsyncIterable<ExportedPosting[]> {
  const watermark = await store.committedWatermark("postings");
  for (let after = 0; after < watermark; after += SLICE) {
    yield await store.read
      .selectFrom("postings")
      .leftJoin("payments", "payments.id", "postings.paymentId")
      .leftJoin("orders", "orders.id", "postings.orderId")
      .selectAll("postings")
      .select(["payments.account", "payments.transactionId", "orders.reference as orderReference"])
      .where("sequence", ">", after)
      .where("sequence", "<=", Math.min(after + SLICE, watermark))
      .orderBy("sequence")
      .execute();
  }
}
