import type { Reason } from "../../../src/reports/views.ts";
import { inLanguage } from "./in-language.ts";

export const actionWords = inLanguage({
  en: {
    why: "Why?",
    whyHint: "This is recorded with your name.",
    cancel: "Cancel",
    working: "Working…",
    optional: (label: string) => `${label} (optional)`,
    badAmount: "Enter an amount above zero, such as 1450.",
    assign: {
      label: "Assign to an order",
      about: "The money will count towards the order, and your shop will be told.",
      confirm: "Assign",
      done: "The payment is on its order.",
    },
    assignPaired: {
      label: "Assign the receipt to another order",
      about: "The receipt’s money will count towards the order that you choose, and your shop will be told.",
      confirm: "Assign",
      done: "The receipt is on its order.",
    },
    undoesPair:
      "This undoes the pair. The payment that the receipt was taken for still counts on its own order, and waits for another receipt.",
    refundsOrder: "This receipt was reversed. The order that you choose will show the money as refunded.",
    whoseReceipt: "Which order was it for?",
    void: {
      label: "Void",
      about:
        "For a payment that never came, or was typed wrongly. Its order may become unpaid, and your shop will be told. If the provider reports it after all, it is booked then.",
      confirm: "Void the payment",
      done: "The payment is voided.",
    },
    similarPayments: {
      warning:
        "Nothing was booked, because this may be money that is known already. If it is in the books below, cancel.",
      another: "The customer made a separate payment. It will count as well.",
    },
    similarRefunds: {
      warning:
        "Nothing was recorded, because this payment has a refund like it already. If it is the one below, cancel.",
      another: "More money was sent back. It will count as well.",
    },
    whichIsIt: "Which is it?",
    isThisAttempt: "It is this attempt’s payment",
    isAnother: "This is a further one",
    suggested: "Likely orders",
    noSuggestions: "No order looks likely. Ask the customer for its reference.",
    orderReference: "Order’s reference",
    reasons: {
      same_reference: "same reference",
      similar_reference: "similar reference",
      same_phone: "same phone",
      same_amount: "same amount",
      near_in_time: "close in time",
    } satisfies Record<Reason, string>,
    unassign: {
      label: "Take off its order",
      about:
        "The order may become unpaid again, and your shop will be told. The money is set aside until someone assigns it.",
      confirm: "Take it off",
      done: "The payment is off its order.",
    },
    refund: {
      label: "Record a refund",
      about: "This sends no money. Send it back through the provider first, then record it here.",
      confirm: "Record the refund",
      done: "The refund is recorded.",
    },
    refundReceipt: "Refund’s receipt",
    undoRefund: {
      label: "Undo this refund",
      about: "For a refund that failed, or was recorded by mistake. The money will count again.",
      confirm: "Undo the refund",
      done: "The refund is undone.",
    },
    book: {
      label: "Book a payment by hand",
      about:
        "Book only what you can see in the provider’s own portal, never from a customer’s text message or screenshot. It is provisional until the provider confirms it.",
      confirm: "Book the payment",
      done: "The payment is in the books.",
    },
    receiptHint: "Copy it exactly. That is what keeps this payment from being counted twice.",
    paidAt: "Paid at",
    resolve: {
      label: "Mark as resolved",
      about: "This closes the case. It moves no money, and changes no order.",
      confirm: "Resolve",
      done: "The case is resolved.",
    },
    retry: {
      label: "Send again",
      about: "Do this once your shop’s software is working again.",
      confirm: "Send now",
      done: "Sending again.",
    },
    discard: {
      label: "Discard",
      about:
        "Your shop’s software will never get what you discard, so an order may stay unpaid there. Later messages will go through.",
      confirm: "Discard for good",
      done: "Discarded.",
    },
    release: {
      label: "Send",
      about: "Send it only if your shop has not acted on it yet. Otherwise the order could be handed over twice.",
      confirm: "Send now",
      done: "Sending.",
    },
    retryAll: "Send all again",
    discardAll: "Discard all",
    remove: {
      label: "Remove the recipient",
      about: "Its waiting messages are discarded, and it gets no new ones.",
      confirm: "Remove",
      done: "The recipient is removed.",
    },
  },
  fr: {
    why: "Pourquoi ?",
    whyHint: "Ce motif est enregistré avec votre nom.",
    cancel: "Annuler",
    working: "En cours…",
    optional: (label) => `${label} (facultatif)`,
    badAmount: "Saisissez un montant supérieur à zéro, par exemple 1450.",
    assign: {
      label: "Affecter à une commande",
      about: "L’argent comptera pour la commande, et votre boutique en sera informée.",
      confirm: "Affecter",
      done: "Le paiement est affecté à sa commande.",
    },
    assignPaired: {
      label: "Affecter le reçu à une autre commande",
      about: "L’argent de ce reçu comptera pour la commande choisie, et votre boutique en sera informée.",
      confirm: "Affecter",
      done: "Le reçu est affecté à sa commande.",
    },
    undoesPair:
      "Cela défait l’association. Le paiement auquel ce reçu était attribué compte toujours pour sa commande, et attend un autre reçu.",
    refundsOrder: "Ce reçu a été annulé. L’argent apparaîtra comme remboursé sur la commande choisie.",
    whoseReceipt: "À quelle commande était-il destiné ?",
    void: {
      label: "Invalider",
      about:
        "Pour un paiement jamais arrivé, ou mal saisi. Sa commande peut redevenir impayée, et votre boutique en sera informée. Si le prestataire le signale malgré tout, il sera alors enregistré.",
      confirm: "Invalider le paiement",
      done: "Le paiement est invalidé.",
    },
    similarPayments: {
      warning:
        "Rien n’a été enregistré, car cet argent est peut-être déjà connu. S’il est déjà enregistré ci-dessous, annulez.",
      another: "Le client a fait un paiement distinct. Il comptera en plus.",
    },
    similarRefunds: {
      warning:
        "Rien n’a été enregistré, car ce paiement a déjà un remboursement semblable. S’il s’agit de celui ci-dessous, annulez.",
      another: "Une autre somme a été renvoyée. Elle comptera en plus.",
    },
    whichIsIt: "De quoi s’agit-il ?",
    isThisAttempt: "C’est le paiement de cette demande",
    isAnother: "C’en est un autre",
    suggested: "Commandes probables",
    noSuggestions: "Aucune commande ne semble correspondre. Demandez sa référence au client.",
    orderReference: "Référence de la commande",
    reasons: {
      same_reference: "même référence",
      similar_reference: "référence proche",
      same_phone: "même téléphone",
      same_amount: "même montant",
      near_in_time: "heure proche",
    },
    unassign: {
      label: "Retirer de sa commande",
      about:
        "La commande peut redevenir impayée, et votre boutique en sera informée. L’argent est mis de côté jusqu’à ce que quelqu’un l’affecte.",
      confirm: "Retirer",
      done: "Le paiement est retiré de sa commande.",
    },
    refund: {
      label: "Noter un remboursement",
      about: "Aucun argent n’est envoyé d’ici. Remboursez d’abord chez le prestataire, puis notez-le ici.",
      confirm: "Enregistrer",
      done: "Le remboursement est enregistré.",
    },
    refundReceipt: "Reçu du remboursement",
    undoRefund: {
      label: "Annuler ce remboursement",
      about: "Pour un remboursement qui a échoué, ou noté par erreur. L’argent comptera de nouveau.",
      confirm: "Confirmer l’annulation",
      done: "Le remboursement est annulé.",
    },
    book: {
      label: "Saisir un paiement",
      about:
        "Ne saisissez que ce que vous voyez sur le portail du prestataire, jamais d’après le SMS ou la capture d’écran d’un client. Le paiement reste provisoire jusqu’à ce que le prestataire le confirme.",
      confirm: "Enregistrer",
      done: "Le paiement est enregistré.",
    },
    receiptHint: "Recopiez-le exactement : c’est ce qui évite de compter ce paiement deux fois.",
    paidAt: "Date du paiement",
    resolve: {
      label: "Marquer comme résolu",
      about: "Le dossier sera fermé. Aucun argent n’est déplacé et aucune commande n’est modifiée.",
      confirm: "Résoudre",
      done: "Le dossier est résolu.",
    },
    retry: {
      label: "Renvoyer",
      about: "À faire une fois que le logiciel de votre boutique fonctionne de nouveau.",
      confirm: "Envoyer maintenant",
      done: "Nouvel envoi en cours.",
    },
    discard: {
      label: "Abandonner",
      about:
        "Le logiciel de votre boutique ne recevra jamais ce que vous abandonnez : une commande peut y rester impayée. Les messages suivants passeront.",
      confirm: "Abandonner définitivement",
      done: "Envoi abandonné.",
    },
    release: {
      label: "Envoyer",
      about:
        "Ne l’envoyez que si votre boutique ne l’a pas encore traité. Sinon, la commande pourrait être livrée deux fois.",
      confirm: "Envoyer maintenant",
      done: "Envoi en cours.",
    },
    retryAll: "Tout renvoyer",
    discardAll: "Tout abandonner",
    remove: {
      label: "Supprimer le destinataire",
      about: "Ses messages en attente sont abandonnés, et il n’en recevra plus.",
      confirm: "Supprimer",
      done: "Le destinataire est supprimé.",
    },
  },
});
