import type { ReactNode } from "react";
import type { OrderSummary, PaymentView } from "../../../src/domain/views.ts";
import { money } from "../format.ts";
import { linkTo } from "../route.ts";
import { labels, orderWords, paymentWords } from "../words/money.ts";
import { OrderBadge, PaymentBadge } from "./status.tsx";
import { Table, type Column } from "./table.tsx";
import { Amount, phoneOf, Time, Typed } from "./values.tsx";

interface Props<Row> {
  rows: Row[];
  more?: Column<Row>[];
}

export function PaymentTable<Row extends PaymentView>({ rows, more = [] }: Props<Row>): ReactNode {
  const columns: Column<Row>[] = [
    { label: labels.receipt, cell: ({ transactionId }) => <Typed text={transactionId ?? paymentWords.noReceipt} /> },
    { label: labels.amount, kind: "number", cell: (payment) => <Amount {...payment} /> },
    { label: labels.status, cell: (payment) => <PaymentBadge payment={payment} /> },
    { label: labels.order, kind: "wide", cell: ({ order }) => <Typed text={order} /> },
    {
      label: labels.customer,
      cell: (payment) => <Typed text={payment.payer?.name ?? phoneOf(payment) ?? payment.payer?.email} />,
    },
    { label: labels.account, kind: "wide", cell: ({ account }) => account },
    { label: labels.date, cell: ({ paidAt }) => <Time at={paidAt} /> },
  ];
  return <Table rows={rows} columns={[...columns, ...more]} link={({ id }) => linkTo("payments", id)} />;
}

export function OrderTable<Row extends OrderSummary>({ rows, more = [] }: Props<Row>): ReactNode {
  const columns: Column<Row>[] = [
    { label: labels.reference, cell: ({ reference }) => <Typed text={reference} /> },
    {
      label: labels.amount,
      kind: "number",
      cell: (order) => (order.amount ? <Amount {...order} /> : orderWords.anyAmount),
    },
    { label: labels.status, cell: ({ status }) => <OrderBadge status={status} /> },
    { label: labels.received, kind: "wide", cell: ({ amountPaid, currency }) => money(amountPaid, currency) },
    { label: labels.created, cell: ({ createdAt }) => <Time at={createdAt} /> },
  ];
  return <Table rows={rows} columns={[...columns, ...more]} link={({ reference }) => linkTo("orders", reference)} />;
}
