import type { ReactNode } from "react";
import type { PaymentView } from "../../../src/domain/views.ts";
import { Facts } from "../parts/layout.tsx";
import { Amount, Typed } from "../parts/values.tsx";
import { labels } from "../words/money.ts";

/** Says, inside a dialog, which payment it is about. */
export function PaymentLine({ payment }: { payment: PaymentView }): ReactNode {
  const { transactionId, reference, order } = payment;
  return (
    <Facts
      facts={[
        [labels.payment, <Amount {...payment} />],
        [labels.receipt, transactionId && <Typed text={transactionId} />],
        order
          ? [labels.order, <Typed text={order} />]
          : [labels.referenceGiven, reference && <Typed text={reference} />],
      ]}
    />
  );
}
