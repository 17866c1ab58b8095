import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "../../operations/input.ts";
import { duration, wholeNumber } from "../../config/values.ts";
import { DAY, isoTime, SECOND } from "../../domain/time.ts";
import { print, type Action } from "../command.ts";
import { StatementUploader } from "../demo/statement-uploader.ts";
import { compare } from "../demo/comparison.ts";
import { FastClock } from "../demo/fast-clock.ts";
import { openShop, SWEEP_EVERY, type Shop } from "../demo/shop.ts";
import { Traffic } from "../demo/traffic.ts";
import { counted } from "../output.ts";
import { progress } from "../progress.ts";
import { stopSignal } from "../serving.ts";

const CUSTOMER_EVERY_MS = 3 * SECOND;
const TICK_MS = 100;
/** This many sales before the month's end, a receipt email fails and becomes a dead letter. */
const BOUNCES_FROM_END = 10;

type Options = Record<"payments" | "days" | "port", string> & { for?: string; exit?: boolean };

export const action: Action<Options> = async (options) => {
  const payments = parse(wholeNumber(1, 100_000), options.payments, "--payments");
  const days = parse(wholeNumber(1, 366), options.days, "--days");
  const port = parse(wholeNumber(0, 65_535), options.port, "--port");
  const watchMs = options.exit ? 0 : (parse(duration.optional(), options.for, "--for") ?? Infinity);
  const stop = new AbortController();
  void stopSignal().then(() => stop.abort());

  const folder = await mkdtemp(join(tmpdir(), "paidonce-demo-"));
  const closers = [() => rm(folder, { recursive: true, force: true })];
  try {
    const now = Date.now();
    const shop = await openShop(folder, port, new FastClock(now - days * DAY, now), closers);
    const traffic = new Traffic(shop);
    const uploader = new StatementUploader(shop);
    await runPastSales(shop, traffic, uploader, traffic.visits(payments, days, now), stop.signal);
    if (watchMs > 0 && !stop.signal.aborted) {
      const { url, key } = shop;
      const lines = [
        `A shop has traded for ${counted(days, "day")} through simulated M-Pesa, Paystack, Wave and MTN MoMo.`,
        "",
        `  Console  ${url}/console`,
        `  Key      ${key}`,
        "",
        "It goes on trading. Ctrl-C ends it, and shows what a naive handler would have got wrong.",
      ];
      print(options, { json: { url, key }, lines }, 0);
      await runLiveSales(shop, traffic, Date.now() + watchMs, stop.signal);
    }
    progress("Letting the last lookups and sweeps run…");
    await shop.clock.advance(SWEEP_EVERY);
    await uploader.repairGaps();
    return await compare(shop, traffic.sales);
  } finally {
    for (const close of closers.reverse()) await close();
  }
};

async function runPastSales(
  shop: Shop,
  traffic: Traffic,
  uploader: StatementUploader,
  visits: number[],
  stop: AbortSignal,
): Promise<void> {
  for (const [index, at] of visits.entries()) {
    if (stop.aborted) return;
    if (index % 10 === 0) progress(`Trading on ${isoTime(at).slice(0, 10)}: ${index} of ${visits.length} payments`);
    await advanceTo(shop, at);
    await uploader.reconcileEndedDays();
    const daysAgo = (Date.now() - at) / DAY;
    const sale = await traffic.nextCustomer(daysAgo > 1 && daysAgo < 3);
    if (index === visits.length - BOUNCES_FROM_END) shop.bouncing.add(sale.reference);
  }
  await advanceTo(shop, Date.now());
  await uploader.reconcileEndedDays();
  // The mail server works again, so a retry from the console works.
  shop.bouncing.clear();
}

/** The virtual clock now keeps step with the real one. */
async function runLiveSales(shop: Shop, traffic: Traffic, until: number, stop: AbortSignal): Promise<void> {
  for (let dueAt = 0; !stop.aborted && Date.now() < until; await sleep(TICK_MS)) {
    await advanceTo(shop, Date.now());
    if (Date.now() < dueAt) continue;
    dueAt = Date.now() + CUSTOMER_EVERY_MS;
    const { reference, account, payment, mishap } = await traffic.nextCustomer();
    progress(`Order ${reference}: ${payment?.amount} ${payment?.currency} at ${account}${mishap ? `, ${mishap}` : ""}`);
  }
}

function advanceTo({ clock }: Shop, time: number): Promise<void> {
  return clock.advance(Math.max(0, time - clock.now()));
}
