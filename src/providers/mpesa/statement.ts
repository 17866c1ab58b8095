import type { StatementLayout } from "../../statements/layout.ts";

const shared = {
  currency: "KES",
  timezone: "Africa/Nairobi",
  dateOrder: "day-first",
  decimalMark: ".",
  typed: true,
  idCase: "upper",
  rows: [
    { status: ["Failed", "Cancelled", "Declined", "Expired", "Pending", "Authorized"], is: "ignored" },
    { status: "Completed", typeHas: "Reversal", money: "out", is: "refund" },
    {
      status: "Completed",
      typeHas: ["Reversal", "Settlement Account", "MMF", "Withdrawal of funds", "Business Transfer"],
      is: "transfer",
    },
    // A payout's charge is no fee on a collection.
    {
      status: "Completed",
      typeHas: ["Withdrawal", "Business Payment", "Salary Payment", "Promotion Payment", "B2C"],
      money: "out",
      is: "transfer",
    },
    { status: "Completed", typeHas: "Charge", money: "out", is: "fee" },
    { status: "Completed", typeHas: "Charge", is: "unknown" },
    { status: "Completed", money: "in", is: "payment" },
    { status: "Completed", money: "out", is: "transfer" },
  ],
} satisfies Partial<StatementLayout>;

const columns = {
  transactionId: "Receipt No.",
  time: "Completion Time",
  status: "Transaction Status",
  // Only the opening phrase is M-Pesa's. The rest is the customer's text, and may well say "Charge".
  type: { name: "Details", before: [" from ", " by ", " Acc."] },
};

export const mpesaStatements: readonly StatementLayout[] = [
  {
    ...shared,
    name: "mpesa-classic",
    columns: {
      ...columns,
      amount: "Paid In",
      amountOut: "Withdrawn",
      currency: "Currency",
      reference: "A/C No.",
      originalTransactionId: "Linked Transaction ID",
      payerPhone: { name: "Other Party Info", before: " - " },
      payerName: { name: "Other Party Info", after: " - " },
    },
    optional: ["currency", "reference", "originalTransactionId", "payerPhone", "payerName"],
    labels: {
      merchantNumber: "Short Code",
      from: "From",
      to: "To",
      totalIn: "Total Paid In",
      totalOut: "Total Withdrawn",
    },
  },
  {
    ...shared,
    name: "mpesa-short",
    columns: {
      ...columns,
      amount: "Paid In (KSHs)",
      amountOut: "Withdrawn (KSHs)",
      reference: { name: "Details", after: " Acc.", before: " via " },
      payerPhone: { name: "Details", after: " from ", before: " - " },
      payerName: { name: "Details", after: " - ", before: [" Acc.", " via "] },
    },
  },
];
