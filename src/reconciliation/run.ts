// One reconciliation: repair if asked, compare, link provisional payments to their receipts, update the gaps' cases,
// store the run and raise its event.
import { runPairing } from "../booking/pairing-job.ts";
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
import { findMissingOnStatement, type MissingSearch } from "./missing-on-statement.ts";
import { Comparison, type Context } from "./comparison.ts";
import { foreignStatement } from "./file-statement.ts";
import { GapCases } from "./gap-cases.ts";
import { GapLog } from "./gap-log.ts";
import { gapPrefix, gapViews } from "./gaps.ts";
import { yieldingToCallbacks } from "./yield-to-callbacks.ts";
import { closeOverdueCases } from "./overdue.ts";
import { RepairPlan } from "./repair-plan.ts";
import { Repair, type RepairResult } from "./repair.ts";
import type { ProviderStatement, RunContext, StatementCheck } from "./provider-statement.ts";

export interface RunOptions {
  /** Null for the daily job, which never repairs. */
  actor: Actor | null;
  repair?: boolean;
  preview?: boolean;
}

type RunResult = ReconciliationSummary & { gaps: GapView[] };

interface PassResult extends StatementCheck {
  comparison: Comparison;
  search: MissingSearch;
}

export async function reconcile(
  engine: Engine,
  account: Account,
  statement: ProviderStatement,
  options: RunOptions,
): Promise<RunResult> {
  const { store, clock } = engine;
  const prefix = await gapPrefix(store, account.name);
  const id = options.preview ? null : await startRun(store, account.name, clock.now());
  try {
    return await new Run({ engine, account, statement }, prefix, id, options).run();
  } catch (error) {
    // If this fails too, the daily job deletes the unfinished run later.
    if (id !== null) await dropUnendedRuns(store, { id }).catch(() => undefined);
    throw error;
  }
}

class Run {
  private readonly context: RunContext;
  private readonly prefix: string;
  /** Null for a preview. */
  private readonly id: number | null;
  private readonly options: RunOptions;
  private linked = 0;

  constructor(context: RunContext, prefix: string, id: number | null, options: RunOptions) {
    this.context = context;
    this.prefix = prefix;
    this.id = id;
    this.options = options;
  }

  async run(): Promise<RunResult> {
    const { engine } = this.context;
    const appliedPlan = this.options.repair ? new RepairPlan() : undefined;
    const repaired = appliedPlan ? await this.repair(appliedPlan) : { booked: null, warnings: [] };
    let compared = await this.compare(this.id, { appliedPlan });
    const linked = await this.linkReceipts(compared.comparison);
    // Compare again if linking changed the answer. A refund's row finds its payment only after that payment is linked.
    // A link fails if the ledger changed during the pass, or two rows claimed one recorded refund.
    const refundsWaited = this.linked > 0 && compared.comparison.context.log.counts.refund_not_booked > 0;
    if ((!linked || refundsWaited) && this.id !== null) {
      await dropGaps(engine.store, this.id);
      compared = await this.compare(this.id, { appliedPlan });
      await this.linkReceipts(compared.comparison);
    }

    const summary = this.summaryOf(compared, repaired);
    if (this.id !== null) await this.save(this.id, compared, summary);
    const gaps: GapView[] = [];
    for await (const page of yieldingToCallbacks(engine, compared.comparison.context.log.firstPages())) {
      gaps.push(...(await gapViews(engine.store, this.prefix, page)));
    }
    return { ...summary, gaps };
  }

  private async compare(runId: number | null, plan: Pick<Context, "planToFill" | "appliedPlan">): Promise<PassResult> {
    const { engine, account, statement } = this.context;
    const { store } = engine;
    const log = new GapLog(store, runId);
    const cases = new GapCases(this.prefix, await openCasesUnder(store, this.prefix));
    const comparison = new Comparison({ ...this.context, log, cases, ...plan });
    await comparison.run();

    const check = statement.check();
    if (!check.merchantVerified && comparison.matched === 0) {
      const owner = await otherAccountWith(store, account.name, account.provider.id, comparison.unknownIds);
      if (owner) throw foreignStatement(`The file has payments of "${owner}", and none of "${account.name}".`);
    }
    const search = await findMissingOnStatement(comparison, this.prefix, check.coverage);
    await log.flush(true);
    return { ...check, comparison, search };
  }

  /** Returns whether every link was booked. A preview only counts them. */
  private async linkReceipts({ links }: Comparison): Promise<boolean> {
    const { booker } = this.context.engine;
    const receipts = links.map(({ reading }) => reading.kind === "received");
    if (this.id === null) {
      this.linked = receipts.filter(Boolean).length;
      return true;
    }
    const linked = await booker.bookAll(links.map((row) => ({ type: "knownRow", ...row }) as const));
    this.linked += linked.filter((done, index) => done && receipts[index]).length;
    return linked.every(Boolean);
  }

  private async repair(plan: RepairPlan): Promise<RepairResult> {
    const { comparison, fault } = await this.compare(null, { planToFill: plan });
    if (fault) {
      throw new PaidOnceError("unreadable_statement", {
        detail: `${fault} Nothing was booked.`,
        remedy: "Export it again.",
      });
    }
    await this.linkReceipts(comparison);
    const repaired = await new Repair(this.context, plan, this.id === null ? null : this.options.actor).run();
    // Pair the receipts just booked with their pushes now, or the next pass would report those pushes as missing.
    if (this.id !== null) await runPairing(this.context.engine);
    return repaired;
  }

  private summaryOf(
    { comparison, coverage, warnings, search }: PassResult,
    repaired: RepairResult,
  ): ReconciliationSummary {
    const { engine, account, statement } = this.context;
    const { stated, booked: ledger, matched } = comparison;
    const { counts } = comparison.context.log;
    const currencies = [...new Set([...stated.currencies, ...ledger.currencies])];
    return {
      id: this.id === null ? null : String(this.id),
      account: account.name,
      source: statement.kind,
      layout: statement.layout,
      from: optionalIsoTime(coverage?.window.from ?? null),
      to: optionalIsoTime(coverage?.window.to ?? null),
      matched,
      linked: this.linked,
      gapCount: Object.values(counts).reduce((sum, count) => sum + count),
      gapCounts: counts,
      totals: currencies.map((currency) => ({
        currency,
        statement: stated.format(currency),
        ledger: ledger.format(currency),
      })),
      booked: repaired.booked,
      warnings: [...warnings, ...search.warnings, ...repaired.warnings],
      by: this.options.actor?.name ?? null,
      note: this.options.actor?.note ?? null,
      createdAt: isoTime(engine.clock.now()),
    };
  }

  private async save(id: number, pass: PassResult, summary: ReconciliationSummary): Promise<void> {
    const { comparison, coverage, search } = pass;
    const { engine, account } = this.context;
    const { store, booker, clock } = engine;
    const { log, cases } = comparison.context;
    const { source, from, to, matched, totals } = summary;
    await insertSightings(store, search.seenIds);
    await cases.closeAndOpen(engine, account.name, id, coverage?.window, log);

    const fingerprint = digest(this.prefix, source, from, to, matched, JSON.stringify(totals), log.digest());
    await endRun(store, id, {
      coversFrom: coverage?.window.from ?? null,
      // No statement covers what has yet to happen.
      coversTo: coverage && Math.min(coverage.window.to, clock.now()),
      currency: search.currency,
      undecided: JSON.stringify(search.undecided),
      fingerprint,
      summary: JSON.stringify(summary),
    });
    await booker.book({ type: "reconciled", facts: [fingerprint], data: { reconciliation: summary } });
    await closeOverdueCases(engine, account, this.prefix);
  }
}
