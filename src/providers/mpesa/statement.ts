import type { StatementLayout } from "../../statements/layout.ts";

/** Words in the opening phrases of paybill and till payments, such as "Small Business Pay Bill". */
const PAYMENT = ["Pay Bill", "Pay Utility", "Pay Merchant", "Merchant Payment", "Buy Goods", "FSI to Merchant"];

/** The organisation's own money, moving between its accounts or to and from its bank. */
const OWN_TRANSFER = [
  "Organization Funds Transfer",
  "Organization Settlement",
  "Settlement Account",
  "Working Account",
  "MMF",
  "Deposit of funds",
  "Withdrawal of funds",
  "Business Transfer",
];

const PAYOUT = [
  "Withdrawal",
  "Business Payment",
  "Salary Payment",
  "Promotion Payment",
  "B2C",
  "Merchant to Customer",
  "Merchant Customer Payment",
];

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
    { status: "Completed", typeHas: ["Reversal", ...OWN_TRANSFER], is: "transfer" },
    // A payout's charge is no fee on a collection.
    { status: "Completed", typeHas: PAYOUT, money: "out", is: "transfer" },
    { status: "Completed", typeHas: "Charge", money: "out", is: "fee" },
    // Such a row may name a kind of payment too, as "Pay Bill Charge" does, but it is no sale.
    { status: "Completed", typeHas: ["Charge", "Refund", "Commission"], is: "unknown" },
    { status: "Completed", typeHas: PAYMENT, money: "in", is: "payment" },
    // The organisation paid someone else's paybill or till.
    { status: "Completed", typeHas: PAYMENT, money: "out", is: "transfer" },
  ],
} satisfies Partial<StatementLayout>;

const columns = {
  transactionId: "Receipt No.",
  time: "Completion Time",
  status: "Transaction Status",
  // Only the opening phrase is M-Pesa's. The rest is the customer's text, and may well say "Charge".
  type: { name: "Details", before: [" from ", " by ", " - ", " Acc."] },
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
