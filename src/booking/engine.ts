import type { AccountRules, RestoreWindow } from "../domain/unit-of-work.ts";
import type { Mode } from "../domain/report.ts";
import type { Clock } from "../runtime/clock.ts";
import type { Random } from "../runtime/ids.ts";
import type { Logger } from "../runtime/logger.ts";
import type { Transport } from "../runtime/transport.ts";
import type { Store } from "../store/store.ts";
import type { Booker } from "./booker.ts";

/** The services that every feature shares. */
export interface Engine {
  mode: Mode;
  accounts: ReadonlyMap<string, AccountRules>;
  store: Store;
  booker: Booker;
  /** The periods that restores have erased, as this node last read them. */
  restoreWindows: RestoreWindow[];
  clock: Clock;
  random: Random;
  transport: Transport;
  logger: Logger;
}
