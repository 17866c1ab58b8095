import type { StatementLayout } from "../../statements/layout.ts";

const shared = {
  optional: ["currency", "fee", "payerName", "payerEmail"],
  decimalMark: ".",
} satisfies Partial<StatementLayout>;

const columns = {
  transactionId: "Transaction ID",
  time: "Transaction Date",
  amount: "Amount Paid",
  currency: "Currency",
  fee: ["Total Fees", "Paystack Fees"],
  reference: "Reference",
  providerRef: "Reference",
  payerName: "Customer (fullname)",
  payerEmail: "Customer (email)",
};

export const paystackStatements: readonly StatementLayout[] = [
  {
    ...shared,
    name: "paystack-transactions",
    columns: { ...columns, status: "Status", requestedAmount: "Requested Amount" },
    optional: [...shared.optional, "requestedAmount"],
    rows: [
      // The refund of a `reversal-pending` payment has not been made yet.
      { status: ["success", "reversal-pending"], is: "payment" },
      { status: "reversed", is: "reversed_payment" },
      { status: ["failed", "abandoned", "ongoing", "pending", "processing", "queued"], is: "ignored" },
    ],
  },
  {
    ...shared,
    name: "paystack-payout",
    columns,
    // The file lists only the payout's charges, so a transactions export that lacks Status must not match.
    rows: [{ money: "in", is: "payment" }],
    without: ["Status", "Total Fees", "Channel", "Requested Amount"],
  },
];
