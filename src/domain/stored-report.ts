import type { Money } from "./money.ts";
import type { StoredReport } from "./records.ts";
import type { Report } from "./report.ts";

export function storeReport(report: Report): StoredReport {
  const stored = (money: Money | null | undefined): StoredReport["money"] =>
    money ? [String(money.minor), money.currency] : null;
  return { ...report, money: stored(report.money), fee: stored(report.fee) };
}

export function restoreReport(stored: StoredReport): Report {
  const restored = (money: StoredReport["money"]): Money | null =>
    money && { minor: BigInt(money[0]), currency: money[1] };
  return { ...stored, money: restored(stored.money), fee: restored(stored.fee) };
}
