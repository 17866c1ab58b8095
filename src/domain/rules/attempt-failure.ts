import type { UnitOfWork } from "../unit-of-work.ts";
import type { Attempt } from "../records.ts";
import { attemptView, orderSummary } from "../views.ts";
import { requireOrder } from "./order-money.ts";

/** A failure changes only the attempt. It never undoes a success, and a later success overrides it. */
export function failAttempt(
  work: UnitOfWork,
  attempt: Attempt,
  failure: Attempt["failure"],
  retryable = false,
): Attempt {
  if (attempt.status === "succeeded") return attempt;
  const asking = attempt.asking && retryable;
  if (attempt.status === "failed")
    return asking === attempt.asking ? attempt : work.put("attempts", { ...attempt, asking });

  const failed = work.put("attempts", { ...attempt, status: "failed", failure, asking });
  const order = orderSummary(requireOrder(work, attempt.orderReference));
  work.raise("attempt.failed", [attempt.id], { attempt: attemptView(failed), order }, attempt.orderId);
  return failed;
}
