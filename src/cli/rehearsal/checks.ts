// Judges what the sources said, and names the remedy for each miss.
import { describeMoney, sameMoney } from "../../domain/money.ts";
import type { Notice } from "../../domain/records.ts";
import type { Report } from "../../domain/report.ts";
import type { Account } from "../../providers/account.ts";
import type { RejectionRow } from "../../store/tables.ts";
import type { Finding } from "../doctor/finding.ts";
import { announced, callbacksArePurged, type Answer, type Stored } from "./sources.ts";

const REPORT_IT = "run this again with --order and --record FILE, and send the file with a bug report.";
const BELIEVED: readonly Notice["outcome"][] = ["booked", "duplicate", "confirmed"];

export interface Evidence {
  stored: Stored;
  lookup: Answer;
  listing: Answer;
  /** The account's latest rejected callback, if it came after the order was created. */
  rejection: RejectionRow | undefined;
}

type Verdict = Omit<Finding, "check">;
type Asked = "lookup" | "listing" | "statement";

const problem = (detail: string, remedy: string): Verdict => ({ status: "problem", detail, remedy });

export function isPaid({ stored, lookup, listing }: Evidence): boolean {
  const listed = listing.type === "answered" ? listing.reports : [];
  return stored.payments.length + announced(stored, lookup).length + listed.length > 0;
}

export function judge(evidence: Evidence, statement?: Answer): Finding[] {
  const { stored, lookup, listing } = evidence;
  const inStatement = statement?.type === "answered" && statement.reports.length > 0;
  if (!isPaid(evidence) && !inStatement) {
    const heard = stored.callbacks.length > 0 || evidence.rejection;
    return [
      { check: "payment", ...unpaid(evidence) },
      ...(heard && !stored.attempt?.failure ? [{ check: "callback", ...judgeCallbacks(evidence) }] : []),
      ...(lookup.type === "failed" ? [{ check: "lookup", ...judgeAnswer("lookup", lookup, evidence) }] : []),
      ...(listing.type === "failed" ? [{ check: "listing", ...judgeAnswer("listing", listing, evidence) }] : []),
    ];
  }
  const noFile = { type: "unchecked", reason: "No file was given." } as const;
  return [
    { check: "callback", ...judgeCallbacks(evidence) },
    { check: "lookup", ...judgeAnswer("lookup", lookup, evidence) },
    { check: "listing", ...judgeAnswer("listing", listing, evidence) },
    { check: "statement", ...judgeAnswer("statement", statement ?? noFile, evidence) },
    { check: "booking", ...judgeBooking(stored) },
  ];
}

function unpaid({ stored: { attempt, account } }: Evidence): Verdict {
  if (attempt?.failure) return problem(`It failed: ${attempt.failure.reason}`, "Rehearse again, and pay it.");
  return problem(
    "No source says that it was paid.",
    `If nobody has paid, pay it and check again. If the money has left the wallet, paidonce sees none of ${account.provider.name}'s payments: run \`paidonce doctor\`, then ${REPORT_IT}`,
  );
}

function judgeCallbacks(evidence: Evidence): Verdict {
  const { stored, rejection } = evidence;
  const { name, urlSecrets } = stored.account;
  if (callbacksArePurged(stored)) return { status: "unchecked", detail: "Callbacks are kept only for a week." };
  const notices = stored.callbacks.map(({ notice }) => notice);
  const successes = stored.callbacks.filter(({ reports }) => reports.length > 0);

  const doubted = notices.find(({ doubt }) => doubt === "sender");
  if (doubted) {
    return problem(
      `It came, but from an address that is not believed (${doubted.addresses}).`,
      `Add your proxy to trustProxy, or correct accounts.${name}.allowIps: \`paidonce doctor\` says which. Then restart, and rehearse again.`,
    );
  }
  if (notices.some(({ outcome }) => outcome === "wrong_mode"))
    return problem("It came, but is of the other mode.", `Give accounts.${name} the keys for this server's mode.`);
  const unreadable = notices.find(({ outcome }) => outcome === "unreadable");
  if (unreadable) return problem(`It came, but cannot be read. ${unreadable.detail ?? ""}`, `Please ${REPORT_IT}`);

  if (successes.length === 0) {
    const register = `Register the URLs that \`paidonce urls ${name}\` prints`;
    if (rejection) {
      return problem(
        `None was accepted, and one from ${rejection.address} was rejected. ${rejection.reason}`,
        urlSecrets
          ? `${register}, and check the account's secrets.`
          : `Copy the signing secret again from the provider's portal into accounts.${name}, and restart.`,
      );
    }
    if (notices.length > 0) return problem("One came, but it tells of no payment.", `Please ${REPORT_IT}`);
    return problem(
      "None came.",
      `${register}. Check that the server is running, and that publicUrl reaches it from the internet.`,
    );
  }

  const reports = successes.flatMap((callback) => callback.reports);
  const difference = differenceIn(reports, evidence);
  if (difference) return difference;
  const waiting = successes.find(({ notice }) => !BELIEVED.includes(notice.outcome))?.notice;
  if (waiting?.doubt) {
    return problem(
      "It came, but proves nothing by itself, and the server has not had it confirmed.",
      "Mend the lookup, if that missed too. Otherwise check that something runs the background jobs.",
    );
  }
  if (waiting) return problem(`It came, and its outcome is "${waiting.outcome}".`, "See `paidonce cases`.");
  const how = successes.some(({ notice }) => notice.doubt === null) ? "was believed" : "the provider confirmed it";
  return { status: "ok", detail: `It came, and ${how}: ${described(reports)}.` };
}

function judgeAnswer(source: Asked, answer: Answer, evidence: Evidence): Verdict {
  const { account } = evidence.stored;
  if (answer.type === "unchecked") return { status: "unchecked", detail: answer.reason };
  if (answer.type === "failed") return problem(answer.reason, remedyForFailure(source, account));
  if (answer.reports.length === 0)
    return problem(`It does not show the payment. ${answer.instead}`, remedyForMiss(source, account));
  return differenceIn(answer.reports, evidence) ?? { status: "ok", detail: `It shows ${described(answer.reports)}.` };
}

function remedyForFailure(source: Asked, { name, provider }: Account): string {
  if (source === "statement")
    return `Export this account's statement again as CSV, XLS or XLSX, or describe its layout in accounts.${name}.statements.`;
  return `Run \`paidonce doctor\`, and ask ${provider.name} whether these keys may use the ${source}. If they may, ${REPORT_IT}`;
}

function remedyForMiss(source: Asked, { name, provider }: Account): string {
  if (source === "statement")
    return `Export a period that includes the payment. \`paidonce inspect statement FILE --provider ${provider.id}\` shows how a file is read.`;
  const register = provider.register ? ` (\`paidonce urls ${name} --register\` registers what can be)` : "";
  const loss = source === "lookup" ? "a payment whose callback is lost stays pending" : "sweeps find nothing";
  return `Until it does, ${loss}. Ask ${provider.name} to enable the ${source} for this account${register}. If it is enabled, ${REPORT_IT}`;
}

/** Compares each report with the order's amount, and with the id that the first source gave. */
function differenceIn(reports: Omit<Report, "kind">[], { stored, lookup }: Evidence): Verdict | undefined {
  const { money, account, attempt, payments } = stored;
  const known = [...announced(stored, lookup), ...payments];
  const transactionId = known.find((report) => report.transactionId)?.transactionId;
  const requests = [attempt, ...known].flatMap((each) => each?.providerRef ?? []);
  const twice = `Do not go live, since one payment could be counted twice. Please ${REPORT_IT}`;
  for (const report of reports) {
    if (report.money && !sameMoney(report.money, money)) {
      return problem(
        `It gives ${describeMoney(report.money)}, but ${describeMoney(money)} was asked for.`,
        `${attempt ? "Check who bears the fee, in the provider's portal" : "Pay the exact amount"}. If that is not the cause, ${REPORT_IT}`,
      );
    }
    const sharesRequest = requests.includes(report.providerRef ?? "");
    if (sharesRequest && account.provider.traits?.spellsIdsDifferently) continue;
    if (transactionId && report.transactionId && report.transactionId !== transactionId)
      return problem(`It names the payment ${report.transactionId}, which is ${transactionId} elsewhere.`, twice);
  }
  return undefined;
}

function judgeBooking({ order, payments, money }: Stored): Verdict {
  const show = `See \`paidonce orders show ${order.reference}\``;
  if (payments.length === 0)
    return problem("The server has not booked it.", "Mend the misses above, and check that the server is running.");
  if (payments.length > 1 || order.paidMinor !== money.minor) {
    const paid = describeMoney({ ...money, minor: order.paidMinor });
    return problem(
      `The order has ${paid}, in ${payments.length} payment(s).`,
      `${show}. If you paid once, ${REPORT_IT}`,
    );
  }
  return { status: "ok", detail: `The server booked ${describeMoney(money)}, once.` };
}

function described(reports: Omit<Report, "kind">[]): string {
  const { transactionId, providerRef, money } = reports.find((report) => report.transactionId) ?? reports[0] ?? {};
  return `${transactionId ?? providerRef ?? "a success"}, ${money ? describeMoney(money) : "with no amount"}`;
}
