import type { ReactNode } from "react";
import type { GapSide, GapView, ReconciliationSummary, Sums } from "../../../src/domain/reconciliations.ts";
import { Repair } from "../actions/statement.tsx";
import { path } from "../api.ts";
import { dotted, money, period, time } from "../format.ts";
import { Booked, Downloads, Sides } from "../parts/comparison.tsx";
import { Callout, Card, Page, Technical } from "../parts/layout.tsx";
import { Loaded, Paged } from "../parts/loaded.tsx";
import { Badge } from "../parts/status.tsx";
import { Amount, Typed } from "../parts/values.tsx";
import { useGet, useToday } from "../queries.ts";
import { linkTo } from "../route.ts";
import { kindWords } from "../words/cases.ts";
import { labels } from "../words/money.ts";
import { overviewWords } from "../words/overview.ts";
import { reconciliationWords as words } from "../words/reconciliation.ts";
import { shellWords } from "../words/shell.ts";

export function ReconciliationPage({ id }: { id: string }): ReactNode {
  const query = useGet<ReconciliationSummary>(path`reconciliations/${id}`);
  const { data } = query;
  const zone = useToday().data?.accounts.find(({ name }) => name === data?.account)?.timezone;
  return (
    <Page
      title={data ? dotted(data.account, period(data.from, data.to, zone)) : shellWords.sections.reconciliation}
      about={data && dotted(words.sources[data.source], data.by, time(data.createdAt))}
      back="reconciliation"
    >
      <Loaded query={query}>{(run) => <Run id={id} run={run} />}</Loaded>
    </Page>
  );
}

function Run({ id, run }: { id: string; run: ReconciliationSummary }): ReactNode {
  const { gapCount, gapCounts, warnings, booked, totals } = run;
  const lacksFees = totals.some(({ statement, ledger }) => statement.fees !== ledger.fees);
  const repairable =
    !booked && (gapCounts.missing_in_ledger + gapCounts.refund_not_booked + gapCounts.amount_differs > 0 || lacksFees);
  return (
    <>
      <Callout tone={gapCount > 0 ? "warning" : "good"}>
        <strong>{gapCount > 0 ? words.disagrees : words.agrees}</strong>
        {dotted(words.matched(run.matched), words.gapCount(gapCount))}
      </Callout>
      {warnings.length > 0 && (
        <Callout tone="info">
          {words.partly}
          <Technical lines={warnings} />
        </Callout>
      )}
      {repairable && <Repair id={id} run={run} />}
      {booked && (
        <Card title={words.booked}>
          <Booked run={run} />
        </Card>
      )}
      {gapCount > 0 && (
        <Card title={words.gaps} aside={<Downloads kind="gaps" query={{ reconciliation: id }} />}>
          <Paged<GapView> call={path`reconciliations/${id}/gaps`} empty={null}>
            {(gaps) => <ul className="items">{gaps.map(gapItem)}</ul>}
          </Paged>
        </Card>
      )}
      {totals.length > 0 && (
        <Card title={words.totals}>
          {totals.map(({ currency, statement, ledger }) => (
            <Sides key={currency} statement={sumsOf(statement, currency)} books={sumsOf(ledger, currency)} />
          ))}
        </Card>
      )}
    </>
  );
}

function sumsOf({ count, payments, fees, refunds }: Sums, currency: string): ReactNode {
  return (
    <>
      <Amount amount={payments} currency={currency} />
      <p>{overviewWords.payments(count)}</p>
      <p className="muted">{`${overviewWords.fees} ${money(fees, currency)}`}</p>
      <p className="muted">{`${labels.refunded} ${money(refunds, currency)}`}</p>
    </>
  );
}

function sideOf(side: GapSide, more: ReactNode): ReactNode {
  return (
    <>
      <Amount {...side} />
      <p>
        <Typed text={side.reference} />
      </p>
      <p className="aside">{side.time && time(side.time)}</p>
      <p className="aside">{more}</p>
    </>
  );
}

function gapItem({ kind, transactionId, statement, ledger, case: found }: GapView, index: number): ReactNode {
  return (
    <li key={index}>
      <div>
        <div className="lead">
          <span>
            <strong>{kindWords[kind].title}</strong> <Typed text={transactionId} />
          </span>
          {found?.state === "open" && <a href={linkTo("cases", found.id)}>{words.openCase}</a>}
          {found?.state === "resolved" && <Badge tone="good">{words.resolved}</Badge>}
        </div>
        <Sides
          statement={statement && sideOf(statement, statement.line !== null && words.line(statement.line))}
          books={ledger && sideOf(ledger, <a href={linkTo("payments", ledger.payment)}>{labels.payment}</a>)}
        />
      </div>
    </li>
  );
}
