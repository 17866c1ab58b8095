import { toScale } from "../../domain/money.ts";
import { clip } from "../../domain/text.ts";
import type { Start } from "../provider.ts";
import { Refusal } from "../shared/failures.ts";
import { requiredId } from "../shared/readings.ts";
import { refuseLiveKey } from "../shared/starts.ts";
import type { Settings } from "./settings.ts";
import { scaleOf } from "./units.ts";

const MAX_AMOUNT = 99_999_999n;
const MAX_NAME_LENGTH = 250;

export const start: Start<Settings> = {
  needs: () => ["returnUrl"],
  refuse({ money }, { secretKey }, mode) {
    const amount = toScale(money, scaleOf(money.currency));
    if (amount === null) return { field: "amount", detail: `Stripe cannot take that fraction of ${money.currency}.` };
    if (amount > MAX_AMOUNT)
      return { field: "amount", detail: "Stripe takes at most 8 digits, counting its decimals." };
    return refuseLiveKey(secretKey?.[0], mode);
  },
  async send({ id, orderReference, money, email, returnUrl, options }, { api }) {
    const reply = await api.call({
      path: "/v1/checkout/sessions",
      headers: { "idempotency-key": id },
      form: {
        mode: "payment",
        success_url: returnUrl ?? "",
        ...(options.cancelUrl ? { cancel_url: options.cancelUrl } : {}),
        ...(email ? { customer_email: email } : {}),
        client_reference_id: id,
        "metadata[reference]": id,
        // A session's metadata is not copied to its intent, whose event can come first.
        "payment_intent_data[metadata][reference]": id,
        "line_items[0][quantity]": "1",
        "line_items[0][price_data][currency]": money.currency.toLowerCase(),
        "line_items[0][price_data][unit_amount]": String(toScale(money, scaleOf(money.currency))),
        "line_items[0][price_data][product_data][name]": clip(
          options.name ?? `Order ${orderReference}`,
          MAX_NAME_LENGTH,
        ),
      },
    });
    const error = reply.json.child("error");
    // An idempotency error means that a session already exists under our code.
    if ((reply.status === 400 || reply.status === 402) && error.text("type") !== "idempotency_error") {
      throw new Refusal(error.text("message"), error.looseText("code") ?? error.text("type"));
    }
    return { providerRef: requiredId(reply.success, "id"), redirectUrl: reply.success.text("url") };
  },
};
