import currencyCodes from "currency-codes";
import { useId, useState, type ReactNode } from "react";
import type { PaymentView } from "../../../src/domain/views.ts";
import { send } from "../api.ts";
import { AmountField, Field } from "../parts/fields.tsx";
import { useToday } from "../queries.ts";
import { go, linkTo } from "../route.ts";
import { actionWords } from "../words/actions.ts";
import { labels } from "../words/money.ts";
import { Act } from "./act.tsx";
import { withAnswer } from "./similar-records.tsx";

/** There is no amount here: it must be read from the provider's portal, not taken from what was claimed. */
type Known = Partial<Record<"account" | "transactionId" | "currency" | "order", string | null>>;

export function Book({ known = {} }: { known?: Known }): ReactNode {
  return (
    <Act
      words={actionWords.book}
      perform={async ({ paidAt, ...fields }) => {
        const { id } = await send<PaymentView>("POST", "payments", {
          ...withAnswer(fields),
          paidAt: paidAt && new Date(paidAt).toISOString(),
        });
        go(linkTo("payments", id));
      }}
    >
      <Booking known={known} />
    </Act>
  );
}

function Booking({ known }: { known: Known }): ReactNode {
  const id = useId();
  const accounts = useToday().data?.accounts.filter(({ retired }) => !retired) ?? [];
  const [account, setAccount] = useState(known.account ?? "");
  const [currency, setCurrency] = useState(known.currency ?? "");
  const listed = currencyCodes.code(currency);
  return (
    <>
      <div className="field">
        <label htmlFor={id}>{labels.account}</label>
        <select id={id} name="account" required value={account} onChange={({ target }) => setAccount(target.value)}>
          {accounts.length !== 1 && <option />}
          {accounts.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </div>
      <Field
        label={labels.receipt}
        hint={actionWords.receiptHint}
        name="transactionId"
        required
        defaultValue={known.transactionId ?? ""}
      />
      <div className="pair">
        <AmountField currency={listed?.code ?? null} decimals={listed?.digits ?? 2} />
        <Field
          label={labels.currency}
          name="currency"
          required
          pattern="[A-Z]{3}"
          maxLength={3}
          value={currency}
          onChange={({ target }) => setCurrency(target.value.toUpperCase())}
        />
      </div>
      <Field label={actionWords.orderReference} name="order" defaultValue={known.order ?? ""} />
      <Field label={actionWords.paidAt} name="paidAt" type="datetime-local" />
    </>
  );
}
