// The server's question about an entry that may be money which it knows already, and the person's answer.
import { useEffect, useRef, type ReactNode } from "react";
import type { SimilarRecords } from "../../../src/domain/errors.ts";
import type { AttemptView, PaymentView, RefundView } from "../../../src/domain/views.ts";
import { dotted, time } from "../format.ts";
import { Callout } from "../parts/layout.tsx";
import { ReceiptBadge } from "../parts/status.tsx";
import { Amount, phoneOf, Typed } from "../parts/values.tsx";
import { actionWords } from "../words/actions.ts";
import { paymentWords } from "../words/money.ts";

/** The name of the form's field. Its value is an attempt's id, or `ANOTHER`. */
export const ANSWER = "answer";
const ANOTHER = "another";

/** The form's fields, with the answer as the API takes it. */
export function withAnswer({ [ANSWER]: answer, ...fields }: Partial<Record<string, string>>): object {
  return answer === ANOTHER ? { ...fields, another: true } : { ...fields, attempt: answer };
}

/** Nothing is chosen at first, since either wrong answer miscounts money. */
export function SimilarRecordsQuestion({ records }: { records: SimilarRecords }): ReactNode {
  const { payments, attempts, refunds } = records;
  const words = refunds.length > 0 ? actionWords.similarRefunds : actionWords.similarPayments;
  // A push that has no receipt of its own yet can take the entry. A payment that a person entered has its id already.
  const takesEntry = ({ attempt, receipt, source }: PaymentView): boolean =>
    attempt !== null && receipt !== "confirmed" && source !== "operator";
  const onlyShown = [...payments.filter((payment) => !takesEntry(payment)), ...refunds];
  // It comes at the end of a long form, where it would go unseen.
  const question = useRef<HTMLDivElement>(null);
  useEffect(() => void question.current?.scrollIntoView(), []);
  return (
    <div className="stack" ref={question}>
      <Callout tone="warning" role="alert">
        <p>{words.warning}</p>
      </Callout>
      {onlyShown.length > 0 && (
        <ul className="items">
          {onlyShown.map((record) => (
            <li key={record.id}>
              <div>
                <MoneyRecord record={record} />
              </div>
            </li>
          ))}
        </ul>
      )}
      <fieldset>
        <legend>{actionWords.whichIsIt}</legend>
        {payments.filter(takesEntry).map((payment) => (
          <Answer key={payment.id} value={payment.attempt ?? ""} label={actionWords.isThisAttempt}>
            <MoneyRecord record={payment} />
          </Answer>
        ))}
        {attempts.map((attempt) => (
          <Answer key={attempt.id} value={attempt.id} label={actionWords.isThisAttempt}>
            <AttemptRecord attempt={attempt} />
          </Answer>
        ))}
        <Answer value={ANOTHER} label={actionWords.isAnother}>
          <small className="muted">{words.another}</small>
        </Answer>
      </fieldset>
    </div>
  );
}

function Answer({ value, label, children }: { value: string; label: string; children: ReactNode }): ReactNode {
  return (
    <label className="choice">
      <input type="radio" name={ANSWER} value={value} required />
      <span>
        <strong className="lead">{label}</strong>
        {children}
      </span>
    </label>
  );
}

function MoneyRecord({ record }: { record: PaymentView | RefundView }): ReactNode {
  const facts = "paidAt" in record ? [time(record.paidAt), phoneOf(record)] : [time(record.refundedAt)];
  return (
    <>
      <span className="lead">
        <span>
          <Typed text={record.transactionId ?? paymentWords.noReceipt} /> <ReceiptBadge {...record} />
        </span>
        <Amount {...record} />
      </span>
      <small className="muted">{dotted(...facts, paymentWords.sources[record.source])}</small>
    </>
  );
}

function AttemptRecord({ attempt }: { attempt: AttemptView }): ReactNode {
  return (
    <>
      <span className="lead">
        <span>{attempt.id}</span>
        <Amount {...attempt} />
      </span>
      <small className="muted">{dotted(time(attempt.createdAt, true), attempt.phone, attempt.account)}</small>
    </>
  );
}
