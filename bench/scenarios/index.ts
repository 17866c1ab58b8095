import { callbacks } from "./callbacks.ts";
import { oneConnection } from "./one-connection.ts";
import { contention } from "./contention.ts";
import { footprint } from "./footprint.ts";
import { growth } from "./growth.ts";
import { handlers } from "./handlers.ts";
import { deliveries, drain, handlerDelay } from "./jobs.ts";
import { nodes } from "./nodes.ts";
import { orders } from "./orders.ts";
import { pages } from "./pages.ts";
import { providers } from "./providers.ts";
import { statements, upload } from "./statements.ts";

export const scenarios = [
  callbacks,
  oneConnection,
  providers,
  handlers,
  contention,
  nodes,
  orders,
  drain,
  deliveries,
  handlerDelay,
  footprint,
  pages,
  growth,
  statements,
  upload,
];
