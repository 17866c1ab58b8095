import { z } from "zod";
import { isoTime } from "../domain/time.ts";
import { listActs, type NumberedAct } from "../store/records/acts.ts";
import { requireOrder } from "./find.ts";
import { actorOf, identifier, numberedPaging, pageOf, parse, type Caller, type Noted, type Page } from "./input.ts";

export const actsInput = z.strictObject({
  ...numberedPaging,
  actor: identifier.optional(),
  order: identifier.optional(),
});

export interface ActView {
  id: string;
  /** A key's name, or the name that the library or a command was given. */
  actor: string;
  /** Such as `payment.assign`. */
  action: string;
  /** What it was done to: an id, reference or name. */
  target: string;
  order: string | null;
  note: string | null;
  actedAt: string;
}

export interface Acts {
  /** What people did, newest first. */
  list(filter?: z.input<typeof actsInput>): Promise<Page<ActView>>;
}

export function acts({ app }: Caller): Acts {
  return {
    async list(given = {}) {
      const { actor, order, ...slice } = parse(actsInput, given);
      const orderId = order && (await requireOrder(app, order)).id;
      return pageOf(
        slice,
        (rows) => listActs(app.engine.store, { actor, orderId }, rows),
        ({ sequence }) => sequence,
        actView,
      );
    },
  };
}

/** For an act that books nothing, and so is not recorded by a rule. */
export function recordAct(caller: Caller, action: string, target: string, why: Noted["note"]): Promise<void> {
  const { booker, random } = caller.app.engine;
  return booker.book({ type: "recordAct", id: random.uuid(), actor: actorOf(caller, why), action, target });
}

export function actView({ sequence, actor, action, target, orderReference, note, actedAt }: NumberedAct): ActView {
  return { id: String(sequence), actor, action, target, order: orderReference, note, actedAt: isoTime(actedAt) };
}
