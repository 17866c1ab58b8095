import type { AccountRules, Gap } from "../domain/draft.ts";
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
  accounts: ReadonlyMap<string, AccountRules>;
  store: Store;
  settler: Settler;
  /** What restores have made the books forget, as this node last read it. */
  gaps: Gap[];
  clock: Clock;
  chance: Chance;
  transport: Transport;
  logger: Logger;
}
