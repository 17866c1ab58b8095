// Waits for a person to pay, and then for every source to show the payment.
import type { App } from "../../app.ts";
import { SECOND } from "../../domain/time.ts";
import type { Account } from "../../providers/account.ts";
import { listRejections } from "../../store/records/notices.ts";
import { progress } from "../progress.ts";
import { isPaid, judge, type Evidence } from "./checks.ts";
import type { Recorder } from "./recorder.ts";
import { askListing, askLookup, listingWindow, readStored, type Answer } from "./sources.ts";

const READ_EVERY_MS = 3 * SECOND;
/** M-Pesa's sandbox allows five calls a minute, and the server needs some of them. */
const ASK_EVERY_MS = 30 * SECOND;

export interface Watch {
  app: App;
  account: Account;
  reference: string;
  recorder: Recorder;
  /** How long a person has to pay. */
  waitMs: number;
  /** How long the other sources have, once one shows the payment. */
  lagMs: number;
  sleep: (delayMs: number) => Promise<void>;
}

export async function watch({ app, account, reference, recorder, waitMs, lagMs, sleep }: Watch): Promise<Evidence> {
  const { clock, store } = app.engine;
  let lookup: Answer = { type: "unchecked", reason: "It has not been asked." };
  let listing: Answer = lookup;
  let deadline = clock.now() + waitMs;
  let askAt = clock.now() + ASK_EVERY_MS;
  let paid = false;
  for (;;) {
    const stored = await readStored(app, account, reference);
    // The attempt's last failure ends the wait only once the server has stopped asking: some can be paid after failing.
    const failed = !paid && stored.attempt?.status === "failed" && !stored.attempt.asking;
    const isLast = failed || clock.now() >= deadline;
    if (isLast || clock.now() >= askAt) {
      if (!showsPayment(lookup)) lookup = await recorder.during("lookup", () => askLookup(stored));
      if ((paid || isLast) && !showsPayment(listing)) {
        const [window, lookedUp] = [listingWindow(stored), lookup];
        listing = await recorder.during("listing", () => askListing(stored, window, lookedUp), window);
      }
      askAt = clock.now() + ASK_EVERY_MS;
    }
    const rejection = (await listRejections(store)).find(
      (row) => row.account === account.name && row.rejectedAt >= stored.order.createdAt,
    );
    const evidence = { stored, lookup, listing, rejection };
    if (!paid && isPaid(evidence)) {
      [paid, deadline, askAt] = [true, clock.now() + lagMs, clock.now()];
      if (isLast && lagMs === 0) return evidence;
      continue;
    }
    const missing = judge(evidence).flatMap(({ check, status }) => (status === "problem" ? check : []));
    if (isLast || missing.length === 0) return evidence;
    const left = `${Math.ceil((deadline - clock.now()) / SECOND)} s left`;
    progress(paid ? `Paid. Waiting for the ${missing.join(", ")} (${left})…` : `Waiting for the payment (${left})…`);
    await sleep(READ_EVERY_MS);
  }
}

function showsPayment(answer: Answer): boolean {
  return answer.type === "answered" && answer.reports.length > 0;
}
