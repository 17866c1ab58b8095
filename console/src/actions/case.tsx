import type { ReactNode } from "react";
import type { CaseKind } from "../../../src/domain/records.ts";
import type { CaseView, PaymentView } from "../../../src/domain/views.ts";
import { path, send } from "../api.ts";
import { ordersOf, textFact } from "../parts/case-facts.ts";
import { useSession } from "../queries.ts";
import { linkTo } from "../route.ts";
import { actionWords } from "../words/actions.ts";
import { caseWords } from "../words/cases.ts";
import { Act } from "./act.tsx";
import { AssignAmong } from "./assign.tsx";
import { Book } from "./book.tsx";
import { EndDeadLetters } from "./dead-letters.tsx";
import { PaymentActions } from "./payment.tsx";

type Remedy = "payment" | "choose" | "book" | "statement" | "letters" | "remove" | "resolve";

/** A case about dead or held messages is not resolved by hand: it ends with the last of them. */
const REMEDIES: Record<CaseKind, Remedy[]> = {
  unmatched: ["payment", "resolve"],
  excess: ["payment", "resolve"],
  short: ["resolve"],
  conflict: ["payment", "resolve"],
  ambiguous: ["choose", "resolve"],
  corrected: ["resolve"],
  unreadable: ["book", "resolve"],
  wrong_mode: ["resolve"],
  held_notice: ["book", "resolve"],
  amount_unknown: ["book", "statement", "resolve"],
  refund_without_payment: ["book", "statement", "resolve"],
  refund_exceeds_payment: ["resolve"],
  refund_undone: ["resolve"],
  dispute: ["payment", "resolve"],
  unexplained: ["statement", "resolve"],
  credentials_refused: ["resolve"],
  calls_failing: [],
  payments_not_shown: ["statement"],
  callbacks_failing: [],
  subscriber_failing: [],
  dead_letters: ["letters"],
  subscriber_missing: ["remove", "resolve"],
  restored: ["resolve"],
  held_events: [],
  missing_in_ledger: ["statement", "resolve"],
  missing_on_statement: ["payment", "resolve"],
  amount_differs: ["statement", "payment", "resolve"],
  repeated_on_statement: ["resolve"],
  unreadable_row: ["book", "resolve"],
  refund_not_booked: ["statement", "payment", "resolve"],
  statement_overdue: ["statement", "resolve"],
};

interface Props {
  found: CaseView;
  payment: PaymentView | undefined;
}

export function CaseActions(props: Props): ReactNode {
  return REMEDIES[props.found.kind].map((remedy) => <RemedyButtons key={remedy} remedy={remedy} {...props} />);
}

function RemedyButtons({ remedy, found, payment }: Props & { remedy: Remedy }): ReactNode {
  const { id, kind, account, currency, order, amount } = found;
  const role = useSession().data?.role;
  const subscriber = textFact(found, "subscriber");
  switch (remedy) {
    case "payment":
      return (
        payment && (
          <PaymentActions payment={payment} owed={kind === "excess" || kind === "refund_not_booked" ? amount : null} />
        )
      );
    case "choose":
      if (textFact(found, "reason") === "refunded_twice")
        return payment && <PaymentActions payment={payment} owed={null} />;
      // An old receipt is on its order already. What may be missing is a second payment.
      if (payment?.order) return <Book known={{ account, currency, order }} />;
      return payment && <AssignAmong receipt={payment} orders={ordersOf(found)} />;
    case "book": {
      // A refund's own receipt must never be booked as money in.
      const aboutRefund = textFact(found, "reported") === "refunded";
      if (aboutRefund && kind !== "refund_without_payment") return null;
      const transactionId = aboutRefund ? textFact(found, "originalTransactionId") : found.transactionId;
      return <Book known={{ account, currency, order, transactionId }} />;
    }
    case "statement":
      return (
        <a className="button" href={linkTo("reconciliation", textFact(found, "reconciliation") ?? { account })}>
          {caseWords.toReconciliation}
        </a>
      );
    case "letters":
      return subscriber && <EndDeadLetters subscriber={subscriber} />;
    case "remove":
      if (role !== "admin" || !subscriber) return null;
      return (
        <Act
          words={actionWords.remove}
          look="danger"
          perform={(fields) => send("POST", path`subscribers/${subscriber}/remove`, fields)}
        />
      );
    case "resolve":
      return <Act words={actionWords.resolve} perform={(fields) => send("POST", path`cases/${id}/resolve`, fields)} />;
  }
}
