import type { ReactNode } from "react";
import type { OrderStory } from "../../../src/reports/views.ts";
import type { OrderSummary } from "../../../src/domain/views.ts";
import { AskProvider } from "../actions/ask-provider.tsx";
import { isPositive, subtract } from "../amounts.ts";
import { path } from "../api.ts";
import { dotted, money } from "../format.ts";
import { Callout, Card, Facts, Page } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { receiptNote } from "../parts/receipt-note.ts";
import { Badge, ORDER_TONES, OrderBadge, RECEIPT_TONES } from "../parts/status.tsx";
import { Story } from "../parts/story.tsx";
import { Amount, Time, Typed } from "../parts/values.tsx";
import { useGet } from "../queries.ts";
import { linkTo } from "../route.ts";
import { labels, orderWords, paymentWords } from "../words/money.ts";

export function OrderPage({ reference }: { reference: string }): ReactNode {
  const story = useGet<OrderStory>(path`orders/${reference}/story`);
  const { order, entries = [] } = story.data ?? {};
  // A provider can only be asked about a request to pay that it was sent.
  const canAsk = entries.some((entry) => entry.type === "attempt" && entry.attempt.status !== "succeeded");
  return (
    <Page
      title={orderWords.title(reference)}
      back="orders"
      badges={
        order && (
          <>
            <OrderBadge status={order.status} />
            {order.late && <Badge tone="warning">{paymentWords.late}</Badge>}
          </>
        )
      }
      actions={order && canAsk && <AskProvider order={order} />}
    >
      <Loaded query={story}>
        {(loaded) => (
          <>
            <Verdict order={loaded.order} />
            <Unconfirmed story={loaded} />
            <div className="columns facts-first">
              <Details order={loaded.order} />
              <Story {...loaded} />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Verdict({
  order: { status, amount, amountPaid, amountRefunded, currency },
}: {
  order: OrderSummary;
}): ReactNode {
  const excess = amount && subtract(amountPaid, amountRefunded, amount);
  return (
    <Callout tone={ORDER_TONES[status]}>
      {orderWords.meanings[status]} {excess && isPositive(excess) && orderWords.excess(money(excess, currency))}
    </Callout>
  );
}

/** The order's payments that the provider has not confirmed exactly. */
function Unconfirmed({ story: { order, entries } }: { story: OrderStory }): ReactNode {
  return entries.map((entry) => {
    if (entry.type !== "payment" || entry.payment.order !== order.reference) return null;
    const { id, amount, currency, receipt } = entry.payment;
    const note = receiptNote(entry.payment);
    return (
      note && (
        <Callout key={id} tone={RECEIPT_TONES[receipt]}>
          <a href={linkTo("payments", id)}>{dotted(money(amount, currency), paymentWords.receipts[receipt])}</a>
          {note}
        </Callout>
      )
    );
  });
}

function Details({ order }: { order: OrderSummary }): ReactNode {
  const { status, amount, amountPaid, amountRefunded, currency, expiresAt, metadata } = order;
  const shown = (value: string): ReactNode => <Amount amount={value} currency={currency} />;
  const due = amount && status === "partially_paid" && subtract(amount, subtract(amountPaid, amountRefunded));
  const fromShop = Object.entries(metadata ?? {});
  return (
    <div className="stack">
      <Card title={labels.details}>
        <Facts
          facts={[
            [labels.amount, amount ? shown(amount) : orderWords.anyAmount],
            [labels.received, shown(amountPaid)],
            [labels.refunded, isPositive(amountRefunded) && shown(amountRefunded)],
            [labels.due, due && shown(due)],
            [labels.created, <Time at={order.createdAt} />],
            [labels.expires, expiresAt && <Time at={expiresAt} />],
          ]}
        />
      </Card>
      {fromShop.length > 0 && (
        <Card title={orderWords.metadata}>
          <Facts
            facts={fromShop.map(([name, value]) => [
              name,
              <Typed text={typeof value === "string" ? value : JSON.stringify(value)} />,
            ])}
          />
        </Card>
      )}
    </div>
  );
}
