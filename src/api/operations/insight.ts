import { z } from "zod";
import { wholeNumber } from "../../config/values.ts";
import type { OrderStory, OverviewView, PaymentStory, SearchView, Suggestion } from "../insight/views.ts";
import { identifier, type Page } from "./input.ts";

export const insightInputs = {
  overview: z.strictObject({ days: wholeNumber(1, 92).default(30) }),
  search: z.strictObject({
    q: identifier.trim().min(1, "is empty").meta({ description: "A receipt, reference, phone number or amount." }),
    limit: wholeNumber(1, 100).default(20),
  }),
  story: z.strictObject({ limit: wholeNumber(1, 1000).default(200) }),
};
type Inputs = { [Name in keyof typeof insightInputs]: z.input<(typeof insightInputs)[Name]> };

export interface Insight {
  /** `GET /v1/overview`. The period ends today. */
  overview(period?: Inputs["overview"]): Promise<OverviewView>;
  /** `GET /v1/search` */
  search(query: Inputs["search"]): Promise<SearchView>;
  /** `GET /v1/orders/{reference}/story` */
  orderStory(reference: string, latest?: Inputs["story"]): Promise<OrderStory>;
  /** `GET /v1/payments/{id}/story` */
  paymentStory(id: string, latest?: Inputs["story"]): Promise<PaymentStory>;
  /** `GET /v1/payments/{id}/suggestions`. The likeliest first, and none for a payment that has an order. */
  suggestions(paymentId: string): Promise<Page<Suggestion>>;
}
