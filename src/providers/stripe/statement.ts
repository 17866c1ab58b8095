import type { StatementLayout } from "../../statements/layout.ts";

const shared = { timezone: "UTC", decimalMark: "." } satisfies Partial<StatementLayout>;

// The merchant chooses the columns, so few can be insisted on.
const balanceReport = {
  ...shared,
  name: "stripe-balance-report",
  columns: {
    transactionId: "payment_intent_id",
    providerRef: "payment_intent_id",
    time: "created_utc",
    type: "reporting_category",
    amount: "gross",
    currency: "currency",
    fee: "fee",
    refundId: "source_id",
    reference: "payment_metadata[reference]",
    payerName: "customer_name",
    payerEmail: "customer_email",
  },
  optional: ["time", "fee", "refundId", "reference", "payerName", "payerEmail"],
  rows: [
    { type: "charge", is: "payment" },
    { type: "refund", is: "refund" },
    { type: "partial_capture_reversal", is: "uncaptured" },
    {
      type: ["payout", "payout_reversal", "fee", "tax", "topup", "topup_reversal", "transfer", "transfer_reversal"],
      is: "transfer",
    },
  ],
} satisfies StatementLayout;

export const stripeStatements: readonly StatementLayout[] = [
  {
    ...balanceReport,
    // `gross` is converted to the settlement currency; the order was paid in the customer's.
    name: "stripe-balance-report-converted",
    columns: {
      ...balanceReport.columns,
      amount: ["customer_facing_amount", "gross"],
      currency: ["customer_facing_currency", "currency"],
      feeCurrency: "currency",
    },
    with: ["customer_facing_amount", "customer_facing_currency"],
  },
  balanceReport,
  {
    ...shared,
    name: "stripe-payments-export",
    columns: {
      transactionId: "PaymentIntent ID",
      providerRef: "PaymentIntent ID",
      time: ["Created date (UTC)", "Created (UTC)"],
      status: "Status",
      type: "Captured",
      amount: "Amount",
      currency: "Currency",
      fee: "Fee",
      feeCurrency: "Converted Currency",
      refundedSoFar: "Amount Refunded",
      reference: "reference (metadata)",
      payerEmail: "Customer Email",
    },
    optional: ["time", "type", "fee", "feeCurrency", "refundedSoFar", "reference", "payerEmail"],
    rows: [
      // An authorisation that was released is also called Refunded, though no money moved.
      { status: "Refunded", type: false, is: "ignored" },
      { status: ["Paid", "Refunded", "Partially refunded"], is: "payment" },
      { status: ["Failed", "Canceled", "Incomplete", "Pending", "Processing", "Uncaptured", "Blocked"], is: "ignored" },
      { status: ["requires_payment_method", "requires_confirmation", "requires_action"], is: "ignored" },
    ],
  },
];
