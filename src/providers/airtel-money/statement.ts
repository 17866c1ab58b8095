import type { StatementLayout } from "../../statements/layout.ts";

const SUCCESS = ["Transaction Success", "TS"];

const shared = {
  optional: ["reference", "payerPhone", "merchantNumber"],
  labels: { from: "From Date", to: "To Date" },
  dateOrder: "day-first",
  decimalMark: ".",
  rows: [
    { status: ["Transaction Failed", "TF", "Transaction Expired", "TE"], is: "ignored" },
    { status: SUCCESS, type: "MR", subtype: ["Merchant Payment", "Deposit money"], is: "payment" },
    { status: SUCCESS, type: "MP", subtype: ["Merchant Payment", "Cash In"], is: "transfer" },
  ],
} satisfies Partial<StatementLayout>;

const columns = {
  amount: "Transaction Amount",
  type: "Transaction Type",
  subtype: "Service Name",
  reference: ["external_transaction_id", "Reference Number"],
};

export const airtelMoneyStatements: readonly StatementLayout[] = [
  {
    ...shared,
    name: "airtel-transaction-report",
    columns: {
      transactionId: "Transaction ID",
      time: "Transaction Date and Time",
      status: "Transaction Status",
      payerPhone: "Sender Msisdn",
      merchantNumber: "Receiver Msisdn",
      ...columns,
    },
  },
  {
    ...shared,
    name: "airtel-transfer-export",
    columns: {
      transactionId: "Transfer ID",
      time: "Transfer On",
      status: "Transfer Status",
      payerPhone: "Sender",
      merchantNumber: "Receiver",
      ...columns,
    },
  },
];
