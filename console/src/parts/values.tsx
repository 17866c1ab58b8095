import type { ReactNode } from "react";
import type { PaymentView } from "../../../src/domain/views.ts";
import { money, time } from "../format.ts";
import { linkTo } from "../route.ts";

export function Amount({ amount, currency }: { amount: string | null; currency: string | null }): ReactNode {
  return amount !== null && currency !== null && <span className="amount">{money(amount, currency)}</span>;
}

export function Time({ at, exact }: { at: string; exact?: boolean }): ReactNode {
  return <time dateTime={at}>{time(at, exact)}</time>;
}

/** Isolated, so that direction marks in what a customer typed cannot turn the words or figures around it. */
export function Typed({ text }: { text: string | null | undefined }): ReactNode {
  return text && <bdi>{text}</bdi>;
}

export function OrderLink({ reference, label = reference }: { reference: string; label?: string }): ReactNode {
  return (
    <a href={linkTo("orders", reference)}>
      <Typed text={label} />
    </a>
  );
}

/** M-Pesa can give a hash in place of the number, which tells a person nothing. */
export function phoneOf({ payer }: PaymentView): string | null {
  return payer?.phone && !/^[0-9a-f]{64}$/i.test(payer.phone) ? payer.phone : null;
}
