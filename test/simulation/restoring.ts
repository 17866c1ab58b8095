// A restore in the middle of trade, mended as docs/restore.md says.
import { recover } from "../../src/collection/recover.ts";
import { MINUTE } from "../../src/domain/time.ts";
import { openStore } from "../../src/store/open.ts";
import { backUp } from "../restore/backup.ts";
import { storedRows } from "./verdict.ts";
import type { World } from "./world.ts";

/** Backs up now. Gives the function that restores, and has the shop repeat what it has done since. */
export async function backUpWorld(world: World): Promise<() => Promise<void>> {
  const putBack = await backUp(world.setting.database);
  const since = world.clock.now();
  world.journal.length = 0;
  return async () => {
    const { trouble } = world;
    world.trouble = 0;
    for (const node of world.nodes) await node.bury();
    await putBack();
    world.totals.restores++;
    world.clock.jump(MINUTE);
    for (const { simulator } of world.accounts) simulator.faults.clear();
    // Before any node starts, since its first sweep books again what the oracle must by then have forgotten.
    const store = await openStore(world.setting.database.database, world.setting.database.schema ?? "main");
    world.oracle.reread(await storedRows(store), { restored: true });
    await store.close();
    for (const index of world.nodes.keys()) world.nodes[index] = await world.startNode();

    for (const repeat of world.journal.splice(0)) await world.request(repeat);
    const { engine, clients } = world.nodes[0]!.app;
    for (const line of clients.values()) line.pausedUntil = 0;
    await engine.store.write((transaction) => transaction.updateTable("accounts").set({ nextCallAt: 0 }).execute());
    await recover(engine, { clients: [...clients.values()], everyAccount: true, since: () => since });
    await world.settle();
    world.trouble = trouble;
  };
}
