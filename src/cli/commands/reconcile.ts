import { pipeline } from "node:stream/promises";
import type { Reconciliations } from "../../operations/reconciliations.ts";
import type { ReconciliationView } from "../../reports/views.ts";
import type { Sums } from "../../domain/reconciliations.ts";
import type { Action, ActOptions } from "../command.ts";
import { operate } from "../operate.ts";
import { counted, printableJson, section, when } from "../output.ts";

const SHOWN_GAPS = 50;

interface Options extends ActOptions {
  file?: string;
  date?: string;
  currency?: string;
  repair?: boolean;
  preview?: boolean;
}

export const action: Action<Options> = (options, account) =>
  operate(options, async ({ reconciliations }) => {
    const { file, date, currency, repair, preview, note } = options;
    const run = await (file === undefined
      ? reconciliations.fetch(account, { date, repair, preview, note })
      : reconciliations.upload(account, file, { date, currency, repair, preview, note }));
    if (!options.json || run.id === null || run.gaps.length === run.gapCount) {
      return { json: run, lines: linesOf(run), findings: run.gapCount > 0 };
    }
    await pipeline(withEveryGap(reconciliations, run.id, run), process.stdout, { end: false });
    process.exitCode = 1;
  });

/** Streams the JSON, since the gaps may not fit in memory. */
async function* withEveryGap(
  stored: Reconciliations,
  id: string,
  { gaps, ...summary }: ReconciliationView,
): AsyncIterable<string> {
  yield `${printableJson(summary).slice(0, -1)},"gaps":[\n`;
  for (let after: string | null = "0"; after !== null;) {
    const { data, next, hasMore } = await stored.gaps(id, { after, limit: 1000 });
    yield `${printableJson(data).slice(1, -1)}${hasMore ? ",\n" : "\n]}\n"}`;
    after = hasMore ? next : null;
  }
}

function linesOf(run: ReconciliationView): string[] {
  const { id, account, from, to, matched, linked, gapCount, gaps, totals, booked, warnings } = run;
  const sums = (
    side: string,
    currency: string,
    { count, payments, fees, refunds }: Sums,
  ): Record<string, string | number> => ({
    side,
    currency,
    payments: count,
    amount: payments,
    fees,
    refunds,
  });
  const shown = gaps
    .slice(0, SHOWN_GAPS)
    .map(({ kind, transactionId, detail }) => ({ kind, transaction: transactionId, detail }));
  const lines = [
    `${id === null ? "Preview" : `Reconciliation ${id}`} of ${account}${from ? `, from ${when(from)} to ${when(to)}` : ""}`,
    `${counted(matched, "payment")} matched${linked > 0 ? `, ${linked} of them by linking a receipt` : ""}. ${counted(gapCount, "gap")}.`,
  ];
  if (booked) {
    const what = `${counted(booked.payments, "payment")}, ${counted(booked.fees, "fee")} and ${counted(booked.refunds, "refund")}`;
    const held = booked.heldBack > 0 ? ` ${counted(booked.heldBack, "row")} held back.` : "";
    lines.push(`${id === null ? "A repair would book" : "Booked"} ${what}.${held}`);
  }
  const sides = totals.flatMap(({ currency, statement, ledger }) => [
    sums("statement", currency, statement),
    sums("ledger", currency, ledger),
  ]);
  lines.push(
    ...warnings.map((warning) => `Warning: ${warning}`),
    ...section("Totals", sides),
    ...section("Gaps", shown),
  );
  if (gapCount > shown.length) {
    lines.push(
      `And ${gapCount - shown.length} more.${id === null ? "" : ` For all: paidonce export gaps --reconciliation ${id}`}`,
    );
  }
  return lines;
}
