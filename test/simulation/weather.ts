// The providers' bad moments.
import { MINUTE } from "../../src/domain/time.ts";
import { OUTAGES } from "../../src/testing/index.ts";
import { recordPayment } from "./customers.ts";
import { announceForgery } from "./post.ts";
import type { Account, World } from "./world.ts";

export function changeWeather(world: World, account: Account): void {
  const { dice } = world;
  const { faults, market } = account.simulator;
  const scope = { calls: dice.pick([undefined, ["lookup"], ["listing"]] as const), times: 1 + dice.below(6) };
  dice.pick([
    () => faults.clear(),
    () => faults.down(dice.pick(OUTAGES), scope),
    () => faults.throttle(dice.pick(["5s", "2m"]), scope),
    () => faults.lag(dice.below(4 * MINUTE)),
    () => faults.loseStartAnswer(),
    () => announceForgery(world, account.simulator.forge()),
    // The customer answers a prompt before the provider has answered us.
    () =>
      faults.duringStart(async (request) => {
        if (request.redirectUrl !== null || world.restored) return;
        const [order = null] = [request.reference, request.providerRef].flatMap(
          (code) => world.oracle.books.orderOfAttempt(code) ?? [],
        );
        const facts = { request: request.providerRef, order, mustMatch: false };
        recordPayment(world, account, await request.pay(), facts, market.supports.listing);
        for (let turns = dice.below(6); turns > 0; turns--) await new Promise(setImmediate);
      }),
  ])();
}
