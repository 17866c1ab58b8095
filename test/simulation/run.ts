// One seed: an hour of trade under faults, some days for what was delayed, and then the verdict.
import { HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import { Sale } from "./customers.ts";
import type { Booked, OpenCase } from "./judge.ts";
import { deliver, LONGEST_DELAY_MS } from "./post.ts";
import type { Totals } from "./totals.ts";
import { changeWeather } from "./weather.ts";
import { World, type Setting } from "./world.ts";

const TRADING_STEPS = 40;
/** Short, until every customer has paid. */
const CLOSING = Array<number>(8).fill(2 * MINUTE);
/** Each long jump is followed by steps in which what it began can be tried again. */
const AFTERMATH = [3 * MINUTE, 15 * MINUTE, 5 * HOUR, 15 * MINUTE, 15 * MINUTE, 15 * MINUTE, LONGEST_DELAY_MS];
const CALM = [5 * MINUTE, 15 * MINUTE, 15 * MINUTE];

export interface Verdict {
  faults: string[];
  totals: Totals;
  trace: string;
}

export function replayCommand(seed: number, payments: number): string {
  return `npm run simulate -- --seed ${seed} --payments ${payments}`;
}

export async function runSeed(setting: Setting & { payments: number }): Promise<Verdict> {
  const world = new World(setting);
  try {
    await world.open(() => ({}));
    await warmUp(world);
    await trade(world, setting.payments);
    await windDown(world);
    return await verdictOn(world);
  } finally {
    await world.close();
  }
}

/** Loading a module takes real time, which would change the order of things, so what loads lazily loads here. */
async function warmUp(world: World): Promise<void> {
  const { pay } = world.nodes[0]!;
  await pay.orders.create({ reference: "first", amount: "1", currency: "KES" });
  await world.request(() => pay.attempts.create("first", { account: "till", phone: "0", idempotencyKey: "first" }));
  for (const { simulator } of world.accounts)
    for (const callback of simulator.forge().callbacks) await deliver(world, callback);
  await world.settle();
}

async function trade(world: World, payments: number): Promise<void> {
  const { dice, accounts, totals } = world;
  // Each seed leans on other accounts. M-Pesa, whose sources share no id, always has a good part.
  const favourites = [dice.pick(accounts), dice.pick(accounts)];
  const mpesa = accounts.filter(({ simulator }) => simulator.provider === "mpesa");
  const shares = world.crowded ? mpesa : [...accounts, ...favourites, ...favourites, ...mpesa, ...mpesa];
  // Commits grow with the payments, and a node that always crashed would never get far.
  world.trouble = dice.pick([0.2, 1, 3]) / (100 + payments / 10);
  for (let number = 0; totals.payments < payments;) {
    for (const account of accounts) if (dice.chance(0.15)) changeWeather(world, account);
    for (let count = 1 + dice.below((2 * payments) / TRADING_STEPS); count > 0; count--) {
      const sale = new Sale(world, dice.pick(shares), number++);
      world.begin(world.clock.sleep(0).then(() => sale.run()));
    }
    await world.step(dice.pick([SECOND, 5 * SECOND, 30 * SECOND, 70 * SECOND]));
    if (dice.chance(0.1)) world.begin(world.request(({ pay }) => pay.jobs.retryAll()));
  }
}

async function windDown(world: World): Promise<void> {
  for (const spanMs of CLOSING) await world.step(spanMs);
  for (const { simulator } of world.accounts) simulator.faults.clear();
  for (const spanMs of AFTERMATH) await world.step(spanMs);
  world.trouble = 0;
  for (const spanMs of CALM) {
    await world.step(spanMs);
    await world.request(({ pay }) => pay.jobs.retryAll());
    await world.settle();
  }
}

async function verdictOn(world: World): Promise<Verdict> {
  const { judge, consumer, totals } = world;
  const { app, pay } = world.nodes[0]!;
  const { read } = app.engine.store;
  const payments = await read
    .selectFrom("payments")
    .select(["id", "account", "transactionId", "providerRef", "amountMinor", "refundedMinor"])
    .select(["orderReference", "pinned", "state"])
    .execute();
  const rows: Booked[] = payments.map((row) => ({
    ...row,
    amountMinor: BigInt(row.amountMinor),
    refundedMinor: BigInt(row.refundedMinor),
    pinned: row.pinned === 1,
  }));
  const open = read.selectFrom("cases").where("state", "=", "open");
  const cases: OpenCase[] = (
    await open.select(["kind", "account", "transactionId", "paymentId", "facts"]).execute()
  ).map((row) => ({ ...row, facts: JSON.parse(row.facts ?? "null") }));
  totals.explained = judge.conclude(rows, cases);
  consumer.check(
    judge,
    await read.selectFrom("events").select(["id", "orderId"]).orderBy("sequence").execute(),
    await read.selectFrom("orders").select(["id", "reference", "status", "paidMinor", "refundedMinor"]).execute(),
  );
  for (const violation of await pay.ledger.verify()) judge.accuse("books", violation.check, violation);

  totals.seeds = 1;
  totals.lookups = world.accounts.reduce((sum, { simulator }) => sum + simulator.calls.lookup, 0);
  totals.delivered = consumer.handled.size;
  totals.redelivered = consumer.repeats;
  for (const { kind } of judge.faults.values()) totals[kind]++;
  return { faults: Array.from(judge.faults.values(), ({ detail }) => detail), totals, trace: world.trace() };
}
