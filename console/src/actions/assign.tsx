import { useState, type ReactNode } from "react";
import type { Suggestion } from "../../../src/api/insight/views.ts";
import type { Page } from "../../../src/api/operations/input.ts";
import type { PaymentView } from "../../../src/domain/views.ts";
import { path, send } from "../api.ts";
import { dotted } from "../format.ts";
import { Field } from "../parts/fields.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Amount, Typed } from "../parts/values.tsx";
import { useGet } from "../queries.ts";
import { actionWords } from "../words/actions.ts";
import { orderWords } from "../words/money.ts";
import { Act } from "./act.tsx";
import { PaymentLine } from "./payment-line.tsx";

export function Assign({ payment }: { payment: PaymentView }): ReactNode {
  return (
    <Act
      words={actionWords.assign}
      look="primary"
      perform={({ order, note }) => send("POST", path`payments/${payment.id}/assign`, { order, note })}
    >
      <PaymentLine payment={payment} />
      <OrderChoice paymentId={payment.id} />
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
