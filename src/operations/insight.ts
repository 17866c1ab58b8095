import { z } from "zod";
import { wholeNumber } from "../config/values.ts";
import { search } from "../reports/search.ts";
import { orderStory, paymentStory } from "../reports/story.ts";
import { suggestOrders } from "../reports/suggestions.ts";
import type { OrderStory, OverviewView, PaymentStory, SearchView, Suggestion } from "../reports/views.ts";
import { requireOrder, requirePayment } from "./find.ts";
import { identifier, onePage, parse, type Caller, type InputsOf, type Page } from "./input.ts";

export const insightInputs = {
  overview: z.strictObject({ days: wholeNumber(1, 92).default(30) }),
  search: z.strictObject({
    q: identifier.trim().min(1, "is empty").meta({ description: "A receipt, reference, phone number or amount." }),
    limit: wholeNumber(1, 100).default(20),
  }),
  story: z.strictObject({ limit: wholeNumber(1, 1000).default(200) }),
};
type Inputs = InputsOf<typeof insightInputs>;

export interface Insight {
  /** The period ends today, in each account's time zone. */
  overview(period?: Inputs["overview"]): Promise<OverviewView>;
  search(query: Inputs["search"]): Promise<SearchView>;
  orderStory(reference: string, latest?: Inputs["story"]): Promise<OrderStory>;
  paymentStory(id: string, latest?: Inputs["story"]): Promise<PaymentStory>;
  /** The likeliest first, and none for a payment that has an order. */
  suggestions(paymentId: string): Promise<Page<Suggestion>>;
}

export function insight({ app }: Caller): Insight {
  const limitIn = (given: unknown = {}): number => parse(insightInputs.story, given).limit;
  return {
    async overview(given = {}) {
      const { days } = parse(insightInputs.overview, given);
      // Only now, since it loads the calendar library.
      return (await import("../reports/overview.ts")).overviewOf(app, days);
    },
    async search(given) {
      const { q, limit } = parse(insightInputs.search, given);
      return search(app, q, limit);
    },
    orderStory: async (reference, latest) => orderStory(app, await requireOrder(app, reference), limitIn(latest)),
    paymentStory: async (id, latest) => paymentStory(app, await requirePayment(app, id), limitIn(latest)),
    async suggestions(paymentId) {
      const data = await suggestOrders(app.engine.store, await requirePayment(app, paymentId));
      return onePage(data);
    },
  };
}
