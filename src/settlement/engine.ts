import type { Mode } from "../domain/report.ts";
import type { Clock } from "../runtime/clock.ts";
import type { Chance } from "../runtime/ids.ts";
import type { Logger } from "../runtime/logger.ts";
import type { Transport } from "../runtime/transport.ts";
import type { Store } from "../store/store.ts";
import type { Settler } from "./settler.ts";

/** What every feature is built on. */
export interface Engine {
  mode: Mode;
  store: Store;
  settler: Settler;
  clock: Clock;
  chance: Chance;
  transport: Transport;
  logger: Logger;
}
