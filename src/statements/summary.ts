import type { Money } from "../domain/money.ts";
import { DAY } from "../domain/time.ts";
import type { Moment } from "./times.ts";
import type { DeclaredTotal, StatementSummary } from "./types.ts";

type Direction = DeclaredTotal["direction"];

const MAX_MERCHANT_NUMBERS = 100;

/** Collects the period, merchant and totals that a file declares, and the sums and time span of its rows. */
export class SummaryBuilder {
  private readonly merchantNumbers = new Set<string>();
  private readonly period = { from: Infinity, to: -Infinity };
  private readonly span = { from: Infinity, to: -Infinity };
  private readonly declared = { in: new Map<string, bigint>(), out: new Map<string, bigint>() };
  private readonly counted = { in: new Map<string, bigint>(), out: new Map<string, bigint>() };

  declareMerchant(number: string): void {
    if (this.merchantNumbers.size < MAX_MERCHANT_NUMBERS) this.merchantNumbers.add(number);
  }

  declareStart({ at }: Moment): void {
    this.period.from = Math.min(this.period.from, at);
  }

  /** 23:59:59 and a bare date are the period's last second and last day; a time on the hour is where it stops. */
  declareEnd({ at, end, precision }: Moment): void {
    const onTheHour =
      precision !== "day" && new Date(at).getUTCMinutes() % 15 === 0 && new Date(at).getUTCSeconds() === 0;
    this.period.to = Math.max(this.period.to, onTheHour ? at : end);
  }

  declareTotal(direction: Direction, money: Money): void {
    add(this.declared[direction], money);
  }

  count(money: Money): void {
    add(this.counted[money.minor < 0n ? "out" : "in"], money);
  }

  noteRowTime({ at, end }: Moment): void {
    this.span.from = Math.min(this.span.from, at);
    this.span.to = Math.max(this.span.to, end);
  }

  build(): StatementSummary {
    const { from, to } = this.period;
    return {
      merchantNumbers: [...this.merchantNumbers],
      // A spreadsheet shows one day, as both start and end, with the time 00:00.
      period: from <= to ? { from, to: from === to ? to + DAY : to } : null,
      span: this.span.from < this.span.to ? { ...this.span } : null,
      totals: (["in", "out"] as const).flatMap((direction) =>
        [...this.declared[direction]].map(([currency, minor]) => {
          const counted = this.counted[direction].get(currency) ?? 0n;
          const declared = { minor, currency };
          return { direction, declared, counted: { minor: counted, currency }, agrees: minor === counted };
        }),
      ),
    };
  }
}

export function unsigned(money: Money): Money {
  return money.minor < 0n ? { minor: -money.minor, currency: money.currency } : money;
}

function add(sums: Map<string, bigint>, money: Money): void {
  sums.set(money.currency, (sums.get(money.currency) ?? 0n) + unsigned(money).minor);
}
