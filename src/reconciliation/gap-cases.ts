// Each gap has one case, however many runs find it. The case closes when a later run no longer finds the gap.
import { ensure } from "../domain/working-set.ts";
import type { Input } from "../domain/decide.ts";
import { parseMoney } from "../domain/money.ts";
import { GAP_KINDS, type GapKind } from "../domain/reconciliations.ts";
import type { Case } from "../domain/records.ts";
import { isoTime, type Window } from "../domain/time.ts";
import type { Engine } from "../booking/engine.ts";
import { contains } from "./days.ts";
import type { GapLog } from "./gap-log.ts";
import { describeGap, gapSubject, timeOf, type Gap } from "./gaps.ts";

/** A case's subject ends in what it is about. These begin that part for a row with no id, and for a summary case. */
export const NO_ID = "row:";
const MANY = "many:";
const NO_PERIOD: Window = { from: 0, to: 1 };

export function periodOf({ facts }: Case): Window {
  const { from, to } = facts ?? {};
  return typeof from === "string" && typeof to === "string"
    ? { from: Date.parse(from), to: Date.parse(to) }
    : NO_PERIOD;
}

export function periodFacts({ from, to }: Window): { from: string; to: string } {
  return { from: isoTime(from), to: isoTime(to) };
}

/** `fallbackTime` dates a gap that has no time. */
export function openCaseInput(
  prefix: string,
  account: string,
  runId: number,
  gap: Gap,
  fallbackTime: number,
): Input<"openCase"> {
  const { amount, currency } = gap.statement ?? gap.ledger ?? {};
  const at = timeOf(gap) ?? fallbackTime;
  return {
    type: "openCase",
    terms: {
      subject: gapSubject(prefix, gap),
      kind: gap.kind,
      detail: describeGap(gap),
      account,
      transactionId: gap.transactionId,
      paymentId: gap.ledger?.payment,
      orderReference: gap.order,
      money: amount && currency ? parseMoney(amount, currency) : null,
      facts: {
        reconciliation: String(runId),
        reference: (gap.statement ?? gap.ledger)?.reference ?? null,
        ...periodFacts({ from: at, to: at + 1 }),
      },
    },
    until: gap.until && { account, keys: gap.until },
    untilReceipt: gap.untilReceipt,
  };
}

/** Tracks which of an account's open gap cases one pass has explained. */
export class GapCases {
  private readonly prefix: string;
  private readonly open: Case[];
  private readonly subjectsAbout = new Map<string, string[]>();
  private readonly compared = new Set<string>();
  private readonly stillGaps = new Set<string>();

  constructor(prefix: string, open: Case[]) {
    this.prefix = prefix;
    this.open = open;
    for (const found of open) ensure(this.subjectsAbout, this.aboutOf(found), () => []).push(found.subject);
  }

  /** The cases about this id will close, unless `noteGap` finds the same gap again. */
  noteCompared(about: string): void {
    for (const subject of this.subjectsAbout.get(about) ?? []) this.compared.add(subject);
  }

  noteGap(gap: Gap): void {
    if (this.subjectsAbout.has(gap.about ?? gap.transactionId ?? "")) this.stillGaps.add(gapSubject(this.prefix, gap));
  }

  async closeAndOpen(
    { booker }: Engine,
    account: string,
    runId: number,
    covered: Window | undefined,
    log: GapLog,
  ): Promise<void> {
    const window = covered ?? NO_PERIOD;
    const note = `Reconciliation ${runId} explains it.`;
    const explained = this.open.filter((found) => this.isExplained(found, window, log));
    await booker.bookAll(explained.map(({ subject }) => ({ type: "closeCase", subject, note }) as const));
    for (const kind of GAP_KINDS) {
      const each = log.ofKind(kind)?.map((gap) => openCaseInput(this.prefix, account, runId, gap, window.from));
      await booker.bookAll<"openCase">(each ?? this.summaryCaseInput(account, runId, window, kind, log.counts[kind]));
    }
  }

  private aboutOf({ subject, kind }: Case): string {
    return subject.slice(this.prefix.length + kind.length + 2);
  }

  private isExplained(found: Case, window: Window, log: GapLog): boolean {
    const about = this.aboutOf(found);
    const covered = contains(window, periodOf(found));
    if (about.startsWith(MANY)) return covered && log.ofKind(found.kind as GapKind) !== null;
    if (about.startsWith(NO_ID)) return covered && log.counts.unreadable_row === 0;
    return this.compared.has(found.subject) && !this.stillGaps.has(found.subject);
  }

  private summaryCaseInput(
    account: string,
    runId: number,
    window: Window,
    kind: GapKind,
    count: number,
  ): Input<"openCase">[] {
    const coversRun = (found: Case): boolean =>
      found.kind === kind && this.aboutOf(found).startsWith(MANY) && contains(periodOf(found), window);
    if (this.open.some(coversRun)) return [];
    const subject = gapSubject(this.prefix, { kind, transactionId: null, about: `${MANY}${window.from}-${window.to}` });
    const detail = `${count} gaps are of this kind, too many for a case each. Reconciliation ${runId} lists them all.`;
    const facts = { reconciliation: String(runId), count, ...periodFacts(window) };
    return [{ type: "openCase", terms: { subject, kind, detail, account, facts } }];
  }
}
