import { DateTime } from "luxon";
import { addDays, dateAt } from "../../reconciliation/days.ts";
import type { Shop } from "./shop.ts";

const ZONE = "Africa/Kampala";

/** MTN lists nothing through its API, so someone uploads each day's statement. */
export class StatementUploader {
  private readonly shop: Shop;
  private nextDate: string;
  private readonly withGaps: string[] = [];

  constructor(shop: Shop) {
    this.shop = shop;
    this.nextDate = dateAt(shop.clock.now(), ZONE);
  }

  async reconcileEndedDays(): Promise<void> {
    for (; this.nextDate < dateAt(this.shop.clock.now(), ZONE); this.nextDate = addDays(this.nextDate, 1)) {
      if ((await this.upload(this.nextDate, false)) > 0) this.withGaps.push(this.nextDate);
    }
  }

  /** Left to the end, so that whoever is watching can see a gap. */
  async repairGaps(): Promise<void> {
    for (const date of this.withGaps) await this.upload(date, true);
  }

  /** Gives how many gaps remain. */
  private async upload(date: string, repair: boolean): Promise<number> {
    const rows = this.shop.simulators.kampala
      .payments()
      .filter(({ at }) => dateAt(at, ZONE) === date)
      .map(({ transactionId, reference, at, phone, amount, currency }) => {
        const time = DateTime.fromMillis(at, { zone: ZONE }).toFormat("yyyy-MM-dd HH:mm:ss");
        return [transactionId, reference, time, "Successful", "Debit", `FRI:${phone}/MSISDN`, amount, currency].join(
          ",",
        );
      });
    if (rows.length === 0) return 0;
    const file = Buffer.from(["Id,External id,Date,Status,Type,From,Amount,Currency", ...rows].join("\n"));
    return (await this.shop.pay.reconciliations.upload("kampala", file, { date, repair })).gaps.length;
  }
}
