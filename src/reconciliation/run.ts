// One reconciliation from end to end: compare, link, repair if asked, keep the cases, store and announce.
import { reviewPayments } from "../booking/pairing-job.ts";
import { digest } from "../domain/digest.ts";
import { PaidOnceError } from "../domain/errors.ts";
import type { GapView, ReconciliationSummary } from "../domain/reconciliations.ts";
import type { Actor } from "../domain/records.ts";
import { isoTime, optionalIsoTime } from "../domain/time.ts";
import type { Account } from "../providers/account.ts";
import type { Engine } from "../booking/engine.ts";
import { insertSightings, otherAccountWith } from "../store/reconciliation/compared-payments.ts";
import { openCasesUnder } from "../store/reconciliation/gap-cases.ts";
import { dropGaps, dropUnendedRuns, endRun, startRun } from "../store/reconciliation/runs.ts";
import { findAbsences, type Absences } from "./absences.ts";
import { Comparison, type Terms } from "./comparison.ts";
import { foreignStatement } from "./file-source.ts";
import { GapCases } from "./gap-cases.ts";
import { GapLog } from "./gap-log.ts";
import { gapFolder, gapViews } from "./gaps.ts";
import { yieldingToCallbacks } from "./yield-to-callbacks.ts";
import { closeOverdue } from "./overdue.ts";
import { RepairPlan } from "./plan.ts";
import { Repair, type Repaired } from "./repair.ts";
import type { Source, Verdict } from "./source.ts";

export interface RunOptions {
  /** Null for the daily job, which never repairs. */
  actor: Actor | null;
  repair?: boolean;
  preview?: boolean;
}

interface Compared extends Verdict {
  comparison: Comparison;
  absences: Absences;
}

export async function reconcile(
  engine: Engine,
  account: Account,
  source: Source,
  options: RunOptions,
): Promise<ReconciliationSummary & { gaps: GapView[] }> {
  const { store, clock } = engine;
  const folder = await gapFolder(store, account.name);
  const id = options.preview ? null : await startRun(store, account.name, clock.now());
  try {
    return await new Run({ engine, account, source }, folder, id, options).run();
  } catch (error) {
    // If the database is the trouble, the daily job clears up later.
    if (id !== null) await dropUnendedRuns(store, { id }).catch(() => undefined);
    throw error;
  }
}

type Sides = Pick<Terms, "engine" | "account" | "source">;

class Run {
  private readonly sides: Sides;
  private readonly folder: string;
  /** Null for a preview. */
  private readonly id: number | null;
  private readonly options: RunOptions;
  private linked = 0;

  constructor(sides: Sides, folder: string, id: number | null, options: RunOptions) {
    this.sides = sides;
    this.folder = folder;
    this.id = id;
    this.options = options;
  }

  async run(): Promise<ReconciliationSummary & { gaps: GapView[] }> {
    const { store } = this.sides.engine;
    const planned = this.options.repair ? new RepairPlan() : undefined;
    const repaired = planned ? await this.repair(planned) : { booked: null, warnings: [] };
    let compared = await this.compare(this.id, { planned });
    const linked = await this.link(compared.comparison);
    // A refund's row finds its payment only once that has its receipt.
    const refundsWaited = this.linked > 0 && compared.comparison.terms.log.counts.refund_not_booked > 0;
    // A link fails if the books changed under the pass, or two rows counted on one recorded refund.
    if ((!linked || refundsWaited) && this.id !== null) {
      await dropGaps(store, this.id);
      compared = await this.compare(this.id, { planned });
      await this.link(compared.comparison);
    }

    const summary = this.summaryOf(compared, repaired);
    if (this.id !== null) await this.keep(this.id, compared, summary);
    const gaps: GapView[] = [];
    for await (const page of yieldingToCallbacks(this.sides.engine, compared.comparison.terms.log.shown())) {
      gaps.push(...(await gapViews(store, this.folder, page)));
    }
    return { ...summary, gaps };
  }

  private async compare(storeUnder: number | null, plan: Pick<Terms, "planning" | "planned">): Promise<Compared> {
    const { engine, account, source } = this.sides;
    const { store } = engine;
    const log = new GapLog(store, storeUnder);
    const cases = new GapCases(this.folder, await openCasesUnder(store, this.folder));
    const comparison = new Comparison({ ...this.sides, log, cases, ...plan });
    await comparison.read();

    const verdict = source.verdict();
    if (!verdict.ours && comparison.matched === 0) {
      const owner = await otherAccountWith(store, account.name, account.provider.id, comparison.unknownIds);
      if (owner) throw foreignStatement(`The file has payments of "${owner}", and none of "${account.name}".`);
    }
    const absences = await findAbsences(comparison, this.folder, verdict.reach);
    await log.write(true);
    return { ...verdict, comparison, absences };
  }

  /** Gives false if a row could not be linked after all. */
  private async link({ links }: Comparison): Promise<boolean> {
    const receipts = links.map(({ reading }) => reading.kind === "received");
    if (this.id === null) {
      this.linked = receipts.filter(Boolean).length;
      return true;
    }
    const linked = await this.sides.engine.booker.bookAll(links.map((row) => ({ type: "knownRow", ...row }) as const));
    this.linked += linked.filter((done, index) => done && receipts[index]).length;
    return linked.every(Boolean);
  }

  private async repair(plan: RepairPlan): Promise<Repaired> {
    const { engine, account, source } = this.sides;
    const { comparison, fault } = await this.compare(null, { planning: plan });
    if (fault) {
      throw new PaidOnceError("unreadable_statement", {
        detail: `${fault} Nothing was booked.`,
        remedy: "Export it again.",
      });
    }
    await this.link(comparison);
    const repaired = await new Repair(
      engine,
      account,
      source,
      plan,
      this.id === null ? null : this.options.actor,
    ).run();
    // Otherwise the next pass would miss each push whose receipt has just been booked loose.
    if (this.id !== null) await reviewPayments(engine);
    return repaired;
  }

  private summaryOf({ comparison, reach, warnings, absences }: Compared, repaired: Repaired): ReconciliationSummary {
    const { engine, account, source } = this.sides;
    const { stated, booked: ledger, matched, terms } = comparison;
    const currencies = [...new Set([...stated.currencies, ...ledger.currencies])];
    return {
      id: this.id === null ? null : String(this.id),
      account: account.name,
      source: source.kind,
      layout: source.layout,
      from: optionalIsoTime(reach?.window.from ?? null),
      to: optionalIsoTime(reach?.window.to ?? null),
      matched,
      linked: this.linked,
      gapCount: Object.values(terms.log.counts).reduce((sum, count) => sum + count),
      gapCounts: terms.log.counts,
      totals: currencies.map((currency) => ({ currency, statement: stated.in(currency), ledger: ledger.in(currency) })),
      booked: repaired.booked,
      warnings: [...warnings, ...absences.warnings, ...repaired.warnings],
      by: this.options.actor?.name ?? null,
      note: this.options.actor?.note ?? null,
      createdAt: isoTime(engine.clock.now()),
    };
  }

  private async keep(
    id: number,
    { comparison, reach, absences }: Compared,
    summary: ReconciliationSummary,
  ): Promise<void> {
    const { engine, account } = this.sides;
    const { store, booker, clock } = engine;
    const { log, cases } = comparison.terms;
    const { source, from, to, matched, totals } = summary;
    await insertSightings(store, absences.sightings);
    await cases.settle(engine, account.name, id, reach?.window, log);

    const fingerprint = digest(this.folder, source, from, to, matched, JSON.stringify(totals), log.digest());
    await endRun(store, id, {
      coversFrom: reach?.window.from ?? null,
      // No statement covers what has yet to happen.
      coversTo: reach && Math.min(reach.window.to, clock.now()),
      currency: absences.currency,
      undecided: JSON.stringify(absences.undecided),
      fingerprint,
      summary: JSON.stringify(summary),
    });
    await booker.book({ type: "reconciled", facts: [fingerprint], data: { reconciliation: summary } });
    await closeOverdue(engine, account, this.folder);
  }
}
