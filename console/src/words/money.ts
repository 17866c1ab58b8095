import type { Match } from "../../../src/reports/views.ts";
import type { OrderStatus, Payment } from "../../../src/domain/records.ts";
import type { Source } from "../../../src/domain/report.ts";
import type { ReceiptState } from "../../../src/domain/views.ts";
import { inLanguage } from "./in-language.ts";

export const labels = inLanguage({
  en: {
    receipt: "Receipt",
    amount: "Amount",
    currency: "Currency",
    status: "Status",
    order: "Order",
    payment: "Payment",
    account: "Account",
    customer: "Customer",
    phone: "Phone",
    email: "Email",
    date: "Date",
    reference: "Reference",
    referenceGiven: "Reference given",
    providerRef: "Provider’s reference",
    received: "Received",
    refunded: "Refunded",
    due: "Still due",
    fee: "Provider’s fee",
    created: "Created",
    expires: "Expires",
    source: "Known from",
    details: "Details",
    history: "History",
    allAccounts: "All accounts",
  },
  fr: {
    receipt: "Reçu",
    amount: "Montant",
    currency: "Devise",
    status: "État",
    order: "Commande",
    payment: "Paiement",
    account: "Compte",
    customer: "Client",
    phone: "Téléphone",
    email: "E-mail",
    date: "Date",
    reference: "Référence",
    referenceGiven: "Référence indiquée",
    providerRef: "Réf. du prestataire",
    received: "Encaissé",
    refunded: "Remboursé",
    due: "Reste à payer",
    fee: "Frais du prestataire",
    created: "Création",
    expires: "Expiration",
    source: "Connu par",
    details: "Détails",
    history: "Historique",
    allAccounts: "Tous les comptes",
  },
});

export const paymentWords = inLanguage({
  en: {
    states: {
      applied: "On an order",
      unmatched: "No order",
      other: "Outside these sales",
      walk_in: "Walk-in sale",
      voided: "Voided",
      paired: "Paired receipt",
      merged: "Merged",
    } satisfies Record<Payment["state"], string>,
    meanings: {
      applied: "This money has arrived, and counts towards its order.",
      unmatched: "This money has arrived, but counts towards no order yet.",
      other:
        "This money reached the account, but seems to be for another business that shares it, or came before these books began.",
      walk_in: "This money came with no reference, and counts as a sale with no order.",
      voided:
        "This payment was voided before any receipt came, and counts for nothing. If the provider reports it after all, it will be booked then.",
      paired:
        "This receipt came with no order. It is taken to belong to a payment of the same amount and time, and the money counts there.",
      merged: "This turned out to be the same money as another payment, and counts there.",
    } satisfies Record<Payment["state"], string>,
    receipts: { confirmed: "Confirmed", none: "Provisional", inferred: "Receipt inferred" } satisfies Record<
      ReceiptState,
      string
    >,
    anyReceipt: "Confirmed or not",
    receiptNotes: {
      byHand:
        "Someone booked this by hand, and the provider has not confirmed it yet. It counts for now. If it was a mistake, void it.",
      byLookup: "The provider says that this was paid, but has not given its receipt yet. It counts for now.",
      paired:
        "The provider says that this was paid, but did not say with which receipt. The one shown fits its amount and time, and could be another customer’s. The payment counts either way.",
      sameOrder:
        "This receipt fits a provisional payment of the same order, amount and time, so the two count as one. If a second receipt comes, both will count.",
    },
    refundNotes: {
      none: "Recorded by hand. The provider has not reported it yet.",
      inferred: "Recorded by hand. The provider’s refund of the same amount is taken to be this one.",
    },
    toPair: "Open that payment",
    sources: {
      callback: "The provider’s notification",
      lookup: "Asking the provider",
      listing: "The provider’s list",
      statement: "A statement",
      operator: "Entry by hand",
    } satisfies Record<Source, string>,
    refundedInFull: "This money arrived, and all of it was refunded.",
    partlyRefunded: "Partly refunded",
    late: "Late",
    noReceipt: "Receipt not known yet",
    refunds: "Refunds",
    undone: "Undone",
    none: "No payments yet",
    noneHint: "Each payment appears here as soon as its provider confirms it.",
  },
  fr: {
    states: {
      applied: "Affecté",
      unmatched: "Sans commande",
      other: "Hors de ces ventes",
      walk_in: "Vente au comptoir",
      voided: "Invalidé",
      paired: "Reçu associé",
      merged: "Fusionné",
    },
    meanings: {
      applied: "Cet argent est bien arrivé et compte pour sa commande.",
      unmatched: "Cet argent est bien arrivé, mais ne compte encore pour aucune commande.",
      other:
        "Cet argent est arrivé sur le compte, mais semble destiné à une autre activité qui le partage, ou date d’avant l’ouverture de ces comptes.",
      walk_in: "Cet argent est arrivé sans référence et compte comme une vente sans commande.",
      voided:
        "Ce paiement a été invalidé avant l’arrivée d’un reçu et ne compte plus. Si le prestataire le signale malgré tout, il sera alors enregistré.",
      paired:
        "Ce reçu est arrivé sans commande. Il est présumé appartenir à un paiement de même montant et de même heure, où l’argent est compté.",
      merged: "Il s’agit du même argent qu’un autre paiement, où il est compté.",
    },
    receipts: { confirmed: "Confirmé", none: "Provisoire", inferred: "Reçu présumé" },
    anyReceipt: "Confirmés ou non",
    receiptNotes: {
      byHand:
        "Ce paiement a été saisi à la main, et le prestataire ne l’a pas encore confirmé. Il compte en attendant. Si c’est une erreur, invalidez-le.",
      byLookup:
        "Le prestataire indique que ce paiement a été fait, mais n’en a pas encore donné le reçu. Il compte en attendant.",
      paired:
        "Le prestataire indique que ce paiement a été fait, sans dire avec quel reçu. Celui qui est affiché correspond au montant et à l’heure, mais peut être celui d’un autre client. Le paiement compte dans les deux cas.",
      sameOrder:
        "Ce reçu correspond à un paiement provisoire de même commande, de même montant et de même heure : les deux ne comptent qu’une fois. Si un second reçu arrive, les deux compteront.",
    },
    refundNotes: {
      none: "Noté à la main. Le prestataire ne l’a pas encore signalé.",
      inferred:
        "Noté à la main. Le remboursement de même montant signalé par le prestataire est présumé être celui-ci.",
    },
    toPair: "Ouvrir ce paiement",
    sources: {
      callback: "Notification du prestataire",
      lookup: "Demande au prestataire",
      listing: "Liste du prestataire",
      statement: "Un relevé",
      operator: "Saisie manuelle",
    },
    refundedInFull: "Cet argent est arrivé, puis a été entièrement remboursé.",
    partlyRefunded: "Remboursé en partie",
    late: "En retard",
    noReceipt: "Reçu pas encore connu",
    refunds: "Remboursements",
    undone: "Annulé",
    none: "Aucun paiement pour l’instant",
    noneHint: "Chaque paiement apparaît ici dès que son prestataire le confirme.",
  },
});

export const orderWords = inLanguage({
  en: {
    statuses: {
      open: "Open",
      pending: "Not paid",
      partially_paid: "Partly paid",
      paid: "Paid",
      refunded: "Refunded",
      expired: "Expired",
      cancelled: "Cancelled",
    } satisfies Record<OrderStatus, string>,
    meanings: {
      open: "This order has no fixed amount. It takes any number of payments.",
      pending:
        "No money has arrived for this order. If the customer has a receipt, search for it: it may have come with another reference.",
      partially_paid: "Some of the money has arrived, but not all of it.",
      paid: "The customer has paid in full.",
      refunded: "This order was paid, and all of the money was sent back.",
      expired: "Its time has run out. Money that still arrives will count, marked as late.",
      cancelled: "This order was cancelled. Money that arrives for it is set aside, with a case.",
    } satisfies Record<OrderStatus, string>,
    title: (reference: string) => `Order ${reference}`,
    excess: (amount: string) => `They paid ${amount} too much, which is owed to them.`,
    anyAmount: "Any amount",
    metadata: "From the shop",
    ask: "Ask the provider now",
    asking: "Asking…",
    found: "The provider confirmed a payment.",
    nothingNew: "No new payment was confirmed. The history shows any answer.",
    none: "No orders yet",
    noneHint: "Your shop’s software creates an order each time it expects a payment.",
  },
  fr: {
    statuses: {
      open: "Ouverte",
      pending: "Non payée",
      partially_paid: "Payée en partie",
      paid: "Payée",
      refunded: "Remboursée",
      expired: "Expirée",
      cancelled: "Annulée",
    },
    meanings: {
      open: "Cette commande n’a pas de montant fixe. Elle accepte autant de paiements que nécessaire.",
      pending:
        "Aucun argent n’est arrivé pour cette commande. Si le client a un reçu, recherchez-le : il a pu arriver avec une autre référence.",
      partially_paid: "Une partie de l’argent est arrivée, mais pas la totalité.",
      paid: "Le client a payé la totalité.",
      refunded: "Cette commande a été payée, puis entièrement remboursée.",
      expired: "Son délai est écoulé. L’argent qui arrive encore comptera, marqué en retard.",
      cancelled: "Cette commande a été annulée. L’argent qui arrive pour elle est mis de côté, avec un dossier.",
    },
    title: (reference) => `Commande ${reference}`,
    excess: (amount) => `Il a versé ${amount} de trop, qui lui sont dus.`,
    anyAmount: "Montant libre",
    metadata: "Données de la boutique",
    ask: "Interroger le prestataire",
    asking: "Demande en cours…",
    found: "Le prestataire a confirmé un paiement.",
    nothingNew: "Aucun nouveau paiement confirmé. Toute réponse figure dans l’historique.",
    none: "Aucune commande pour l’instant",
    noneHint: "Le logiciel de votre boutique crée une commande chaque fois qu’il attend un paiement.",
  },
});

export const searchWords = inLanguage({
  en: {
    title: (text: string) => `Results for “${text}”`,
    matched: "Found",
    matches: {
      receipt: "by receipt",
      reference: "by reference",
      phone: "by phone",
      phone_masked: "by phone, partly hidden",
      amount: "by amount",
    } satisfies Record<Match, string>,
    more: "There are more results. A receipt or a reference will narrow them.",
    none: "Nothing was found",
    noneHint:
      "Try the customer’s phone number, or the amount. If you find their order, you can ask the provider from its page. A text message or a screenshot is not proof of payment.",
  },
  fr: {
    title: (text) => `Résultats pour « ${text} »`,
    matched: "Trouvé",
    matches: {
      receipt: "par reçu",
      reference: "par référence",
      phone: "par téléphone",
      phone_masked: "par téléphone, en partie masqué",
      amount: "par montant",
    },
    more: "Il y a d’autres résultats. Un reçu ou une référence permet de les réduire.",
    none: "Aucun résultat",
    noneHint:
      "Essayez le numéro de téléphone du client, ou le montant. Si vous trouvez sa commande, vous pouvez interroger le prestataire depuis sa page. Un SMS ou une capture d’écran ne prouve pas un paiement.",
  },
});
