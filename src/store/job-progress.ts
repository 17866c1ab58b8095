import type { Store } from "./store.ts";

/** Replaces a running task's payload, so that its next try starts from there even if this one is cut short. */
export async function saveProgress(store: Store, id: number, payload: object): Promise<void> {
  await store.write((transaction) =>
    transaction
      .updateTable("jobs")
      .set({ payload: JSON.stringify(payload) })
      .where("id", "=", id)
      .execute(),
  );
}
