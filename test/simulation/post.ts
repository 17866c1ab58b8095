// What becomes of callbacks on their way.
import { PaidOnceError } from "../../src/domain/errors.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/domain/time.ts";
import type { Announcement, Callback } from "../../src/testing/index.ts";
import type { Account, World } from "./world.ts";

export const LONGEST_DELAY_MS = 3 * DAY;

/** Gives whether it was acknowledged. */
export async function deliver(world: World, callback: Callback, peer = "127.0.0.1"): Promise<boolean> {
  const { url, method, headers, body } = callback.raw();
  const named = new Map(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
  const delivery = { method, header: (name: string) => named.get(name), bytes: Buffer.from(body), peer };
  world.totals.callbacks++;
  const answer = await world.request(({ app: { intake } }) =>
    intake.receive(intake.findHook(new URL(url).pathname), delivery),
  );
  world.note(answer instanceof PaidOnceError ? answer.code : "acknowledged");
  return !(answer instanceof PaidOnceError);
}

async function delay({ dice, clock }: World): Promise<void> {
  if (dice.chance(0.7)) return;
  await clock.sleep(dice.below(dice.pick([30 * SECOND, 2 * MINUTE, 10 * MINUTE, 2 * HOUR, LONGEST_DELAY_MS])));
}

/**
 * Delays, repeats and drops each callback by itself, so that they also change places. Unless another source can tell
 * of the money (`findable`), the provider sends each until one is acknowledged, and need never send it again.
 */
export function announce(
  world: World,
  account: Account,
  { callbacks }: Announcement,
  findable: boolean,
  onAcknowledged?: () => void,
): void {
  const { dice, totals, clock } = world;
  const send = async (callback: Callback, insisting: boolean) => {
    await delay(world);
    world.oracle.truth.report(account.name, callback.raw().body);
    while (!(await deliver(world, callback))) {
      if (!insisting) return;
      await clock.sleep(dice.below(5 * MINUTE));
    }
    // Stripe tells of a payment through its intent, and the engine reads nothing from the charge's own event.
    if (callback.name !== "charge.succeeded") onAcknowledged?.();
    // After a restore, the sender repeats what was acknowledged since the backup, however long before that it was sent.
    if (world.restored && insisting) world.journal.push(async () => world.begin(send(callback, true)));
  };
  const silent = findable && dice.chance(world.crowded ? 0.3 : 0.06);
  for (const callback of callbacks) {
    const lostStk = callback.name === "stk" && dice.chance(account.stkLoss);
    if (silent || lostStk || (findable && dice.chance(world.crowded ? 0.3 : 0.05))) {
      totals.dropped++;
      continue;
    }
    world.begin(send(callback, !findable));
    for (; dice.chance(0.2); totals.duplicates++) world.begin(send(callback, false));
  }
}

export function announceForgery(world: World, { callbacks }: Announcement, peer?: string): void {
  for (const callback of callbacks) {
    world.totals.forgeries++;
    world.begin(delay(world).then(() => deliver(world, callback, peer)));
  }
}
