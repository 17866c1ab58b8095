import { z } from "zod";
import { wholeNumber } from "../config/values.ts";
import { search } from "../reports/search.ts";
import { orderStory, paymentStory } from "../reports/story.ts";
import { suggestOrders } from "../reports/suggestions.ts";
import { requireOrder, requirePayment } from "./find.ts";
import { onePage, trimmedIdentifier } from "./input.ts";
import { operation, ROLES } from "./operation.ts";

const storyInput = z.strictObject({ limit: wholeNumber(1, 1000).default(200) });

export const insight = {
  /** The period ends today, in each account's time zone. */
  overview: operation({
    route: "GET /v1/overview",
    summary: "Get money by day, each account's health, and what needs a person",
    roles: ROLES.readers,
    input: z.strictObject({ days: wholeNumber(1, 92).default(30) }),
    output: "Overview",
    // Imported on first use, to keep Luxon out of start-up.
    run: async ({ app, input }) => (await import("../reports/overview.ts")).overviewOf(app, input.days),
  }),

  search: operation({
    route: "GET /v1/search",
    summary: "Find payments and orders by receipt, reference, phone number or amount",
    roles: ROLES.readers,
    input: z.strictObject({
      q: trimmedIdentifier.describe("A receipt, reference, phone number or amount."),
      limit: wholeNumber(1, 100).default(20),
    }),
    output: "SearchResult",
    run: ({ app, input }) => search(app, input.q, input.limit),
  }),

  orderStory: operation({
    route: "GET /v1/orders/{reference}/story",
    summary: "Get all that happened to an order, oldest first",
    roles: ROLES.readers,
    input: storyInput,
    output: "OrderStory",
    run: async ({ app, store, input }, reference: string) =>
      orderStory(app, await requireOrder(store, reference), input.limit),
  }),

  paymentStory: operation({
    route: "GET /v1/payments/{id}/story",
    summary: "Get all that happened to a payment, oldest first",
    roles: ROLES.readers,
    input: storyInput,
    output: "PaymentStory",
    run: async ({ app, store, input }, id: string) => paymentStory(app, await requirePayment(store, id), input.limit),
  }),

  /** The orders that an unmatched payment may be for, likeliest first. */
  suggestions: operation({
    route: "GET /v1/payments/{id}/suggestions",
    summary: "List the orders that an unmatched payment may be for, likeliest first",
    roles: ROLES.readers,
    output: "SuggestionPage",
    run: async ({ store }, paymentId: string) =>
      onePage(await suggestOrders(store, await requirePayment(store, paymentId))),
  }),
};
