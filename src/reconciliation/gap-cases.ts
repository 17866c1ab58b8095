// Gaps are cases. One opens once for each gap, however many runs find it, and closes when a run finds agreement.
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

/** What stands in a subject for a row with no id, and for all of a run's gaps of one kind. */
export const NAMELESS = "row:";
const MANY = "many:";
const TIMELESS: Window = { from: 0, to: 1 };

/** When the case's gaps are. */
export function periodOf({ facts }: Case): Window {
  const { from, to } = facts ?? {};
  return typeof from === "string" && typeof to === "string" ? { from: Date.parse(from), to: Date.parse(to) } : TIMELESS;
}

export function periodFacts({ from, to }: Window): { from: string; to: string } {
  return { from: isoTime(from), to: isoTime(to) };
}

/** The input that opens the gap's case. `fallbackTime` dates a gap that has no time. */
export function openingOf(
  folder: string,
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
      subject: gapSubject(folder, gap),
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

/** Follows, through one pass, which of an account's open gap cases the statement explains. */
export class GapCases {
  private readonly folder: string;
  private readonly open: Case[];
  private readonly subjectsAbout = new Map<string, string[]>();
  private readonly compared = new Set<string>();
  private readonly standing = new Set<string>();

  constructor(folder: string, open: Case[]) {
    this.folder = folder;
    this.open = open;
    for (const found of open) ensure(this.subjectsAbout, this.aboutOf(found), () => []).push(found.subject);
  }

  /** The statement has a readable row about this. Its cases close, unless the row is a gap again. */
  noteRow(about: string): void {
    for (const subject of this.subjectsAbout.get(about) ?? []) this.compared.add(subject);
  }

  noteGap(gap: Gap): void {
    if (this.subjectsAbout.has(gap.about ?? gap.transactionId ?? "")) this.standing.add(gapSubject(this.folder, gap));
  }

  async settle(
    { booker }: Engine,
    account: string,
    runId: number,
    covered: Window | undefined,
    log: GapLog,
  ): Promise<void> {
    const window = covered ?? TIMELESS;
    const note = `Reconciliation ${runId} explains it.`;
    const explained = this.open.filter((found) => this.isExplained(found, window, log));
    await booker.bookAll(explained.map(({ subject }) => ({ type: "closeCase", subject, note }) as const));
    for (const kind of GAP_KINDS) {
      const each = log.ofKind(kind)?.map((gap) => openingOf(this.folder, account, runId, gap, window.from));
      await booker.bookAll<"openCase">(each ?? this.openingForAll(account, runId, window, kind, log.counts[kind]));
    }
  }

  private aboutOf({ subject, kind }: Case): string {
    return subject.slice(this.folder.length + kind.length + 2);
  }

  private isExplained(found: Case, window: Window, log: GapLog): boolean {
    const about = this.aboutOf(found);
    const covered = contains(window, periodOf(found));
    if (about.startsWith(MANY)) return covered && log.ofKind(found.kind as GapKind) !== null;
    if (about.startsWith(NAMELESS)) return covered && log.counts.unreadable_row === 0;
    return this.compared.has(found.subject) && !this.standing.has(found.subject);
  }

  private openingForAll(
    account: string,
    runId: number,
    window: Window,
    kind: GapKind,
    count: number,
  ): Input<"openCase">[] {
    const told = (found: Case): boolean =>
      found.kind === kind && this.aboutOf(found).startsWith(MANY) && contains(periodOf(found), window);
    if (this.open.some(told)) return [];
    const subject = gapSubject(this.folder, { kind, transactionId: null, about: `${MANY}${window.from}-${window.to}` });
    const detail = `${count} gaps are of this kind, too many for a case each. Reconciliation ${runId} lists them all.`;
    const facts = { reconciliation: String(runId), count, ...periodFacts(window) };
    return [{ type: "openCase", terms: { subject, kind, detail, account, facts } }];
  }
}
