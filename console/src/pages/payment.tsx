import type { ReactNode } from "react";
import type { PaymentStory } from "../../../src/reports/views.ts";
import type { PaymentView, RefundView } from "../../../src/domain/views.ts";
import { PaymentActions, UndoRefund } from "../actions/payment.tsx";
import { path } from "../api.ts";
import { dotted, money, time } from "../format.ts";
import { Item } from "../parts/item.tsx";
import { Callout, Card, Page } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { PaymentFacts } from "../parts/payment-facts.tsx";
import { receiptNote } from "../parts/receipt-note.ts";
import { Badge, isSpent, PAYMENT_TONES, PaymentBadge, RECEIPT_TONES, ReceiptBadge } from "../parts/status.tsx";
import { Story } from "../parts/story.tsx";
import { Amount } from "../parts/values.tsx";
import { useGet, usePayment } from "../queries.ts";
import { linkTo } from "../route.ts";
import { labels, paymentWords } from "../words/money.ts";

export function PaymentPage({ id }: { id: string }): ReactNode {
  const query = usePayment(id);
  const story = useGet<PaymentStory>(path`payments/${id}/story`);
  const { data } = query;
  return (
    <Page
      title={data ? money(data.amount, data.currency) : labels.payment}
      back="payments"
      badges={
        data && (
          <>
            <PaymentBadge payment={data} />
            {data.late && <Badge tone="warning">{paymentWords.late}</Badge>}
          </>
        )
      }
      actions={data && <PaymentActions payment={data} />}
    >
      <Loaded query={query}>
        {(payment) => (
          <>
            <Verdict payment={payment} />
            <div className="columns facts-first">
              <div className="stack">
                <Card title={labels.details}>
                  <PaymentFacts payment={payment} />
                </Card>
                {payment.refunds.length > 0 && <Refunds refunds={payment.refunds} />}
              </div>
              <Loaded query={story}>{(loaded) => <Story {...loaded} />}</Loaded>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Verdict({ payment }: { payment: PaymentView }): ReactNode {
  const { state, receipt, pairedWith } = payment;
  const note = receiptNote(payment);
  // With no receipt, it is too early to say that the money has arrived.
  const meaning = receipt === "none" && state !== "voided" ? null : paymentWords.meanings[state];
  const said = isSpent(payment) ? paymentWords.refundedInFull : meaning;
  return (
    <>
      {said && (
        <Callout tone={isSpent(payment) ? "info" : PAYMENT_TONES[state]}>
          {said}
          {state === "paired" && pairedWith && <a href={linkTo("payments", pairedWith)}>{paymentWords.toPair}</a>}
        </Callout>
      )}
      {note && <Callout tone={RECEIPT_TONES[receipt]}>{note}</Callout>}
    </>
  );
}

function Refunds({ refunds }: { refunds: RefundView[] }): ReactNode {
  return (
    <Card title={paymentWords.refunds}>
      <ul className="items">
        {refunds.map((refund) => (
          <Item
            key={refund.id}
            icon="back"
            title={<Amount {...refund} />}
            end={refund.undoneAt ? <Badge tone="neutral">{paymentWords.undone}</Badge> : <ReceiptBadge {...refund} />}
          >
            <p className="aside">{dotted(time(refund.refundedAt), refund.transactionId)}</p>
            {!refund.undoneAt && refund.receipt !== "confirmed" && <p>{paymentWords.refundNotes[refund.receipt]}</p>}
            <div className="row">{!refund.undoneAt && <UndoRefund refund={refund} />}</div>
          </Item>
        ))}
      </ul>
    </Card>
  );
}
