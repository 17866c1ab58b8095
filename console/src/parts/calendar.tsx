import type { ReactNode } from "react";
import type { CalendarView, DayView } from "../../../src/domain/reconciliations.ts";
import { day, dotted } from "../format.ts";
import { linkTo } from "../route.ts";
import { overviewWords } from "../words/overview.ts";
import { reconciliationWords as words } from "../words/reconciliation.ts";
import { Icon, type IconName } from "./icon.tsx";
import { Card } from "./layout.tsx";
import { Mark, type Tone } from "./status.tsx";

const LOOKS: Partial<Record<DayView["state"], { tone: Tone; icon: IconName }>> = {
  clean: { tone: "good", icon: "check" },
  gaps: { tone: "bad", icon: "alert" },
  overdue: { tone: "warning", icon: "upload" },
  waiting: { tone: "info", icon: "clock" },
  quiet: { tone: "neutral", icon: "dash" },
};

/** 1 January 2024 was a Monday. */
const WEEKDAYS = [1, 2, 3, 4, 5, 6, 7].map((date) => day(`2024-01-0${date}`, { weekday: "short" }));

export function Calendar({ calendar: { account, month, timezone, days } }: { calendar: CalendarView }): ReactNode {
  const first = new Date(month);
  const step = (months: number, label: string, icon: IconName): ReactNode => {
    const other = new Date(Date.UTC(first.getUTCFullYear(), first.getUTCMonth() + months)).toISOString().slice(0, 7);
    return (
      <a className="button" href={linkTo("reconciliation", { account, month: other })} aria-label={label}>
        <Icon name={icon} />
      </a>
    );
  };
  const cell = ({ date, state, payments, reconciliation }: DayView, index: number): ReactNode => {
    const look = LOOKS[state];
    const label = dotted(day(date), words.states[state], payments > 0 && overviewWords.payments(payments));
    const link = linkTo("reconciliation", reconciliation ?? { account, month, date });
    return (
      <a
        key={date}
        className={`day ${look?.tone ?? ""}`}
        style={index === 0 ? { gridColumnStart: first.getUTCDay() || 7 } : undefined}
        href={state === "future" ? undefined : link}
        aria-label={state === "future" ? undefined : label}
        aria-current={state === "today" ? "date" : undefined}
        title={label}
      >
        {index + 1}
        {look && <Icon name={look.icon} />}
      </a>
    );
  };
  return (
    <Card
      title={day(month, { month: "long", year: "numeric" })}
      aside={
        <div className="row">
          {step(-1, words.previous, "left")}
          {step(1, words.next, "right")}
        </div>
      }
    >
      <div className="calendar">
        {WEEKDAYS.map((name) => (
          <span className="weekday" key={name} aria-hidden>
            {name}
          </span>
        ))}
        {days.map(cell)}
      </div>
      <ul className="row legend">
        {Object.entries(LOOKS).map(([state, look]) => (
          <li key={state}>
            <Mark {...look} />
            {words.states[state as DayView["state"]]}
          </li>
        ))}
      </ul>
      <small className="muted">{words.zone(timezone)}</small>
    </Card>
  );
}
