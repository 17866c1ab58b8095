import type { ReactNode } from "react";
import type { PaymentView } from "../../../src/domain/views.ts";
import { isPositive } from "../amounts.ts";
import { labels, paymentWords } from "../words/money.ts";
import { Facts } from "./layout.tsx";
import { ReceiptBadge } from "./status.tsx";
import { Amount, OrderLink, phoneOf, Time } from "./values.tsx";

export function PaymentFacts({ payment }: { payment: PaymentView }): ReactNode {
  const { order, payer, amountRefunded, currency, fee, feeCurrency } = payment;
  return (
    <Facts
      facts={[
        [
          labels.receipt,
          <>
            {payment.transactionId ?? paymentWords.noReceipt}{" "}
            {payment.state !== "voided" && <ReceiptBadge {...payment} />}
          </>,
        ],
        [labels.amount, <Amount {...payment} />],
        [labels.refunded, isPositive(amountRefunded) && <Amount amount={amountRefunded} currency={currency} />],
        [labels.fee, fee && <Amount amount={fee} currency={feeCurrency} />],
        [labels.order, order && <OrderLink reference={order} />],
        [labels.referenceGiven, payment.attempt === null && payment.reference],
        [labels.customer, payer?.name],
        [labels.phone, phoneOf(payment)],
        [labels.email, payer?.email],
        [labels.date, <Time at={payment.paidAt} exact />],
        [labels.account, payment.account],
        [labels.providerRef, payment.providerRef],
        [labels.source, paymentWords.sources[payment.source]],
      ]}
    />
  );
}
