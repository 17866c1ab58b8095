import type { ReactNode } from "react";
import type { OrderStory, StoryEntry } from "../../../src/reports/views.ts";
import type { AttemptStatus, Outcome } from "../../../src/domain/records.ts";
import { dotted, money } from "../format.ts";
import { linkTo } from "../route.ts";
import { kindWords } from "../words/cases.ts";
import { wordsFor } from "../words/in-language.ts";
import { labels, paymentWords } from "../words/money.ts";
import { messageWords, storyWords } from "../words/story.ts";
import { ActItem } from "./act-item.tsx";
import type { IconName } from "./icon.tsx";
import { Item } from "./item.tsx";
import { JobItem } from "./job-item.tsx";
import { Card, Technical } from "./layout.tsx";
import { isProvisional, PaymentBadge, ReceiptBadge, type Tone } from "./status.tsx";
import { Time, Typed } from "./values.tsx";

const ATTEMPT_TONES: Record<AttemptStatus, Tone> = {
  pending: "info",
  succeeded: "neutral",
  failed: "bad",
  unknown: "warning",
};

const OUTCOME_TONES: Partial<Record<Outcome, Tone>> = {
  failed: "bad",
  held: "warning",
  conflict: "warning",
  alert: "warning",
  wrong_mode: "warning",
  unreadable: "warning",
  no_answer: "warning",
};

export function Story({ entries, truncated }: Pick<OrderStory, "entries" | "truncated">): ReactNode {
  return (
    <Card title={labels.history}>
      {truncated && <p className="muted">{storyWords.truncated}</p>}
      <ol className="items story">
        {withoutRepeats(entries).map(({ entry, times }, index) => (
          <Entry key={entry.type === "delivery" ? `job ${entry.job.id}` : index} entry={entry} times={times} />
        ))}
      </ol>
      <small className="muted">{storyWords.kept}</small>
    </Card>
  );
}

/** A provider can be asked dozens of times before its answer changes. The last of such a run stands for it. */
function withoutRepeats(entries: StoryEntry[]): { entry: StoryEntry; times: number }[] {
  const runs: { entry: StoryEntry; times: number }[] = [];
  for (const entry of entries) {
    const last = runs.at(-1)?.entry;
    const repeats =
      entry.type === "lookup" &&
      last?.type === "lookup" &&
      entry.notice.outcome === last.notice.outcome &&
      entry.notice.attempt === last.notice.attempt;
    runs.push({ entry, times: 1 + (repeats ? (runs.pop()?.times ?? 0) : 0) });
  }
  return runs;
}

function ledgerName(account: string): string {
  if (account.startsWith("clearing:")) return storyWords.clearing(account.replace("clearing:", ""));
  return wordsFor(storyWords.ledgers, account) ?? account.replace("provider:", "");
}

function Entry({ entry, times }: { entry: StoryEntry; times: number }): ReactNode {
  const item = (
    icon: IconName,
    tone: Tone | undefined,
    title: ReactNode,
    aside?: ReactNode,
    technical: (string | null)[] = [],
  ): ReactNode => (
    <Item icon={icon} tone={tone} title={title} end={<Time at={entry.at} exact />}>
      {aside && <p className="aside">{aside}</p>}
      <Technical lines={technical} />
    </Item>
  );
  switch (entry.type) {
    case "created":
      return item("order", "neutral", storyWords.created);
    case "attempt": {
      const { amount, currency, account, phone, status, failure } = entry.attempt;
      const result = `${storyWords.attempts[status]} ${failure ? storyWords.failures[failure.code] : ""}`;
      return item(
        "phone",
        ATTEMPT_TONES[status],
        storyWords.attempt(money(amount, currency)),
        dotted(account, phone, result),
        [failure?.reason ?? null],
      );
    }
    case "callback":
    case "lookup": {
      const { outcome, detail, body } = entry.notice;
      const title = dotted(storyWords[entry.type], times > 1 && storyWords.times(times));
      return item(
        entry.type === "lookup" ? "refresh" : "incoming",
        OUTCOME_TONES[outcome],
        title,
        storyWords.outcomes[outcome],
        [detail, body],
      );
    }
    case "payment": {
      const { id, amount, currency, transactionId, account, state } = entry.payment;
      const receipt = (
        <>
          <a href={linkTo("payments", id)}>
            <Typed text={transactionId ?? paymentWords.noReceipt} />
          </a>{" "}
          · {account}{" "}
          {state === "voided" ? <PaymentBadge payment={entry.payment} /> : <ReceiptBadge {...entry.payment} />}
        </>
      );
      if (state === "paired")
        return item("payment", "info", storyWords.pairedReceipt(money(amount, currency)), receipt);
      if (isProvisional(entry.payment)) {
        const title = <strong>{storyWords.provisionalPayment(money(amount, currency))}</strong>;
        return item("payment", state === "voided" ? "neutral" : "warning", title, receipt);
      }
      return item("payment", "good", <strong>{storyWords.payment(money(amount, currency))}</strong>, receipt);
    }
    case "refund":
    case "refund_undone": {
      const { amount, currency, source } = entry.refund;
      const words = entry.type === "refund" ? storyWords.refund : storyWords.refundUndone;
      return item(
        "back",
        "info",
        <strong>{words(money(amount, currency))}</strong>,
        entry.type === "refund" && (
          <>
            {paymentWords.sources[source]} {!entry.refund.undoneAt && <ReceiptBadge {...entry.refund} />}
          </>
        ),
      );
    }
    case "posting": {
      const { kind, amount, currency, debit, credit } = entry.posting;
      return item(
        "book",
        "neutral",
        storyWords.postings[kind],
        dotted(money(amount, currency), storyWords.sides(ledgerName(debit), ledgerName(credit))),
      );
    }
    case "case_opened":
    case "case_resolved": {
      const link = <a href={linkTo("cases", entry.case.id)}>{kindWords[entry.case.kind].title}</a>;
      return entry.type === "case_opened"
        ? item("inbox", "warning", storyWords.caseOpened, link)
        : item("inbox", "neutral", storyWords.caseResolved, link);
    }
    case "event": {
      const { type } = entry.event;
      const words = messageWords.events[type];
      return type === "order.paid" ? item("check", "good", <strong>{words}</strong>) : item("order", "neutral", words);
    }
    case "act":
      return <ActItem act={entry.act} />;
    case "delivery":
      return <JobItem job={entry.job} storyAt={entry.at} />;
  }
}
