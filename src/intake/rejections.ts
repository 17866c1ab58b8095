import { messageOf } from "../domain/errors.ts";
import { clip } from "../domain/text.ts";
import { HOUR, SECOND } from "../domain/time.ts";
import type { Engine } from "../booking/engine.ts";
import { storeRejections } from "../store/records/notices.ts";
import type { RejectionRow } from "../store/tables.ts";

const SAMPLE_SIZE = 10;

/** Counts rejected callbacks and keeps the last few. However many come, they cost one small write a second. */
export class Rejections {
  /** For each account, since this process began. */
  readonly totals = new Map<string, number>();
  private readonly engine: Engine;
  private readonly counts = new Map<string, number>();
  private readonly sample = new Map<string, RejectionRow>();
  private timer: NodeJS.Timeout | undefined;

  constructor(engine: Engine) {
    this.engine = engine;
  }

  add({ account, reason, address, bytes }: Omit<RejectionRow, "slot" | "rejectedAt">): void {
    const total = this.totals.get(account) ?? 0;
    const slot = total % SAMPLE_SIZE;
    this.totals.set(account, total + 1);
    this.counts.set(account, (this.counts.get(account) ?? 0) + 1);
    const rejectedAt = this.engine.clock.now();
    this.sample.set(`${account}/${slot}`, { account, slot, reason: clip(reason, 300), address, bytes, rejectedAt });
    this.timer ??= setTimeout(() => void this.flush(), SECOND).unref();
  }

  async flush(): Promise<void> {
    const { store, clock, logger } = this.engine;
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.counts.size === 0) return;
    const hour = clock.now() - (clock.now() % HOUR);
    const tallies = Array.from(this.counts, ([account, count]) => ({ hour, account, name: "rejected", count }));
    const sample = [...this.sample.values()];
    this.counts.clear();
    this.sample.clear();
    for (const { account, count } of tallies) {
      const { reason, address } = sample.findLast((rejection) => rejection.account === account) ?? {};
      logger.warn({ account, count, reason, address }, "callbacks rejected");
    }
    await storeRejections(store, sample, tallies).catch((error: unknown) => {
      logger.error({ error: messageOf(error) }, "rejections could not be stored");
    });
  }
}
