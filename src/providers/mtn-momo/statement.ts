import type { StatementLayout } from "../../statements/layout.ts";

export const mtnMomoStatements: readonly StatementLayout[] = [
  {
    name: "mtn-momo",
    columns: {
      transactionId: "Id",
      time: "Date",
      status: "Status",
      type: "Type",
      amount: "Amount",
      currency: { name: "Currency", beside: "Amount" },
      fee: "To / Fee",
      feeCurrency: { name: "Currency", beside: "To / Fee" },
      reference: "External id",
      payerPhone: { name: "From", after: "FRI:", before: "/MSISDN" },
      payerName: "From name",
    },
    optional: ["currency", "fee", "feeCurrency", "reference", "payerPhone", "payerName"],
    dateOrder: "day-first-if-padded",
    decimalMark: ".",
    rows: [
      { status: ["Failed", "Pending", "Rejected", "Expired", "Cancelled"], is: "ignored" },
      { status: "Successful", type: ["Debit", "Payment"], money: "in", is: "payment" },
      { status: "Successful", type: "Reversal", money: "out", is: "refund" },
      { status: "Successful", type: ["Debit", "Payment", "Reversal", "Transfer", "Cash in"], is: "transfer" },
    ],
  },
];
