import type { Window } from "../domain/time.ts";
import { includesTime } from "./days.ts";

const PACK = 500;

type DatedId = [paymentId: string, paidAt: number];

/**
 * Payments whose time on the statement is far from ours. With a wrong time zone, or dates only, that is every payment,
 * so they are packed as JSON text: a million objects would cause long garbage collections.
 */
export class OutOfPeriodPayments {
  private readonly packs: { earliest: number; latest: number; json: string }[] = [];
  private unpacked: DatedId[] = [];

  add(paymentId: string, paidAt: number): void {
    if (this.unpacked.push([paymentId, paidAt]) === PACK) this.pack();
  }

  /** The ids that we date outside the window, a batch at a time. */
  *outside(window: Window | undefined): Iterable<string[]> {
    if (this.unpacked.length > 0) this.pack();
    const isInside = (time: number): boolean => window !== undefined && includesTime(window, time);
    for (const { earliest, latest, json } of this.packs) {
      if (isInside(earliest) && isInside(latest)) continue;
      yield (JSON.parse(json) as DatedId[]).flatMap(([id, paidAt]) => (isInside(paidAt) ? [] : id));
    }
  }

  private pack(): void {
    const times = this.unpacked.map(([, paidAt]) => paidAt);
    this.packs.push({ earliest: Math.min(...times), latest: Math.max(...times), json: JSON.stringify(this.unpacked) });
    this.unpacked = [];
  }
}
