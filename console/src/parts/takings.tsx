import { useState, type ReactNode } from "react";
import type { DayView } from "../../../src/reports/views.ts";
import { sum } from "../amounts.ts";
import { day, dotted, money } from "../format.ts";
import { labels } from "../words/money.ts";
import { overviewWords } from "../words/overview.ts";
import { Bars, seriesColor } from "./bars.tsx";
import { Card, Facts } from "./layout.tsx";

interface TakingsProps {
  currency: string;
  period: string[];
  rows: DayView[];
}

/** One currency's money. The figures above the chart are the period's, or those of the day under the pointer. */
export function Takings({ currency, period, rows }: TakingsProps): ReactNode {
  const [pointed, point] = useState<string>();
  const accounts = [...new Set(rows.map(({ account }) => account))].sort();
  const shown = pointed ? rows.filter((row) => row.day === pointed) : rows;
  // Zero with the currency's decimals, for a day with no rows.
  const zero = rows[0]?.received.replace(/\d/g, "0") ?? "0";
  const total = (some: DayView[], column: "received" | "refunded" | "fees" = "received"): string =>
    money(sum([zero, ...some.map((row) => row[column])]), currency);
  // Floats, but only for the heights of bars.
  const heights = accounts.map((account) =>
    period.map((date) => Number(rows.find((row) => row.day === date && row.account === account)?.received ?? 0)),
  );
  return (
    <Card
      title={overviewWords.received(currency)}
      aside={pointed && <span className="muted">{day(pointed, { dateStyle: "medium" })}</span>}
    >
      <div>
        <p className="amount total">{total(shown)}</p>
        <p className="muted">
          {dotted(
            overviewWords.payments(shown.reduce((count, { payments }) => count + payments, 0)),
            `${labels.refunded} ${total(shown, "refunded")}`,
            `${overviewWords.fees} ${total(shown, "fees")}`,
          )}
        </p>
      </div>
      <Bars days={period} heights={heights} label={overviewWords.chart(currency)} point={point} />
      <ul className="row legend">
        {accounts.map((account, index) => (
          <li key={account}>
            <span className="swatch" style={{ color: seriesColor(index) }} />
            {account} <span className="amount">{total(shown.filter((row) => row.account === account))}</span>
          </li>
        ))}
      </ul>
      <details>
        <summary>{overviewWords.byDay}</summary>
        <Facts facts={rows.toReversed().map((row) => [dotted(day(row.day), row.account), total([row])])} />
      </details>
    </Card>
  );
}
