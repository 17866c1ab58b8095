import type { CaseKind } from "../../../src/domain/records.ts";
import type { WhyUnmatched } from "../../../src/domain/rules/allocation.ts";
import { inLanguage } from "./in-language.ts";

interface KindWords {
  title: string;
  happened: string;
  advice: string;
}

const en: Record<CaseKind, KindWords> = {
  unmatched: {
    title: "Money with no order",
    happened: "This money has arrived, but counts towards no order.",
    advice: "Find out whose it is, and assign it to their order. If you sent it back, record the refund.",
  },
  excess: {
    title: "Paid too much",
    happened: "The customer paid more than the order’s amount, or paid twice. The difference is owed to them.",
    advice:
      "Send the difference back through the provider, then record the refund. If the payment was for another order, take it off this one.",
  },
  short: {
    title: "Paid too little",
    happened: "The order’s time has run out, and only part of it was paid. The amount shown is what is missing.",
    advice:
      "Ask the customer for the rest, which still counts when it comes. Or send back what they paid, and record that on the payment.",
  },
  conflict: {
    title: "Reports that disagree",
    happened: "A new report about this receipt disagrees with what is in the books. The books were not changed.",
    advice:
      "Look up the receipt in the provider’s portal, and compare it with the payment. Put right what is wrong, then resolve the case.",
  },
  ambiguous: {
    title: "A receipt in doubt",
    happened: "A receipt may belong to a payment that is in the books already, and nothing says for sure.",
    advice: "Look up the receipt in the provider’s portal. Assign it to its order, or resolve the case.",
  },
  corrected: {
    title: "Less was paid than was booked",
    happened:
      "The provider’s receipt is for less than the provisional payment was. The payment now has the provider’s amount, so its order is no longer paid.",
    advice:
      "Hold the goods if you still can, and ask the customer for the rest, which counts when it comes. Then resolve the case.",
  },
  unreadable: {
    title: "A message that cannot be read",
    happened:
      "The provider really sent this, but it makes no sense to paidonce. It may be about money. Nothing was booked.",
    advice:
      "Look in the provider’s portal for a payment at that time, and book it if it is missing. Show the technical details to your developer.",
  },
  wrong_mode: {
    title: "Test and real money mixed up",
    happened: "The provider reported test money to real books, or real money to test books. Nothing was booked.",
    advice: "Ask your developer to check this account’s keys, and the address that the provider notifies.",
  },
  held_notice: {
    title: "Announced, but not confirmed",
    happened:
      "A notification told of this money, but the provider has not confirmed it. It could be false, so nothing was booked.",
    advice:
      "Hand over no goods yet. Book it only if you see it in the provider’s portal. If it is not there, resolve the case.",
  },
  amount_unknown: {
    title: "A payment with no amount",
    happened: "The provider confirmed a payment without saying how much it was. It is not booked yet.",
    advice: "Find its amount in the provider’s portal and book it, or upload the day’s statement.",
  },
  refund_without_payment: {
    title: "A refund with no payment",
    happened: "Money was sent back to a customer, but the payment that it came from is not in the books.",
    advice:
      "Book the original payment, or upload its day’s statement, and the refund will follow. If it is older than these books, resolve the case.",
  },
  refund_exceeds_payment: {
    title: "A refund that is too large",
    happened: "The provider reported a refund of more than what is left of the payment. It was not booked.",
    advice:
      "Compare the payment’s refunds with the provider’s portal. One may have been recorded by hand with the wrong amount.",
  },
  refund_undone: {
    title: "A refund that did not go through",
    happened: "The provider says that a refund failed or was reversed, so the customer does not have the money.",
    advice: "If the refund is on the payment’s page, undo it there. Then resolve the case.",
  },
  dispute: {
    title: "A disputed payment",
    happened: "The customer is disputing this payment with the provider or their bank. The money may be taken back.",
    advice:
      "Answer in the provider’s portal before its deadline. If you lose, and no refund appears on the payment, record one.",
  },
  unexplained: {
    title: "Activity that is not explained",
    happened: "There is activity at the provider that paidonce could not read or place. Nothing was booked for it.",
    advice:
      "Look at it in the provider’s portal, or upload a statement for those days. Resolve the case if no customer’s payment is missing.",
  },
  credentials_refused: {
    title: "The provider refuses our keys",
    happened:
      "The provider does not accept this account’s keys, so payments may not start, and lost ones may not be found.",
    advice:
      "Show your developer the provider’s reason, in the technical details. The keys may be wrong, or lack a permission. The case closes by itself once they work.",
  },
  calls_failing: {
    title: "The provider does not answer",
    happened: "Calls to the provider keep failing, so payments may not start, and lost ones may not be found.",
    advice:
      "Check whether the provider has an outage. If it has none, show the technical details to your developer. The case closes by itself once the calls work.",
  },
  payments_not_shown: {
    title: "The provider does not show its payments",
    happened:
      "The provider answers, but leaves out payments that it has notified. A payment whose notification is lost may not be found.",
    advice:
      "Show the technical details to your developer, and upload a statement each day meanwhile. The case closes by itself once the provider shows its payments.",
  },
  callbacks_failing: {
    title: "Notifications are not getting through",
    happened: "The provider’s notifications do not arrive, or are refused. Payments are counted late, or not at all.",
    advice:
      "Ask your developer to compare this account’s address and secret with the provider’s portal. The case closes by itself once a notification is accepted.",
  },
  subscriber_failing: {
    title: "Your shop is not taking messages",
    happened:
      "Messages to your shop’s software have failed for a quarter of an hour. The money is safe, but paid orders may look unpaid there.",
    advice:
      "Ask your developer to check the shop’s software. The messages are sent again automatically, and the case closes once they arrive.",
  },
  dead_letters: {
    title: "Your shop was not told",
    happened:
      "Some messages did not reach your shop’s software, after every try. The money is safe, but paid orders may look unpaid there.",
    advice:
      "Once the shop’s software works again, send them again. Later messages about the same orders wait until then.",
  },
  subscriber_missing: {
    title: "Messages with nowhere to go",
    happened: "Messages are waiting for a recipient that is no longer in the settings.",
    advice: "Ask your developer to put it back. If it is gone for good, an admin can remove it.",
  },
  restored: {
    title: "The books were restored",
    happened:
      "The books were restored from a backup, or moved. Recent orders and payments may be missing, so a paid order may look unpaid.",
    advice:
      "Ask your developer to recover them, with the command in the technical details. Until then, check the provider’s portal before you ask anyone to pay again.",
  },
  held_events: {
    title: "Messages held after a restore",
    happened:
      "Your shop may have acted on these messages before the books were restored. They are held, so that nothing is handed over twice.",
    advice:
      "Check each order in your shop’s software. Discard the message if the shop has already acted on it, and send it if not.",
  },
  missing_in_ledger: {
    title: "On the statement, not in the books",
    happened: "The provider’s statement has a payment that paidonce never heard of. A customer may be waiting.",
    advice: "Open the reconciliation and repair it. That books the payment, and pays its order.",
  },
  missing_on_statement: {
    title: "In the books, not on the statement",
    happened: "A payment is in the books, but the provider’s statement for that time does not show it.",
    advice:
      "Look up the receipt in the provider’s portal. If it is there, upload its day’s statement. If the money never came, void a provisional payment; for a confirmed one, record a refund and tell your developer.",
  },
  amount_differs: {
    title: "Amounts that differ",
    happened: "The statement and the books give different amounts for one receipt. The books were not changed.",
    advice:
      "If the payment is provisional, open the reconciliation and repair it. Otherwise check the amount in the provider’s portal, settle any difference with the customer, then resolve the case.",
  },
  repeated_on_statement: {
    title: "Twice on the statement",
    happened: "The statement lists one receipt more than once. It is never counted more than once.",
    advice: "Ask the provider whether the customer was charged twice, then resolve the case.",
  },
  unreadable_row: {
    title: "A statement line that cannot be read",
    happened: "A line of the statement could not be read, so it was not compared with the books.",
    advice: "Find the line in the file. If it is a payment that is missing, book it. Then resolve the case.",
  },
  refund_not_booked: {
    title: "A refund missing from the books",
    happened: "The statement shows money going back to a customer, and the books do not.",
    advice: "Open the reconciliation and repair it, or record the refund on its payment.",
  },
  statement_overdue: {
    title: "A statement is overdue",
    happened: "This account has not been compared with a statement for a while, so a lost payment could go unseen.",
    advice: "Download a statement from the provider’s portal, and upload it.",
  },
};

const fr: Record<CaseKind, KindWords> = {
  unmatched: {
    title: "Argent sans commande",
    happened: "Cet argent est bien arrivé, mais ne compte pour aucune commande.",
    advice: "Trouvez à qui il appartient et affectez-le à sa commande. Si vous l’avez renvoyé, notez le remboursement.",
  },
  excess: {
    title: "Trop-perçu",
    happened: "Le client a payé plus que le montant de la commande, ou a payé deux fois. La différence lui est due.",
    advice:
      "Renvoyez la différence par le prestataire, puis notez le remboursement. Si le paiement visait une autre commande, retirez-le de celle-ci.",
  },
  short: {
    title: "Paiement insuffisant",
    happened:
      "Le délai de la commande est écoulé et elle n’est payée qu’en partie. Le montant affiché est ce qui manque.",
    advice:
      "Demandez le reste au client : il comptera à son arrivée. Ou renvoyez ce qu’il a versé, et notez-le sur le paiement.",
  },
  conflict: {
    title: "Informations contradictoires",
    happened:
      "Une nouvelle information sur ce reçu contredit ce qui est enregistré. Les comptes n’ont pas été modifiés.",
    advice:
      "Cherchez le reçu sur le portail du prestataire et comparez-le au paiement. Corrigez ce qui doit l’être, puis résolvez le dossier.",
  },
  ambiguous: {
    title: "Reçu incertain",
    happened: "Un reçu appartient peut-être à un paiement déjà enregistré, mais rien ne le prouve.",
    advice: "Cherchez le reçu sur le portail du prestataire. Affectez-le à sa commande, ou résolvez le dossier.",
  },
  corrected: {
    title: "Moins payé qu’enregistré",
    happened:
      "Le reçu du prestataire est inférieur au paiement provisoire. Le paiement a pris le montant du prestataire : sa commande n’est donc plus payée.",
    advice:
      "Retenez la marchandise s’il en est encore temps, et demandez le reste au client : il comptera à son arrivée. Résolvez ensuite le dossier.",
  },
  unreadable: {
    title: "Message illisible",
    happened:
      "Ce message vient bien du prestataire, mais paidonce ne le comprend pas. Il peut concerner de l’argent. Rien n’a été enregistré.",
    advice:
      "Cherchez un paiement à cette heure sur le portail du prestataire et saisissez-le s’il manque. Montrez les détails techniques à votre développeur.",
  },
  wrong_mode: {
    title: "Test et argent réel mélangés",
    happened:
      "Le prestataire a signalé de l’argent de test à des comptes réels, ou l’inverse. Rien n’a été enregistré.",
    advice: "Demandez à votre développeur de vérifier les clés de ce compte et l’adresse que le prestataire notifie.",
  },
  held_notice: {
    title: "Annoncé, mais non confirmé",
    happened:
      "Une notification a annoncé cet argent, mais le prestataire ne l’a pas confirmé. Elle peut être fausse : rien n’a été enregistré.",
    advice:
      "Ne remettez pas encore la marchandise. Ne l’enregistrez que si vous le voyez sur le portail du prestataire. Sinon, résolvez le dossier.",
  },
  amount_unknown: {
    title: "Paiement sans montant",
    happened: "Le prestataire a confirmé un paiement sans en donner le montant. Il n’est pas encore enregistré.",
    advice: "Trouvez son montant sur le portail du prestataire et saisissez-le, ou importez le relevé du jour.",
  },
  refund_without_payment: {
    title: "Remboursement sans paiement",
    happened: "De l’argent a été renvoyé à un client, mais le paiement d’origine n’est pas enregistré.",
    advice:
      "Saisissez le paiement d’origine ou importez son relevé : le remboursement suivra. S’il est plus ancien que ces comptes, résolvez le dossier.",
  },
  refund_exceeds_payment: {
    title: "Remboursement trop élevé",
    happened:
      "Le prestataire a signalé un remboursement supérieur à ce qu’il reste du paiement. Il n’a pas été enregistré.",
    advice:
      "Comparez les remboursements du paiement avec le portail du prestataire. L’un d’eux a pu être noté avec un mauvais montant.",
  },
  refund_undone: {
    title: "Remboursement non abouti",
    happened: "Le prestataire indique qu’un remboursement a échoué ou a été annulé : le client n’a pas reçu l’argent.",
    advice: "Si le remboursement figure sur la page du paiement, annulez-le. Résolvez ensuite le dossier.",
  },
  dispute: {
    title: "Paiement contesté",
    happened: "Le client conteste ce paiement auprès du prestataire ou de sa banque. L’argent peut être repris.",
    advice:
      "Répondez sur le portail du prestataire avant la date limite. Si vous perdez et qu’aucun remboursement n’apparaît sur le paiement, notez-en un.",
  },
  unexplained: {
    title: "Activité inexpliquée",
    happened:
      "Il y a chez le prestataire une activité que paidonce n’a pas pu lire ou classer. Rien n’a été enregistré à ce titre.",
    advice:
      "Consultez-la sur le portail du prestataire, ou importez un relevé de ces jours. Résolvez le dossier s’il ne manque aucun paiement.",
  },
  credentials_refused: {
    title: "Le prestataire refuse nos clés",
    happened:
      "Le prestataire n’accepte pas les clés de ce compte : des paiements peuvent ne pas démarrer, ou ne pas être retrouvés.",
    advice:
      "Montrez à votre développeur le motif du prestataire, dans les détails techniques. Les clés peuvent être fausses, ou manquer d’un droit. Le dossier se fermera seul dès qu’elles fonctionneront.",
  },
  calls_failing: {
    title: "Le prestataire ne répond pas",
    happened:
      "Les appels au prestataire échouent sans cesse : des paiements peuvent ne pas démarrer, ou ne pas être retrouvés.",
    advice:
      "Vérifiez si le prestataire est en panne. Sinon, montrez les détails techniques à votre développeur. Le dossier se fermera seul dès que les appels aboutiront.",
  },
  payments_not_shown: {
    title: "Le prestataire ne montre pas ses paiements",
    happened:
      "Le prestataire répond, mais omet des paiements qu’il a notifiés. Un paiement dont la notification se perd peut ne pas être retrouvé.",
    advice:
      "Montrez les détails techniques à votre développeur et, d’ici là, importez un relevé chaque jour. Le dossier se fermera seul dès que le prestataire montrera ses paiements.",
  },
  callbacks_failing: {
    title: "Les notifications ne passent pas",
    happened:
      "Les notifications du prestataire n’arrivent pas, ou sont refusées. Les paiements sont comptés en retard, ou pas du tout.",
    advice:
      "Demandez à votre développeur de comparer l’adresse et le secret de ce compte avec le portail du prestataire. Le dossier se fermera seul dès qu’une notification sera acceptée.",
  },
  subscriber_failing: {
    title: "Votre boutique ne reçoit plus les messages",
    happened:
      "Les messages au logiciel de votre boutique échouent depuis un quart d’heure. L’argent est bien compté, mais des commandes payées peuvent y sembler impayées.",
    advice:
      "Demandez à votre développeur de vérifier ce logiciel. Les messages sont renvoyés automatiquement, et le dossier se fermera à leur arrivée.",
  },
  dead_letters: {
    title: "Boutique non prévenue",
    happened:
      "Des messages n’ont pas atteint le logiciel de votre boutique, malgré tous les essais. L’argent est bien compté, mais des commandes payées peuvent y sembler impayées.",
    advice:
      "Renvoyez-les dès que le logiciel fonctionne de nouveau. D’ici là, les messages suivants des mêmes commandes attendent.",
  },
  subscriber_missing: {
    title: "Messages sans destinataire",
    happened: "Des messages attendent un destinataire qui ne figure plus dans les réglages.",
    advice: "Demandez à votre développeur de le rétablir. S’il n’existe plus, un admin peut le supprimer.",
  },
  restored: {
    title: "Comptes restaurés",
    happened:
      "Les comptes ont été restaurés d’une sauvegarde, ou déplacés. Des commandes et des paiements récents peuvent manquer : une commande payée peut sembler impayée.",
    advice:
      "Demandez à votre développeur de les récupérer, avec la commande indiquée dans les détails techniques. D’ici là, consultez le portail du prestataire avant de faire repayer qui que ce soit.",
  },
  held_events: {
    title: "Messages retenus après restauration",
    happened:
      "Votre boutique a peut-être déjà traité ces messages avant la restauration des comptes. Ils sont retenus pour que rien ne soit livré deux fois.",
    advice:
      "Vérifiez chaque commande dans le logiciel de votre boutique. Abandonnez le message s’il a déjà été traité, sinon envoyez-le.",
  },
  missing_in_ledger: {
    title: "Sur le relevé, pas dans les comptes",
    happened:
      "Le relevé du prestataire contient un paiement que paidonce ne connaissait pas. Un client attend peut-être.",
    advice: "Ouvrez le rapprochement et corrigez-le. Le paiement sera enregistré et sa commande payée.",
  },
  missing_on_statement: {
    title: "Dans les comptes, pas sur le relevé",
    happened: "Un paiement est enregistré, mais le relevé du prestataire pour cette période ne le montre pas.",
    advice:
      "Cherchez le reçu sur le portail du prestataire. S’il y figure, importez le relevé de ce jour. Si l’argent n’est jamais arrivé, invalidez un paiement provisoire ; pour un paiement confirmé, notez un remboursement et prévenez votre développeur.",
  },
  amount_differs: {
    title: "Montants différents",
    happened:
      "Le relevé et les comptes donnent des montants différents pour un même reçu. Les comptes n’ont pas été modifiés.",
    advice:
      "Si le paiement est provisoire, ouvrez le rapprochement et corrigez-le. Sinon, vérifiez le montant sur le portail du prestataire, réglez l’écart avec le client, puis résolvez le dossier.",
  },
  repeated_on_statement: {
    title: "En double sur le relevé",
    happened: "Le relevé mentionne plusieurs fois le même reçu. Il n’est jamais compté plus d’une fois.",
    advice: "Demandez au prestataire si le client a été débité deux fois, puis résolvez le dossier.",
  },
  unreadable_row: {
    title: "Ligne de relevé illisible",
    happened: "Une ligne du relevé n’a pas pu être lue, et n’a donc pas été comparée aux comptes.",
    advice:
      "Retrouvez la ligne dans le fichier. Si c’est un paiement manquant, saisissez-le. Résolvez ensuite le dossier.",
  },
  refund_not_booked: {
    title: "Remboursement absent des comptes",
    happened: "Le relevé montre de l’argent renvoyé à un client, mais pas les comptes.",
    advice: "Ouvrez le rapprochement et corrigez-le, ou notez le remboursement sur son paiement.",
  },
  statement_overdue: {
    title: "Relevé en retard",
    happened:
      "Ce compte n’a pas été comparé à un relevé depuis un moment : un paiement perdu pourrait passer inaperçu.",
    advice: "Téléchargez un relevé sur le portail du prestataire et importez-le.",
  },
};

export const kindWords = inLanguage({ en, fr });

export const caseWords = inLanguage({
  en: {
    about: "What paidonce will not decide without a person.",
    open: "Open",
    resolved: "Resolved",
    allKinds: "All kinds",
    kind: "Kind",
    happened: "What happened",
    advice: "What to do",
    opened: "Opened",
    resolvedBy: (name: string) => `Resolved by ${name}`,
    closedItself: "Closed, because its cause has gone",
    readOnly: "Your key can only read. An operator can deal with this.",
    toReconciliation: "Open the reconciliation",
    none: "Nothing needs you",
    noneHint: "Money with no order, or anything else that needs a person, will appear here.",
    whyUnmatched: {
      no_reference: "It came with no reference.",
      unknown_order: "No order has the reference that came with it.",
      several_orders: "Several orders fit its reference.",
      too_early: "An order has its reference, but was made much later, or for another amount.",
      cancelled_order: "Its order is cancelled.",
      other_currency: "Its order is in another currency.",
      unassigned: "Someone took it off its order.",
      refund_undone: "A refund of it was undone.",
    } satisfies Record<WhyUnmatched, string>,
    whyAmbiguous: {
      reversed: {
        happened:
          "A receipt with no order was reversed. It fits a payment that still counts on an order, so that customer may have their money back.",
        advice:
          "Find in the provider’s portal who was reversed. If it was one of these orders’ customers, assign the receipt to that order, which refunds it. Otherwise resolve the case.",
      },
      refunded_twice: {
        happened:
          "A refund was recorded on this payment, and the provider reversed a receipt that fits it. One refund may be in the books twice.",
        advice:
          "Find in the provider’s portal who was reversed. If it was this payment’s customer, undo the recorded refund and void the payment. Otherwise resolve the case.",
      },
      paid_twice: {
        happened:
          "An order’s payment has a receipt, but another receipt with no order fits it too. The customer may have paid twice.",
        advice:
          "Find in the provider’s portal who paid this receipt. If it was this order’s customer, assign it to the order. Otherwise resolve the case.",
      },
      old_receipt: {
        happened:
          "A request to pay was taken to be the same money as a much earlier receipt on its order. If they are two payments, the order is short of one.",
        advice:
          "Count the customer’s payments in the provider’s portal. If there are two, book the second by hand as a further one. Then resolve the case.",
      },
    },
  },
  fr: {
    about: "Ce que paidonce ne décide pas sans vous.",
    open: "Ouverts",
    resolved: "Résolus",
    allKinds: "Tous les types",
    kind: "Type",
    happened: "Ce qui s’est passé",
    advice: "Que faire",
    opened: "Ouverture",
    resolvedBy: (name) => `Résolu par ${name}`,
    closedItself: "Fermé, car sa cause a disparu",
    readOnly: "Votre clé est en lecture seule. Un gestionnaire peut s’en occuper.",
    toReconciliation: "Ouvrir le rapprochement",
    none: "Rien à traiter",
    noneHint: "L’argent sans commande, et tout ce qui demande une décision, apparaîtra ici.",
    whyUnmatched: {
      no_reference: "Il est arrivé sans référence.",
      unknown_order: "Aucune commande ne porte la référence indiquée.",
      several_orders: "Plusieurs commandes correspondent à sa référence.",
      too_early: "Une commande porte sa référence, mais a été créée bien plus tard, ou pour un autre montant.",
      cancelled_order: "Sa commande est annulée.",
      other_currency: "Sa commande est dans une autre devise.",
      unassigned: "Quelqu’un l’a retiré de sa commande.",
      refund_undone: "Son remboursement a été annulé.",
    },
    whyAmbiguous: {
      reversed: {
        happened:
          "Un reçu sans commande a été annulé. Il correspond à un paiement qui compte encore pour une commande : ce client a peut-être récupéré son argent.",
        advice:
          "Cherchez sur le portail du prestataire qui a été remboursé. Si c’est le client de l’une de ces commandes, affectez-lui le reçu, ce qui la rembourse. Sinon, résolvez le dossier.",
      },
      refunded_twice: {
        happened:
          "Un remboursement a été saisi sur ce paiement, et le prestataire a annulé un reçu qui lui correspond. Un même remboursement est peut-être enregistré deux fois.",
        advice:
          "Cherchez sur le portail du prestataire qui a été remboursé. Si c’est le client de ce paiement, annulez le remboursement saisi, puis le paiement. Sinon, résolvez le dossier.",
      },
      paid_twice: {
        happened:
          "Le paiement d’une commande a un reçu, mais un autre reçu sans commande lui correspond aussi. Le client a peut-être payé deux fois.",
        advice:
          "Cherchez sur le portail du prestataire qui a payé ce reçu. Si c’est le client de cette commande, affectez-le à la commande. Sinon, résolvez le dossier.",
      },
      old_receipt: {
        happened:
          "Une demande de paiement a été tenue pour le même argent qu’un reçu bien plus ancien de sa commande. S’il s’agit de deux paiements, il en manque un à la commande.",
        advice:
          "Comptez les paiements du client sur le portail du prestataire. S’il y en a deux, saisissez le second en indiquant que c’en est un autre. Résolvez ensuite le dossier.",
      },
    },
  },
});
