import type { ReactNode } from "react";
import type { Counts, OverviewView } from "../../../src/reports/views.ts";
import { daysFrom } from "../format.ts";
import { AccountItem } from "../parts/account-health.tsx";
import { caseLook } from "../parts/case-facts.ts";
import { Tabs } from "../parts/filter.tsx";
import { Item } from "../parts/item.tsx";
import { Card, Empty, Figures, Page } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Badge } from "../parts/status.tsx";
import { Takings } from "../parts/takings.tsx";
import { Amount } from "../parts/values.tsx";
import { locale } from "../preferences.ts";
import { useGet } from "../queries.ts";
import { linkTo, useRoute } from "../route.ts";
import { caseWords, kindWords } from "../words/cases.ts";
import { overviewWords } from "../words/overview.ts";
import { shellWords } from "../words/shell.ts";

const PERIODS = [7, 30, 90].map((days): [string, string] => [String(days), overviewWords.days(days)]);

export function Overview(): ReactNode {
  const { days = "30" } = useRoute().query;
  return (
    <Page title={shellWords.sections.overview} actions={<Tabs name="days" current={days} options={PERIODS} />}>
      <Loaded query={useGet<OverviewView>("overview", { days })}>
        {(overview) => (
          <>
            <Counters counts={overview.counts} />
            <div className="columns facts-first">
              <div className="stack">
                <Attention cases={overview.attention.cases} />
                <Card title={overviewWords.accounts}>
                  {overview.accounts.length === 0 && <p className="muted">{overviewWords.noAccounts}</p>}
                  <ul className="items">
                    {overview.accounts.map((account) => (
                      <AccountItem key={account.name} account={account} now={overview.now} />
                    ))}
                  </ul>
                </Card>
              </div>
              <div className="stack">
                <Provisional sums={overview.provisional} />
                <Money overview={overview} />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Counters({ counts }: { counts: Counts }): ReactNode {
  const all = {
    ...counts,
    recovered: counts.recoveredByLookup + counts.recoveredBySweep + counts.recoveredByStatement,
  };
  const names = ["payments", "duplicates", "rejected", "recovered"] as const;
  return (
    <Figures
      figures={names.map((name) => ({ ...overviewWords.counters[name], value: all[name].toLocaleString(locale) }))}
    />
  );
}

function Attention({ cases }: Pick<OverviewView["attention"], "cases">): ReactNode {
  return (
    <Card title={overviewWords.attention}>
      <ul className="items">
        {cases.length === 0 && <Item icon="check" tone="good" title={caseWords.none} />}
        {cases.map(({ kind, count }) => (
          <Item
            key={kind}
            {...caseLook(kind)}
            title={
              <a className="whole" href={linkTo("cases", { kind })}>
                {kindWords[kind].title}
              </a>
            }
            end={<Badge tone="neutral">{count.toLocaleString(locale)}</Badge>}
          />
        ))}
      </ul>
    </Card>
  );
}

function Provisional({ sums }: { sums: OverviewView["provisional"] }): ReactNode {
  if (sums.length === 0) return null;
  return (
    <Card title={overviewWords.provisional}>
      <p className="muted">{overviewWords.provisionalHint}</p>
      <ul className="items">
        {sums.map((sum) => (
          <Item
            key={`${sum.account} ${sum.currency}`}
            icon="payment"
            tone="warning"
            title={
              <a className="whole" href={linkTo("payments", { account: sum.account, receipt: "none" })}>
                {sum.account}
              </a>
            }
            end={<Amount {...sum} />}
          />
        ))}
      </ul>
    </Card>
  );
}

function Money({ overview: { days, accounts } }: { overview: OverviewView }): ReactNode {
  if (days.length === 0) {
    return (
      <Card>
        <Empty icon="overview" title={overviewWords.noMoney} hint={overviewWords.noMoneyHint} />
      </Card>
    );
  }
  const ends = accounts.flatMap(({ firstDay, today }) => [firstDay, today]).sort();
  const period = daysFrom(ends[0] ?? "", ends.at(-1) ?? "");
  return [...new Set(days.map(({ currency }) => currency))]
    .sort()
    .map((currency) => (
      <Takings
        key={currency}
        currency={currency}
        period={period}
        rows={days.filter((row) => row.currency === currency)}
      />
    ));
}
