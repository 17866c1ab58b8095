import type { ReactNode } from "react";
import type { PaymentStory } from "../../../src/api/insight/views.ts";
import type { RefundView } from "../../../src/domain/views.ts";
import { PaymentActions, UndoRefund } from "../actions/payment.tsx";
import { path } from "../api.ts";
import { dotted, money, time } from "../format.ts";
import { Item } from "../parts/item.tsx";
import { Callout, Card, Page } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { PaymentFacts } from "../parts/payment-facts.tsx";
import { Badge, isSpent, PAYMENT_TONES, PaymentBadge } from "../parts/status.tsx";
import { Story } from "../parts/story.tsx";
import { Amount } from "../parts/values.tsx";
import { useGet, usePayment } from "../queries.ts";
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
            {isSpent(payment) ? (
              <Callout tone="info">{paymentWords.refundedInFull}</Callout>
            ) : (
              <Callout tone={PAYMENT_TONES[payment.state]}>{paymentWords.meanings[payment.state]}</Callout>
            )}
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

function Refunds({ refunds }: { refunds: RefundView[] }): ReactNode {
  return (
    <Card title={paymentWords.refunds}>
      <ul className="items">
        {refunds.map((refund) => (
          <Item
            key={refund.id}
            icon="back"
            title={<Amount {...refund} />}
            end={refund.undoneAt && <Badge tone="neutral">{paymentWords.undone}</Badge>}
          >
            <p className="aside">{dotted(time(refund.refundedAt), refund.transactionId)}</p>
            <div className="row">{!refund.undoneAt && <UndoRefund refund={refund} />}</div>
          </Item>
        ))}
      </ul>
    </Card>
  );
}
