import type { ReactNode } from "react";
import type { CaseView } from "../../../src/domain/views.ts";
import { CaseActions } from "../actions/case.tsx";
import { path } from "../api.ts";
import { dotted, time } from "../format.ts";
import { adviceFor, explainCase, ordersOf, textFact } from "../parts/case-facts.ts";
import { JobList } from "../parts/job-list.tsx";
import { Callout, Card, Facts, Page, Technical } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { PaymentFacts } from "../parts/payment-facts.tsx";
import { Amount, OrderLink, Time } from "../parts/values.tsx";
import { useCanWrite, useGet, usePayment } from "../queries.ts";
import { linkTo } from "../route.ts";
import { caseWords, kindWords } from "../words/cases.ts";
import { labels } from "../words/money.ts";
import { shellWords } from "../words/shell.ts";
import { messageWords } from "../words/story.ts";

export function CasePage({ id }: { id: string }): ReactNode {
  const query = useGet<CaseView>(path`cases/${id}`);
  return (
    <Page title={query.data ? kindWords[query.data.kind].title : shellWords.sections.cases} back="cases">
      <Loaded query={query}>{(found) => <Case found={found} />}</Loaded>
    </Page>
  );
}

function Case({ found }: { found: CaseView }): ReactNode {
  const { kind, state, resolvedAt, resolvedBy, note, facts } = found;
  const orders = ordersOf(found).map((reference) => (
    <div key={reference}>
      <OrderLink reference={reference} />
    </div>
  ));
  const payment = usePayment(found.payment);
  const canWrite = useCanWrite();
  const subscriber = textFact(found, "subscriber");
  return (
    <>
      {resolvedAt && (
        <Callout tone="good">
          <strong>
            {dotted(resolvedBy ? caseWords.resolvedBy(resolvedBy) : caseWords.closedItself, time(resolvedAt))}
          </strong>
          {resolvedBy && note && <q>{note}</q>}
        </Callout>
      )}
      <div className="columns">
        <div className="stack">
          <Card title={caseWords.happened}>
            <p>{explainCase(found)}</p>
            <Facts
              facts={[
                [labels.amount, found.amount && <Amount {...found} />],
                [labels.receipt, found.transactionId],
                [labels.referenceGiven, textFact(found, "reference")],
                [labels.order, orders.length > 0 && orders],
                [labels.account, found.account],
                [messageWords.recipient, subscriber],
                [caseWords.opened, <Time at={found.openedAt} />],
              ]}
            />
            <Technical lines={[found.detail, facts && JSON.stringify(facts, null, 2), resolvedBy ? null : note]} />
          </Card>
          {state === "open" && (
            <Card title={caseWords.advice}>
              <p>{adviceFor(found)}</p>
              {canWrite ? (
                <div className="row">
                  <CaseActions found={found} payment={payment.data} />
                </div>
              ) : (
                <p className="muted">{caseWords.readOnly}</p>
              )}
            </Card>
          )}
          {(kind === "dead_letters" || kind === "held_events") && state === "open" && (
            <Card title={shellWords.sections.messages}>
              <JobList query={{ state: kind === "held_events" ? "held" : "dead", subscriber }} />
            </Card>
          )}
        </div>
        {found.payment && (
          <Card title={labels.payment} aside={<a href={linkTo("payments", found.payment)}>{labels.history}</a>}>
            <Loaded query={payment}>{(loaded) => <PaymentFacts payment={loaded} />}</Loaded>
          </Card>
        )}
      </div>
    </>
  );
}
