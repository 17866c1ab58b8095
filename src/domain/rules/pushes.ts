import type { Draft } from "../draft.ts";
import { expectedOfPush, withExpected } from "../expected.ts";
import { need } from "../needs.ts";
import type { Attempt, Payment } from "../records.ts";
import { paymentOf, succeed } from "./attempt-payment.ts";
import { attach, match, matchAgain } from "./matching.ts";
import { newProvisional } from "./new-payment.ts";
import { forReview } from "./review-task.ts";

/** The provider says that a push was paid, and gives no receipt. Unless the push has a payment, it gets a provisional one. */
export function bookPush(draft: Draft, attempt: Attempt, providerRef: string): { payment: Payment; created: boolean } {
  const expected = expectedOfPush(attempt, providerRef, draft.account(attempt.account));
  const named = draft.one(need.paymentByKey(attempt.account, `request:${providerRef}`));
  const known = named ?? paymentOf(draft, attempt);
  let payment = known ?? match(draft, newProvisional(draft, attempt, expected), "after");
  if (named) {
    if (named.expected?.attemptId !== attempt.id) payment = attach(draft, named, attempt);
  } else if (known?.expected?.attemptId === attempt.id) {
    // A person's entry was this push's payment. The provider now agrees that there is one.
    const proven = withExpected(known, { ...expected, typedId: known.expected.typedId });
    payment = matchAgain(draft, draft.put("payments", forReview(draft, proven)), "by_time");
  } else if (known?.providerRef === null) {
    payment = draft.put("payments", { ...known, providerRef });
  }
  succeed(draft, attempt, payment);
  return { payment, created: !known && payment.provisional && draft.isNew(payment) };
}
