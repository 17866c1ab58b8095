import type { ReactNode } from "react";
import type { OrderStatus, Payment } from "../../../src/domain/records.ts";
import type { PaymentView, ReceiptState } from "../../../src/domain/views.ts";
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
  walk_in: "good",
  paired: "info",
  merged: "neutral",
  voided: "neutral",
};

export const RECEIPT_TONES: Record<ReceiptState, Tone> = { confirmed: "good", inferred: "info", none: "warning" };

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

/** It has no receipt of its own, though it may be paired with one. */
export function isProvisional({ receipt, pairedWith }: PaymentView): boolean {
  return receipt === "none" || (receipt === "inferred" && pairedWith !== null);
}

/** Marks a payment or refund that the provider has not confirmed exactly. */
export function ReceiptBadge({ receipt }: { receipt: ReceiptState }): ReactNode {
  return receipt !== "confirmed" && <Badge tone={RECEIPT_TONES[receipt]}>{paymentWords.receipts[receipt]}</Badge>;
}

export function PaymentBadge({ payment }: { payment: PaymentView }): ReactNode {
  return (
    <>
      <StateBadge payment={payment} /> {payment.state !== "voided" && <ReceiptBadge {...payment} />}
    </>
  );
}

function StateBadge({ payment }: { payment: PaymentView }): ReactNode {
  const { state, amountRefunded } = payment;
  if (isSpent(payment)) return <Badge tone="info">{labels.refunded}</Badge>;
  if (state === "applied" && isPositive(amountRefunded))
    return <Badge tone="info">{paymentWords.partlyRefunded}</Badge>;
  return <Badge tone={PAYMENT_TONES[state]}>{paymentWords.states[state]}</Badge>;
}

export function JobBadge({ state }: { state: JobState }): ReactNode {
  return <Badge tone={JOB_TONES[state]}>{messageWords.states[state]}</Badge>;
}
