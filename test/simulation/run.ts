// One seed: an hour of trade under faults, some days for what was delayed, and then the verdict.
import { HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import { Sale } from "./customers.ts";
import { deliver, LONGEST_DELAY_MS } from "./post.ts";
import { backUpWorld } from "./restoring.ts";
import { PLAIN_LAYOUT, reconcile } from "./statements.ts";
import { verdictOn, type Verdict } from "./verdict.ts";
import { changeWeather } from "./weather.ts";
import { World, type Account, type Setting } from "./world.ts";

const TRADING_STEPS = 40;
/** Short, until every customer has paid. */
const CLOSING = Array<number>(8).fill(2 * MINUTE);
const AFTERMATH = [3 * MINUTE, 15 * MINUTE, 5 * HOUR, 15 * MINUTE];
/** Steps with no mishap, in which what was cut short can be tried again. */
const CALM = [5 * MINUTE, 15 * MINUTE, 15 * MINUTE];

export function replayCommand(seed: number, payments: number): string {
  return `npm run simulate -- --seed ${seed} --payments ${payments}`;
}

export async function runSeed(setting: Setting & { payments: number }): Promise<Verdict> {
  const world = new World(setting);
  try {
    await world.open({ statements: [PLAIN_LAYOUT] });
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
  await import("../../src/reconciliation/index.ts");
  await world.settle();
}

async function trade(world: World, payments: number): Promise<void> {
  const { dice, accounts, totals } = world;
  // Each seed leans on other accounts. M-Pesa, whose sources share no id, always has a good part.
  const favourites = [dice.pick(accounts), dice.pick(accounts)];
  const mpesa = accounts.filter(({ simulator }) => simulator.provider === "mpesa");
  // A hint costs a lookup, so most trade goes where a callback proves its payment.
  const proving = accounts.filter(({ simulator }) => !simulator.market.supports.hints);
  const shares = world.crowded
    ? mpesa
    : [...accounts, ...favourites, ...mpesa, ...Array<Account[]>(4).fill(proving).flat()];
  // Commits grow with the payments, and a node that always crashed would never get far.
  world.trouble = dice.pick([0.5, 2, 5]) / (100 + payments / 10);
  let restore: (() => Promise<void>) | undefined;
  for (let number = 0; totals.payments < payments;) {
    for (const account of accounts) if (dice.chance(0.15)) changeWeather(world, account);
    for (let count = 1 + dice.below((2 * payments) / TRADING_STEPS); count > 0; count--) {
      const sale = new Sale(world, dice.pick(shares), number++);
      world.begin(world.clock.sleep(0).then(() => sale.run()));
    }
    await world.step(dice.pick([SECOND, 5 * SECOND, 30 * SECOND, 70 * SECOND]));
    if (dice.chance(0.1)) world.begin(world.request(({ pay }) => pay.jobs.retryAll()));
    const reconciled = dice.chance(0.1) && dice.pick(accounts);
    if (reconciled && reconciled.hasStatements) world.begin(reconcile(world, reconciled, dice.chance(0.7)));
    if (!world.restored || totals.restores > 0) continue;
    if (restore && totals.payments > payments * 0.7) await restore();
    else if (totals.payments > payments * 0.3) restore ??= await backUpWorld(world);
  }
}

async function windDown(world: World): Promise<void> {
  for (const spanMs of CLOSING) await world.step(spanMs);
  for (const { simulator } of world.accounts) simulator.faults.clear();
  for (const spanMs of AFTERMATH) await world.step(spanMs);
  // M-Pesa lists only two days, and a node that was down for all of them would rightly ask for a statement.
  const { trouble } = world;
  world.trouble = 0;
  for (const spanMs of CALM) await world.step(spanMs);
  world.trouble = trouble;
  await world.step(LONGEST_DELAY_MS);
  world.trouble = 0;
  for (const [index, spanMs] of CALM.entries()) {
    for (const account of world.accounts)
      if (index === 1 && account.hasStatements) await reconcile(world, account, true);
    await world.step(spanMs);
    await world.request(({ pay }) => pay.jobs.retryAll());
    await world.settle();
  }
}
