import { PaidOnceError } from "../domain/errors.ts";
import { describeMoney } from "../domain/money.ts";
import { clip } from "../domain/text.ts";
import type { Account } from "../providers/account.ts";
import { intersection, dayOf, wholeDaysOf, TIME_SKEW_MS, overlap, widened } from "./days.ts";
import type { Coverage, ProviderStatement } from "./provider-statement.ts";
import { readStatement } from "../statements/read.ts";
import type { StatementFile, StatementSummary } from "../statements/types.ts";

/** A shorter number could end another by chance: short codes have five to seven digits. */
const NATIONAL_DIGITS = 8;

export interface FileOptions {
  date?: string | undefined;
  currency?: string | undefined;
}

export async function fileStatement(
  account: Account,
  file: StatementFile,
  { date, currency }: FileOptions,
): Promise<ProviderStatement> {
  const { provider, settings, timezone, statements: layouts } = account;
  const statement = await readStatement(file, {
    layouts,
    timezone,
    date,
    currency: currency ?? provider.currency?.(settings),
  });
  const fileZone = layouts.find(({ name }) => name === statement.layout)?.timezone ?? timezone;
  verifyMerchant(account, statement.merchantNumbers);

  return {
    kind: "file",
    layout: statement.layout,
    items: () => statement.rows(),
    check() {
      const summary = statement.summary();
      const merchantVerified = verifyMerchant(account, summary.merchantNumbers);
      const coverage = coveredPeriod(summary, date, timezone, fileZone);
      const wrong = summary.totals.find(({ agrees }) => !agrees);
      const fault = wrong
        ? `The file says that ${describeMoney(wrong.declared)} was paid ${wrong.direction}, but its rows add up to ${describeMoney(wrong.counted)}.`
        : null;
      const stated = summary.period ?? summary.span;
      const warnings = [
        fault,
        !coverage && "The file has no dates, so nothing was looked for that it lacks. Give the day that it covers.",
        date && stated && !overlap(stated, dayOf(date, timezone)) && `The file is not of ${date}.`,
        !merchantVerified &&
          summary.merchantNumbers[0] &&
          `The file is for ${clip(summary.merchantNumbers[0], 40)}, which cannot be checked: the account's settings give no number.`,
      ];
      return {
        coverage,
        merchantVerified,
        fault,
        warnings: warnings.filter((warning): warning is string => Boolean(warning)),
      };
    },
  };
}

/** False if it cannot be checked. Throws if the file names anyone else. */
function verifyMerchant({ name, provider, settings }: Account, named: string[]): boolean {
  const own = provider.merchantNumbers?.(settings) ?? [];
  if (own.length === 0) return false;
  const foreign = named.find((number) => !own.some((ours) => sameNumber(number, ours)));
  if (foreign === undefined) return named.length > 0;
  throw foreignStatement(`The file is for ${clip(foreign, 40)}, but "${name}" is ${own.join(" or ")}.`);
}

export function foreignStatement(detail: string): PaidOnceError {
  return new PaidOnceError("foreign_statement", { detail, remedy: "Check the file and the account's name." });
}

/** Either number may lack its country code. */
function sameNumber(...numbers: [string, string]): boolean {
  const [short = "", long = ""] = numbers
    .map((number) => number.replace(/\D/g, "").replace(/^0+/, ""))
    .sort((left, right) => left.length - right.length);
  return short === long || (short.length >= NATIONAL_DIGITS && long.endsWith(short));
}

function coveredPeriod(
  { period, span }: StatementSummary,
  date: string | undefined,
  zone: string,
  fileZone: string,
): Coverage | null {
  if (period) return { window: period, inner: widened(period, -TIME_SKEW_MS) };
  if (date) {
    // The portal's day may be in another zone than the account's. Only the hours in both days are surely covered.
    const day = intersection(dayOf(date, zone), dayOf(date, fileZone));
    const window =
      span && overlap(span, day) ? { from: Math.min(span.from, day.from), to: Math.max(span.to, day.to) } : day;
    return { window, inner: widened(window, -TIME_SKEW_MS) };
  }
  if (!span) return null;
  const days = wholeDaysOf(span, fileZone);
  return { window: span, inner: intersection(span, widened(days, -TIME_SKEW_MS)), days };
}
