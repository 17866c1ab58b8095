import { z } from "zod";
import { refundView } from "../domain/views.ts";
import { cleanTypedId } from "../providers/typed-ids.ts";
import { requirePayment } from "./find.ts";
import { amount, another, identifier, note, noteOnly, trimmedIdentifier } from "./input.ts";
import { operation, ROLES } from "./operation.ts";

export const refunds = {
  /** Records money that was sent back. It sends none. */
  create: operation({
    route: "POST /v1/payments/{id}/refunds",
    summary: "Record a refund",
    roles: ROLES.operators,
    input: z.strictObject({
      amount: amount.optional().describe("Default: all that is left."),
      transactionId: trimmedIdentifier.optional().describe("The provider's id of the refund, if you can see it."),
      another,
      note,
      idempotencyKey: identifier,
    }),
    output: "Refund",
    creates: true,
    async run({ app, store, booker, input, actor }, paymentId: string) {
      let transactionId = null;
      if (input.transactionId) {
        const { account } = await requirePayment(store, paymentId);
        transactionId = cleanTypedId(app.clients.get(account)?.account.provider, input.transactionId);
      }
      const { idempotencyKey, amount = null, another } = input;
      const terms = { idempotencyKey, amount, transactionId, another };
      const { refund, created } = await booker.book({ type: "recordRefund", id: paymentId, terms, actor });
      return { result: refundView(refund), created };
    },
  }),

  /** Reverses a refund that the provider undid, or that was recorded by mistake. */
  undo: operation({
    route: "POST /v1/payments/{id}/refunds/{refund}/undo",
    summary: "Post a refund back",
    roles: ROLES.operators,
    input: noteOnly,
    output: "Refund",
    run: async ({ booker, actor }, paymentId: string, refundId: string) =>
      refundView(await booker.book({ type: "undoRefund", id: paymentId, refundId, actor })),
  }),
};
