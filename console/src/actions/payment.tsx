import type { ReactNode } from "react";
import type { PaymentView, RefundView } from "../../../src/domain/views.ts";
import { decimalsIn, isPositive, subtract } from "../amounts.ts";
import { path, send } from "../api.ts";
import { AmountField, Field } from "../parts/fields.tsx";
import { isProvisional, isSpent } from "../parts/status.tsx";
import { actionWords } from "../words/actions.ts";
import { Act } from "./act.tsx";
import { Assign, AssignPairedReceipt } from "./assign.tsx";
import { PaymentLine } from "./payment-line.tsx";
import { withAnswer } from "./similar-records.tsx";

/** All that can be done to the payment as it stands. `owed` is what a refund is expected to be. */
export function PaymentActions({ payment, owed }: { payment: PaymentView; owed?: string | null }): ReactNode {
  if (isSpent(payment) || payment.state === "voided") return null;
  if (payment.state === "paired") return <AssignPairedReceipt payment={payment} />;
  return (
    <>
      {payment.order === null && <Assign payment={payment} />}
      <Refund payment={payment} owed={owed} />
      {payment.order !== null && (
        <Act
          words={actionWords.unassign}
          perform={(fields) => send("POST", path`payments/${payment.id}/unassign`, fields)}
        >
          <PaymentLine payment={payment} />
        </Act>
      )}
      {payment.pairedWith !== null && <AssignPairedReceipt payment={payment} />}
      {isProvisional(payment) && !isPositive(payment.amountRefunded) && (
        <Act
          words={actionWords.void}
          look="danger"
          perform={(fields) => send("POST", path`payments/${payment.id}/void`, fields)}
        >
          <PaymentLine payment={payment} />
        </Act>
      )}
    </>
  );
}

function Refund({ payment, owed }: { payment: PaymentView; owed?: string | null }): ReactNode {
  const left = subtract(payment.amount, payment.amountRefunded);
  return (
    <Act
      words={actionWords.refund}
      look={owed ? "primary" : undefined}
      perform={(fields, once) =>
        send("POST", path`payments/${payment.id}/refunds`, withAnswer(fields), { "idempotency-key": once })
      }
    >
      <PaymentLine payment={payment} />
      <AmountField
        currency={payment.currency}
        decimals={decimalsIn(left)}
        initial={owed && isPositive(subtract(left, owed)) ? owed : left}
      />
      <Field label={actionWords.refundReceipt} name="transactionId" />
    </Act>
  );
}

export function UndoRefund({ refund: { payment, id } }: { refund: RefundView }): ReactNode {
  return (
    <Act
      words={actionWords.undoRefund}
      perform={(fields) => send("POST", path`payments/${payment}/refunds/${id}/undo`, fields)}
    />
  );
}
