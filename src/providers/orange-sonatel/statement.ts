import type { StatementLayout } from "../../statements/layout.ts";

// The first column of this name is the merchant's own number.
const otherParty = { name: "N° de Compte", beside: "N° Pseudo" };

/** Known from Cameroon's portal; other countries' files are assumed to match. WebPay accounts use it too. */
export const orangeMoneyStatements: readonly StatementLayout[] = [
  {
    name: "orange-money",
    columns: {
      transactionId: "Référence",
      time: "Date",
      clock: "Heure",
      status: "Statut",
      type: "Service",
      amount: "Crédit",
      amountOut: "Débit",
      payerPhone: otherParty,
      // Sums and balances are named in the payer's column.
      subtype: otherParty,
    },
    optional: ["clock", "amountOut", "payerPhone", "subtype"],
    labels: {
      merchantNumber: "Compte Orange Money",
      from: "Début de Période",
      to: "Fin de Période",
      currency: "Montant",
    },
    dateOrder: "day-first",
    decimalMark: ".",
    rows: [
      { status: "Succès", type: "Merchant Payment", money: "in", is: "payment" },
      { status: "Succès", type: ["Merchant Payment", "Cash in", "Cash Out", "C2C Transfer"], is: "transfer" },
      { status: "", subtype: "Total activités", is: "total" },
      { status: ["", "Echec"], is: "ignored" },
    ],
  },
];
