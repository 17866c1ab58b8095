import { z } from "zod";
import { actView } from "../reports/views.ts";
import { listActs } from "../store/records/acts.ts";
import { orderIdOf } from "./find.ts";
import { identifier, numberedPaging, pageOf } from "./input.ts";
import { operation, ROLES, type Call } from "./operation.ts";

export const acts = {
  /** What people did, newest first. */
  list: operation({
    route: "GET /v1/acts",
    summary: "List what people did, newest first",
    roles: ROLES.readers,
    input: z.strictObject({ ...numberedPaging, actor: identifier.optional(), order: identifier.optional() }),
    output: "ActPage",
    async run({ store, input }) {
      const filter = { actor: input.actor, orderId: await orderIdOf(store, input.order) };
      return pageOf(
        input,
        (slice) => listActs(store, filter, slice),
        (row) => row.sequence,
        actView,
      );
    },
  }),
};

/** For an act that books nothing. An act that changes the books is recorded by the rule that books it. */
export function recordAct({ app, booker, actor }: Call, action: string, target: string): Promise<void> {
  return booker.book({ type: "recordAct", id: app.engine.random.uuid(), actor, action, target });
}
