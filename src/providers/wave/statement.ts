import type { StatementLayout } from "../../statements/layout.ts";

const shared = {
  optional: ["currency", "reference", "providerRef", "payerPhone", "payerName"],
  timezone: "UTC",
  decimalMark: ".",
  rows: [
    { type: ["api_checkout", "merchant_payment"], money: "in", is: "payment" },
    { type: ["api_checkout_refund", "merchant_payment_refund"], money: "out", is: "full_refund" },
    { type: ["api_payout", "api_payout_reversal", "bulk_payment", "bulk_payment_reversal"], is: "transfer" },
    { type: ["merchant_sweep", "agent_transaction"], is: "transfer" },
  ],
} satisfies Partial<StatementLayout>;

const french = {
  transactionId: "Identifiant de transaction",
  time: "Horodatage",
  type: "Type de transaction",
  fee: "Frais",
  currency: "Devise",
  reference: "Référence client",
  providerRef: "Identifiant de session API",
  payerPhone: "Numéro de téléphone de contrepartie",
  payerName: "Nom de contrepartie",
};

export const waveStatements: readonly StatementLayout[] = [
  { ...shared, name: "wave-french", columns: { ...french, amount: "Montant brut" }, dateOrder: "day-first-if-padded" },
  {
    ...shared,
    name: "wave-french-net",
    columns: { ...french, amount: ["Montant", "Montant net"] },
    without: ["Montant brut"],
    amountIsNet: true,
    dateOrder: "day-first-if-padded",
  },
  {
    ...shared,
    name: "wave-english",
    columns: {
      transactionId: "transaction_id",
      time: "timestamp",
      type: "transaction_type",
      amount: "amount",
      fee: "fee",
      currency: "currency",
      reference: "client_reference",
      providerRef: "checkout_api_session_id",
      payerPhone: "counterparty_mobile",
      payerName: "counterparty_name",
    },
    amountIsNet: true,
  },
];
