import type { ReactNode } from "react";
import type { Page as Listed } from "../../../src/operations/input.ts";
import type { CalendarView, ReconciliationSummary } from "../../../src/domain/reconciliations.ts";
import { FetchListing, Upload } from "../actions/statement.tsx";
import { day, dotted, period, time } from "../format.ts";
import { Calendar } from "../parts/calendar.tsx";
import { Downloads } from "../parts/comparison.tsx";
import { Tabs } from "../parts/filter.tsx";
import { Item } from "../parts/item.tsx";
import { Callout, Card, Empty, Facts, Page } from "../parts/layout.tsx";
import { Loaded, Paged } from "../parts/loaded.tsx";
import { useGet, useToday } from "../queries.ts";
import { linkTo, useRoute } from "../route.ts";
import { overviewWords } from "../words/overview.ts";
import { reconciliationWords as words } from "../words/reconciliation.ts";
import { shellWords } from "../words/shell.ts";

export function Reconciliations(): ReactNode {
  const { account: chosen, month, date } = useRoute().query;
  const today = useToday();
  const names = today.data?.accounts.filter(({ retired }) => !retired).map(({ name }) => name) ?? [];
  const account = chosen ?? names[0];
  const calendars = useGet<Listed<CalendarView>>(account ? "reconciliations/calendar" : null, { account, month });
  return (
    <Page title={shellWords.sections.reconciliation} about={words.about}>
      <Tabs name="account" current={account} options={names.map((name) => [name, name])} />
      {account ? (
        <Loaded query={calendars}>
          {({ data }) => data.map((calendar) => <Account key={calendar.account} calendar={calendar} date={date} />)}
        </Loaded>
      ) : (
        <Loaded query={today}>{() => <Empty icon="calendar" title={overviewWords.noAccounts} />}</Loaded>
      )}
    </Page>
  );
}

function Account({ calendar, date }: { calendar: CalendarView; date: string | undefined }): ReactNode {
  const { account, month, timezone, days, takesFiles, hasListing } = calendar;
  const whole = { account, from: days[0]?.date, to: days.at(-1)?.date };
  const picked = days.find((each) => each.date === date);
  const runItem = ({ id, from, to, source, gapCount, by, createdAt }: ReconciliationSummary): ReactNode => (
    <Item
      key={id}
      icon={gapCount > 0 ? "alert" : "check"}
      tone={gapCount > 0 ? "bad" : "good"}
      title={
        <a className="whole" href={linkTo("reconciliation", id ?? "")}>
          {period(from, to, timezone) ?? words.sources[source]}
        </a>
      }
      end={gapCount > 0 ? words.gapCount(gapCount) : words.states.clean}
    >
      <p className="aside">{dotted(words.sources[source], by, time(createdAt))}</p>
    </Item>
  );
  return (
    <>
      {!takesFiles && !hasListing && <Callout tone="info">{words.noWay}</Callout>}
      <div className="columns">
        <div className="stack">
          <Calendar calendar={calendar} />
          {picked && (
            <Callout tone="info">
              {dotted(day(picked.date), words.states[picked.state], overviewWords.payments(picked.payments))}
            </Callout>
          )}
        </div>
        <div className="stack">
          {takesFiles && <Upload account={account} />}
          {hasListing && <FetchListing account={account} date={date} />}
          <Card
            title={words.export}
            aside={<span className="muted">{day(month, { month: "long", year: "numeric" })}</span>}
          >
            <Facts
              facts={(["payments", "postings", "gaps"] as const).map((kind) => [
                words.exports[kind],
                <Downloads kind={kind} query={whole} />,
              ])}
            />
          </Card>
        </div>
      </div>
      <Card title={words.runs}>
        <Paged<ReconciliationSummary>
          call="reconciliations"
          query={{ account }}
          empty={<Empty icon="calendar" title={words.noRuns} />}
        >
          {(runs) => <ul className="items">{runs.map(runItem)}</ul>}
        </Paged>
      </Card>
    </>
  );
}
