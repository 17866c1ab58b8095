// A callback or a lookup's answer: its readings are decided, and it is stored with what became of it.
import type { UnitOfWork } from "../unit-of-work.ts";
import { query } from "../row-queries.ts";
import type { Notice, Outcome } from "../records.ts";
import type { Reading } from "../report.ts";
import { subjectIn } from "../subjects.ts";
import { closeCase, openCase } from "./cases.ts";
import { findingWithCase, type Finding } from "./finding.ts";
import { decideReading } from "./dispatch.ts";

export type Arrival = Pick<
  Notice,
  | "account"
  | "source"
  | "route"
  | "attemptId"
  | "contentType"
  | "body"
  | "addresses"
  | "doubt"
  | "detail"
  | "receivedAt"
>;

/** What a body says, or why that cannot be told. `refused`: booking it would have broken an invariant. */
export type Contents = Reading[] | { unreadable: string } | { noAnswer: string } | { refused: string };

export function decideNotice(work: UnitOfWork, arrival: Arrival, contents: Contents): Outcome {
  return storeNotice(work, arrival, decideContents(work, arrival, contents, undefined));
}

function storeNotice(work: UnitOfWork, arrival: Arrival, finding: Finding): Outcome {
  const { account, source, route, attemptId, contentType, body, addresses, doubt, receivedAt } = arrival;
  const { outcome, payment, subject = null } = finding;
  const attempt = attemptId !== null && !payment?.orderId ? work.one(query.attemptById(attemptId)) : undefined;
  const row: Notice = {
    account,
    source,
    route,
    attemptId,
    contentType,
    body,
    addresses,
    doubt,
    outcome,
    detail: finding.detail ?? arrival.detail,
    paymentId: payment?.id ?? null,
    orderId: payment?.orderId ?? finding.orderId ?? attempt?.orderId ?? null,
    subject,
    receivedAt,
    dealtAt: subject === null ? work.now : null,
  };
  work.writes.push({ type: "notice", row });
  return outcome;
}

/** Decides a stored notice again, under the account's new settings. */
export function decideNoticeAgain(work: UnitOfWork, notice: Notice, contents: Contents): Outcome {
  const finding = decideContents(work, notice, contents, notice.receivedAt);
  const { outcome, subject } = finding;
  if (notice.subject === null || subject === notice.subject) return outcome;
  closeCase(work, notice.subject, "It was judged again under the account's new settings.", outcome);
  work.writes.push({ type: "release_notices", subject: notice.subject, outcome });
  // If the notice must still wait, a copy is stored under its new case, since the released one will be purged.
  return subject === undefined ? outcome : storeNotice(work, notice, finding);
}

function decideContents(work: UnitOfWork, arrival: Arrival, contents: Contents, seenAt: number | undefined): Finding {
  const { account, source, body } = arrival;
  if ("noAnswer" in contents) return { outcome: "no_answer", detail: contents.noAnswer };
  if (!Array.isArray(contents)) {
    const [kind, detail] =
      "refused" in contents
        ? (["unexplained", `A ${source} told of money. ${contents.refused}`] as const)
        : ([
            "unreadable",
            `An authentic callback could not be read, and may tell of money. ${contents.unreadable}`,
          ] as const);
    const facts = { body: body.slice(0, 2000).toWellFormed() };
    const subject = subjectIn(work, "unreadable", account, body);
    return findingWithCase("unreadable", openCase(work, { subject, kind, detail, account, facts }));
  }
  const context = { account, source, seenAt, doubt: arrival.doubt === null ? undefined : (arrival.detail ?? "") };
  const findings = contents.map((reading) => decideReading(work, context, reading));
  return (
    findings.find(({ subject }) => subject !== undefined) ??
    findings.find(({ outcome }) => outcome === "booked") ??
    findings[0] ?? { outcome: "ignored" }
  );
}
