import { z } from "zod";
import { collect } from "../collection/attempts.ts";
import { webUrl } from "../config/values.ts";
import { PaidOnceError } from "../domain/errors.ts";
import { attemptView, type AttemptView } from "../domain/views.ts";
import { attemptById } from "../store/records/orders.ts";
import { amount, identifier, idIn, markCreated, parse, referenceIn, text, type Caller } from "./input.ts";

const extras = z
  .record(text(40), text(500))
  .refine((record) => Object.keys(record).length <= 10, "must have at most 10 keys");

export const attemptInput = z.strictObject({
  account: identifier,
  amount: amount.optional().meta({ description: "Default: what is due." }),
  phone: text(40).optional().meta({ description: "National or international. Spaces are allowed." }),
  email: z.email({ error: "must be an email address" }).max(254).optional(),
  returnUrl: webUrl.max(2000).optional(),
  options: extras.optional().meta({ description: "The provider's own extras." }),
  providerRef: identifier.optional().meta({ description: "Follows a payment that the shop started itself." }),
  details: extras
    .optional()
    .meta({ description: "What else the provider needs in order to look up a followed payment." }),
});
const keyed = attemptInput.extend({ idempotencyKey: identifier });

export interface Attempts {
  /** Starts a payment, or follows one. With the same `idempotencyKey` it gives the same attempt, and prompts nobody twice. */
  create(reference: string, attempt: z.input<typeof keyed>): Promise<AttemptView>;
  get(id: string): Promise<AttemptView>;
}

export function attempts({ app }: Caller): Attempts {
  const { engine, config } = app;
  return {
    async create(reference, given) {
      const { account, ...request } = parse(keyed, given);
      const collecting = { engine, client: app.client(account), pollAfterMs: config.polling.after };
      const { attempt, created } = await collect(collecting, referenceIn(reference), request);
      return markCreated(attemptView(attempt), created);
    },
    async get(id) {
      const attempt = await attemptById(engine.store, idIn(id));
      if (attempt) return attemptView(attempt);
      throw new PaidOnceError("attempt_not_found", { detail: "No attempt has this id." });
    },
  };
}
