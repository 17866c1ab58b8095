import type { ReactNode } from "react";
import type { AccountHealth } from "../../../src/reports/views.ts";
import { fromNow } from "../format.ts";
import { linkTo } from "../route.ts";
import { kindWords } from "../words/cases.ts";
import { overviewWords } from "../words/overview.ts";
import { Technical } from "./layout.tsx";
import { Badge, type Tone } from "./status.tsx";

type Health = keyof typeof overviewWords.health;

const QUIET_MS = 24 * 3_600_000;

const TONES: Record<Health, Tone> = {
  credentials_refused: "bad",
  calls_failing: "bad",
  payments_not_shown: "bad",
  callbacks_failing: "bad",
  rejecting: "warning",
  retired: "neutral",
  unused: "neutral",
  quiet: "neutral",
  working: "good",
};

function healthOf(account: AccountHealth, now: string): Health {
  const { lastCallbackAt, lastPaymentAt, rejections, problems } = account;
  if (account.retired) return "retired";
  if (problems[0]) return problems[0].kind;
  // Refusals among good callbacks are forgeries. With no good one since, the secret may be wrong.
  if (rejections[0] && rejections[0].rejectedAt > (lastCallbackAt ?? "")) return "rejecting";
  const heardAt = Math.max(...[lastCallbackAt, lastPaymentAt].map((at) => (at ? Date.parse(at) : 0)));
  if (heardAt === 0) return "unused";
  return Date.parse(now) - heardAt > QUIET_MS ? "quiet" : "working";
}

export function AccountItem({ account, now }: { account: AccountHealth; now: string }): ReactNode {
  const { name, lastPaymentAt, lastSweepAt, problems, counts, rejections } = account;
  const health = healthOf(account, now);
  return (
    <li>
      <div>
        <div className="lead">
          <span>
            <a className="plain" href={linkTo("payments", { account: name })}>
              {name}
            </a>{" "}
            <span className="aside">{account.provider}</span>
          </span>
          <Badge tone={TONES[health]}>{overviewWords.health[health]}</Badge>
        </div>
        {[...new Set(problems.map(({ kind }) => kind))].map((kind) => (
          <p key={kind}>{kindWords[kind].happened}</p>
        ))}
        {health === "rejecting" && <p>{overviewWords.rejecting}</p>}
        {lastPaymentAt && <p className="aside">{overviewWords.lastPayment(fromNow(lastPaymentAt, now))}</p>}
        {lastSweepAt && <p className="aside">{overviewWords.lastSweep(fromNow(lastSweepAt, now))}</p>}
        {counts.rejected > 0 && <p className="aside">{overviewWords.refusedCount(counts.rejected)}</p>}
        {problems.length > 0 && <Technical lines={problems.map(({ detail }) => detail)} />}
        {health === "rejecting" && (
          <Technical
            lines={rejections.map(({ rejectedAt, address, reason }) => `${rejectedAt} ${address ?? ""} ${reason}`)}
          />
        )}
      </div>
    </li>
  );
}
