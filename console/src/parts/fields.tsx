import { useEffect, useId, useRef, useState, type ComponentProps, type ReactNode } from "react";
import { readAmount } from "../amounts.ts";
import { money } from "../format.ts";
import { actionWords } from "../words/actions.ts";
import { labels } from "../words/money.ts";

interface FieldProps extends ComponentProps<"input"> {
  label: string;
  hint?: string;
}

/** A phone's keyboard would otherwise correct receipts and references. */
export function Field({ label, hint, ...input }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{input.required ? label : actionWords.optional(label)}</label>
      <input
        id={id}
        aria-describedby={hint && `${id}-hint`}
        autoComplete="off"
        autoCapitalize="off"
        autoCorrect="off"
        spellCheck={false}
        {...input}
      />
      {hint && <p id={`${id}-hint`}>{hint}</p>}
    </div>
  );
}

/** Gives the form `amount` as the API takes it, and shows how it understood what was typed. */
export function AmountField({
  currency,
  decimals,
  initial = "",
}: {
  currency: string | null;
  decimals: number;
  initial?: string;
}): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState(initial);
  const amount = readAmount(typed, decimals);
  useEffect(() => input.current?.setCustomValidity(amount ? "" : actionWords.badAmount), [amount]);
  return (
    <>
      <Field
        ref={input}
        label={labels.amount}
        hint={amount && currency ? money(amount, currency) : undefined}
        inputMode="decimal"
        required
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      <input type="hidden" name="amount" value={amount ?? ""} />
    </>
  );
}
