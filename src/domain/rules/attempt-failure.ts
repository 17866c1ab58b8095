import type { Draft } from "../draft.ts";
import type { Attempt } from "../records.ts";
import { attemptView, orderSummary } from "../views.ts";
import { requireOrder } from "./order-money.ts";

/** A failure changes only the attempt. It never undoes a success, and a later success overrides it. */
export function failAttempt(draft: Draft, attempt: Attempt, failure: Attempt["failure"], retryable = false): Attempt {
  if (attempt.status === "succeeded") return attempt;
  const asking = attempt.asking && retryable;
  if (attempt.status === "failed")
    return asking === attempt.asking ? attempt : draft.put("attempts", { ...attempt, asking });

  const failed = draft.put("attempts", { ...attempt, status: "failed", failure, asking });
  const order = orderSummary(requireOrder(draft, attempt.orderReference));
  draft.raise("attempt.failed", [attempt.id], { attempt: attemptView(failed), order }, attempt.orderId);
  return failed;
}
