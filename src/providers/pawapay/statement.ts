import type { StatementLayout } from "../public.ts";

export const pawapayStatements: readonly StatementLayout[] = [
  {
    name: "pawapay",
    columns: {
      transactionId: "Transaction ID",
      providerRef: "Transaction ID",
      time: "Creation date",
      type: "Type",
      amount: "Amount",
      currency: "Currency",
      payerPhone: "MSISDN",
    },
    optional: ["currency", "payerPhone"],
    timezone: "UTC",
    decimalMark: ".",
    idCase: "lower",
    rows: [
      { type: "Deposit", is: "payment" },
      { type: ["Deposit PawaPay fees", "Deposit pass through fees"], is: "fee" },
      { typeHas: ["Payout", "Withdrawal", "Adjustment"], is: "transfer" },
    ],
  },
];
