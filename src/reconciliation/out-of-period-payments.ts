import type { Window } from "../domain/time.ts";
import { holds } from "./days.ts";

const PACK = 500;

type Stray = [paymentId: string, paidAt: number];

/**
 * Payments that the statement has at quite another time than we do. If it keeps another zone than we think, or gives
 * only days, that is all of them, so they are packed into text: a million objects would make for long collections.
 */
export class OutOfPeriodPayments {
  private readonly packs: { earliest: number; latest: number; json: string }[] = [];
  private loose: Stray[] = [];

  add(paymentId: string, paidAt: number): void {
    if (this.loose.push([paymentId, paidAt]) === PACK) this.pack();
  }

  /** The ids of those that by our time are outside the window, a slice at a time. */
  *outside(window: Window | undefined): Iterable<string[]> {
    if (this.loose.length > 0) this.pack();
    const isInside = (time: number): boolean => window !== undefined && holds(window, time);
    for (const { earliest, latest, json } of this.packs) {
      if (isInside(earliest) && isInside(latest)) continue;
      yield (JSON.parse(json) as Stray[]).flatMap(([id, paidAt]) => (isInside(paidAt) ? [] : id));
    }
  }

  private pack(): void {
    const times = this.loose.map(([, paidAt]) => paidAt);
    this.packs.push({ earliest: Math.min(...times), latest: Math.max(...times), json: JSON.stringify(this.loose) });
    this.loose = [];
  }
}
