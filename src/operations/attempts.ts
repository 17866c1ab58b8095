import { z } from "zod";
import { collect } from "../collection/attempts.ts";
import { webUrl } from "../config/values.ts";
import { PaidOnceError } from "../domain/errors.ts";
import { attemptView } from "../domain/views.ts";
import { attemptById } from "../store/records/orders.ts";
import { amount, identifier, text } from "./input.ts";
import { operation, ROLES } from "./operation.ts";

const extras = z
  .record(text(40), text(500))
  .refine((record) => Object.keys(record).length <= 10, "must have at most 10 keys");

export const attempts = {
  /** Starts a payment, or follows one. The same `idempotencyKey` returns the same attempt, and prompts nobody twice. */
  create: operation({
    route: "POST /v1/orders/{reference}/attempts",
    summary: "Start a payment, or follow one",
    roles: ROLES.sellers,
    input: z.strictObject({
      account: identifier,
      amount: amount.optional().describe("Default: what is due."),
      phone: text(40).optional().describe("National or international. Spaces are allowed."),
      email: z.email({ error: "must be an email address" }).max(254).optional(),
      returnUrl: webUrl.max(2000).optional(),
      options: extras.optional().describe("The provider's own extras."),
      providerRef: identifier.optional().describe("Follows a payment that the shop started itself."),
      details: extras.optional().describe("What else the provider needs in order to look up a followed payment."),
      idempotencyKey: identifier,
    }),
    output: "Attempt",
    creates: true,
    async run({ app, input: { account, ...request } }, reference: string) {
      const collecting = { engine: app.engine, client: app.client(account), pollAfterMs: app.config.polling.after };
      const { attempt, created } = await collect(collecting, reference, request);
      return { result: attemptView(attempt), created };
    },
  }),

  get: operation({
    route: "GET /v1/attempts/{id}",
    summary: "Get an attempt",
    roles: ROLES.anyone,
    output: "Attempt",
    async run({ store }, id: string) {
      const attempt = await attemptById(store, id);
      if (attempt) return attemptView(attempt);
      throw new PaidOnceError("attempt_not_found", { detail: "No attempt has this id." });
    },
  }),
};
