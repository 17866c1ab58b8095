import { useState, type ReactNode } from "react";
import type { Suggestion } from "../../../src/reports/views.ts";
import type { Page } from "../../../src/operations/input.ts";
import type { PaymentView } from "../../../src/domain/views.ts";
import { isPositive } from "../amounts.ts";
import { path, send } from "../api.ts";
import { dotted } from "../format.ts";
import { Field } from "../parts/fields.tsx";
import { Callout } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Amount, Typed } from "../parts/values.tsx";
import { useGet } from "../queries.ts";
import { actionWords } from "../words/actions.ts";
import { orderWords } from "../words/money.ts";
import { Act } from "./act.tsx";
import { PaymentLine } from "./payment-line.tsx";

function assign(id: string, { order, note }: Partial<Record<string, string>>): Promise<unknown> {
  return send("POST", path`payments/${id}/assign`, { order, note });
}

export function Assign({ payment }: { payment: PaymentView }): ReactNode {
  return (
    <Act words={actionWords.assign} look="primary" perform={(fields) => assign(payment.id, fields)}>
      <PaymentLine payment={payment} />
      <OrderChoice paymentId={payment.id} />
    </Act>
  );
}

/** `payment` is either side of the pair. */
export function AssignPairedReceipt({ payment }: { payment: PaymentView }): ReactNode {
  const receiptId = payment.state === "paired" ? payment.id : (payment.pairedWith ?? "");
  return (
    <Act words={actionWords.assignPaired} perform={(fields) => assign(receiptId, fields)}>
      <Callout tone="warning">{actionWords.undoesPair}</Callout>
      <PaymentLine payment={payment} />
      <OrderChoice paymentId={receiptId} />
    </Act>
  );
}

/** Says which of the orders that an `ambiguous` case names the receipt was for. */
export function AssignAmong({ receipt, orders }: { receipt: PaymentView; orders: string[] }): ReactNode {
  return (
    <Act words={actionWords.assign} look="primary" perform={(fields) => assign(receipt.id, fields)}>
      {isPositive(receipt.amountRefunded) && <Callout tone="warning">{actionWords.refundsOrder}</Callout>}
      {receipt.state === "paired" && <Callout tone="warning">{actionWords.undoesPair}</Callout>}
      <PaymentLine payment={receipt} />
      <fieldset>
        <legend>{actionWords.whoseReceipt}</legend>
        {orders.map((reference) => (
          <label className="choice" key={reference}>
            <input type="radio" name="order" value={reference} required />
            <strong>
              <Typed text={reference} />
            </strong>
          </label>
        ))}
      </fieldset>
    </Act>
  );
}

/** Nothing is chosen at first: a suggestion is a guess, and the person decides. */
function OrderChoice({ paymentId }: { paymentId: string }): ReactNode {
  const [chosen, choose] = useState("");
  const suggestions = useGet<Page<Suggestion>>(path`payments/${paymentId}/suggestions`);
  const choice = ({ order, reasons }: Suggestion): ReactNode => (
    <label className="choice" key={order.reference}>
      <input
        type="radio"
        name="suggestion"
        checked={chosen === order.reference}
        onChange={() => choose(order.reference)}
      />
      <span>
        <span className="lead">
          <strong>
            <Typed text={order.reference} />
          </strong>
          <Amount {...order} />
        </span>
        <small className="muted">
          {dotted(orderWords.statuses[order.status], ...reasons.map((reason) => actionWords.reasons[reason]))}
        </small>
      </span>
    </label>
  );
  return (
    <>
      <Loaded query={suggestions}>
        {({ data }) =>
          data.length === 0 ? (
            <p>{actionWords.noSuggestions}</p>
          ) : (
            <fieldset>
              <legend>{actionWords.suggested}</legend>
              {data.map(choice)}
            </fieldset>
          )
        }
      </Loaded>
      <Field
        label={actionWords.orderReference}
        name="order"
        required
        value={chosen}
        onChange={({ target }) => choose(target.value)}
      />
    </>
  );
}
