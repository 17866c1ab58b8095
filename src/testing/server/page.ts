import { Hono } from "hono";
import { html } from "hono/html";
import { describeMoney } from "../../domain/money.ts";
import type { SimulatorState } from "../core/simulator-state.ts";
import { SimulatedRequest } from "../requests.ts";

/** Stands in for the provider's hosted payment page. */
export function pageRoutes(simulation: SimulatorState): Hono {
  return new Hono().on(["GET", "POST"], "/:providerRef", async (context) => {
    const ask = simulation.books.ask(context.req.param("providerRef"));
    if (!ask) return context.text("There is no such payment.", 404);
    const request = new SimulatedRequest(simulation, ask);
    const open = request.payable && request.status !== "paid";

    if (context.req.method === "POST") {
      const pays = (await context.req.parseBody()).choice === "pay";
      if (open) await (pays ? request.pay() : request.fail({ cancelled: true }));
      const back = request.status === "paid" ? ask.returnUrl : (ask.cancelUrl ?? ask.returnUrl);
      return context.redirect(back ?? context.req.path, 303);
    }

    const buttons = html`<form method="post">
      <button name="choice" value="pay">Pay</button> <button name="choice" value="cancel">Cancel</button>
    </form>`;
    return context.html(
      html`<!doctype html>
        <html lang="en">
          <meta name="viewport" content="width=device-width" />
          <title>Simulated ${simulation.provider} payment</title>
          <main style="font-family: system-ui; max-width: 24rem; margin: 3rem auto; padding: 1rem">
            <h1>${describeMoney(ask.money)}</h1>
            <p>Reference ${ask.reference ?? ask.providerRef}: ${request.status}.</p>
            <p>This is a simulator of ${simulation.provider}. No real money moves.</p>
            ${open ? buttons : ""}
          </main>
        </html>`,
    );
  });
}
