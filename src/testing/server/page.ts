import { Hono } from "hono";
import { html } from "hono/html";
import { describeMoney } from "../../domain/money.ts";
import type { SimulatorState } from "../core/simulator-state.ts";
import { SimulatedRequest } from "../requests.ts";

/** Stands in for the provider's hosted payment page. */
export function pageRoutes(state: SimulatorState): Hono {
  return new Hono().on(["GET", "POST"], "/:providerRef", async (context) => {
    const record = state.records.request(context.req.param("providerRef"));
    if (!record) return context.text("There is no such payment.", 404);
    const request = new SimulatedRequest(state, record);
    const open = request.payable && request.status !== "paid";

    if (context.req.method === "POST") {
      const pays = (await context.req.parseBody()).choice === "pay";
      if (open) await (pays ? request.pay() : request.fail({ cancelled: true }));
      const back = request.status === "paid" ? record.returnUrl : (record.cancelUrl ?? record.returnUrl);
      return context.redirect(back ?? context.req.path, 303);
    }

    const buttons = html`<form method="post">
      <button name="choice" value="pay">Pay</button> <button name="choice" value="cancel">Cancel</button>
    </form>`;
    return context.html(
      html`<!doctype html>
        <html lang="en">
          <meta name="viewport" content="width=device-width" />
          <title>Simulated ${state.provider} payment</title>
          <main style="font-family: system-ui; max-width: 24rem; margin: 3rem auto; padding: 1rem">
            <h1>${describeMoney(record.money)}</h1>
            <p>Reference ${record.reference ?? record.providerRef}: ${request.status}.</p>
            <p>This is a simulator of ${state.provider}. No real money moves.</p>
            ${open ? buttons : ""}
          </main>
        </html>`,
    );
  });
}
