import type { ReactNode } from "react";
import type { AccountHealth } from "../../../src/reports/views.ts";
import { fromNow } from "../format.ts";
import { linkTo } from "../route.ts";
import { overviewWords } from "../words/overview.ts";
import { Technical } from "./layout.tsx";
import { Badge, type Tone } from "./status.tsx";

type Health = keyof typeof overviewWords.health;

const QUIET_MS = 24 * 3_600_000;

const TONES: Record<Health, Tone> = {
  refused: "bad",
  paused: "warning",
  rejecting: "warning",
  retired: "neutral",
  unused: "neutral",
  quiet: "neutral",
  working: "good",
};

function healthOf(account: AccountHealth, now: string): Health {
  const { lastCallbackAt, lastPaymentAt, rejections, pausedUntil } = account;
  if (account.retired) return "retired";
  if (account.credentialsRefused) return "refused";
  if (pausedUntil && pausedUntil > now) return "paused";
  // Refusals among good callbacks are forgeries. With no good one since, the secret may be wrong.
  if (rejections[0] && rejections[0].rejectedAt > (lastCallbackAt ?? "")) return "rejecting";
  const heardAt = Math.max(...[lastCallbackAt, lastPaymentAt].map((at) => (at ? Date.parse(at) : 0)));
  if (heardAt === 0) return "unused";
  return Date.parse(now) - heardAt > QUIET_MS ? "quiet" : "working";
}

export function AccountItem({ account, now }: { account: AccountHealth; now: string }): ReactNode {
  const { name, lastPaymentAt, lastSweepAt, pausedUntil, counts, rejections } = account;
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
        {health === "paused" && pausedUntil && <p>{overviewWords.paused(fromNow(pausedUntil, now))}</p>}
        {health === "rejecting" && <p>{overviewWords.rejecting}</p>}
        {lastPaymentAt && <p className="aside">{overviewWords.lastPayment(fromNow(lastPaymentAt, now))}</p>}
        {lastSweepAt && <p className="aside">{overviewWords.lastSweep(fromNow(lastSweepAt, now))}</p>}
        {counts.rejected > 0 && <p className="aside">{overviewWords.refusedCount(counts.rejected)}</p>}
        {health === "rejecting" && (
          <Technical
            lines={rejections.map(({ rejectedAt, address, reason }) => `${rejectedAt} ${address ?? ""} ${reason}`)}
          />
        )}
      </div>
    </li>
  );
}
