import type { ReactNode } from "react";
import type { OrderStatus, Payment } from "../../../src/domain/records.ts";
import type { PaymentView } from "../../../src/domain/views.ts";
import type { JobState } from "../../../src/store/tables.ts";
import { isPositive } from "../amounts.ts";
import { labels, orderWords, paymentWords } from "../words/money.ts";
import { messageWords } from "../words/story.ts";
import { Icon, type IconName } from "./icon.tsx";

export type Tone = "neutral" | "good" | "warning" | "bad" | "info";

export const ORDER_TONES: Record<OrderStatus, Tone> = {
  open: "info",
  pending: "neutral",
  partially_paid: "warning",
  paid: "good",
  refunded: "info",
  expired: "neutral",
  cancelled: "neutral",
};

export const PAYMENT_TONES: Record<Payment["state"], Tone> = {
  applied: "good",
  unmatched: "warning",
  other: "neutral",
};

export const JOB_TONES: Record<JobState, Tone> = {
  queued: "info",
  running: "info",
  dead: "bad",
  held: "warning",
  done: "good",
  discarded: "neutral",
};

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function Mark({ tone, icon }: { tone: Tone; icon: IconName }): ReactNode {
  return (
    <span className={`mark ${tone}`}>
      <Icon name={icon} />
    </span>
  );
}

export function OrderBadge({ status }: { status: OrderStatus }): ReactNode {
  return <Badge tone={ORDER_TONES[status]}>{orderWords.statuses[status]}</Badge>;
}

export function isSpent({ amount, amountRefunded }: PaymentView): boolean {
  return amountRefunded === amount;
}

export function PaymentBadge({ payment }: { payment: PaymentView }): ReactNode {
  const { state, amountRefunded } = payment;
  if (isSpent(payment)) return <Badge tone="info">{labels.refunded}</Badge>;
  if (state === "applied" && isPositive(amountRefunded))
    return <Badge tone="info">{paymentWords.partlyRefunded}</Badge>;
  return <Badge tone={PAYMENT_TONES[state]}>{paymentWords.states[state]}</Badge>;
}

export function JobBadge({ state }: { state: JobState }): ReactNode {
  return <Badge tone={JOB_TONES[state]}>{messageWords.states[state]}</Badge>;
}
