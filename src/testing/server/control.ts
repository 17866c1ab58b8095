import { type Context, Hono } from "hono";
import { z } from "zod";
import type { Announcement } from "../callbacks.ts";
import type { SimulatedRequest } from "../requests.ts";
import type { Simulator } from "../simulator.ts";

const text = z.string().optional();
const delivery = { times: z.int().min(0).max(100).default(1) };
const PAY = z.strictObject({ amount: text, transactionId: text, ...delivery });
const FAIL = z.strictObject({ cancelled: z.boolean().optional(), ...delivery });
const RECEIVE = PAY.extend({ currency: text, reference: text, phone: text });
const REFUND = z.strictObject({ amount: text, dispute: z.boolean().optional(), ...delivery });
const FORGE = z.strictObject({ amount: text, credentials: z.enum(["wrong", "right"]).optional(), ...delivery });
const CONNECT = z.strictObject({ url: z.url({ protocol: /^https?$/ }), account: z.string().min(1) });

/** Lets a program in another process play the customer. */
export function controlRoutes(simulator: Simulator): Hono {
  const app = new Hono();
  const requestIn = (context: Context): SimulatedRequest => simulator.request(context.req.param("name"));
  const step = <Options extends { times: number }>(
    path: string,
    schema: z.ZodType<Options>,
    act: (options: Options & { callbacks: "dropped" }, context: Context) => Announcement | Promise<Announcement>,
  ): void => {
    app.post(path, async (context) => {
      const options = await bodyOf(context, schema);
      const step = await act({ ...options, callbacks: "dropped" }, context);
      for (let time = 0; time < options.times; time++) await step.deliver();
      return reply(context, step);
    });
  };

  app.onError((error, context) =>
    context.json({ error: error instanceof z.ZodError ? z.prettifyError(error) : error.message }, 400),
  );
  app.get("/", (context) => {
    const { provider, market, calls } = simulator;
    return reply(context, { provider, market, calls });
  });
  app.get("/requests", (context) =>
    reply(context, { data: simulator.requests().map((request) => ({ ...request, status: request.status })) }),
  );
  app.get("/payments", (context) => reply(context, { data: simulator.payments() }));
  app.post("/connect", async (context) => {
    simulator.connect(await bodyOf(context, CONNECT));
    return reply(context, {});
  });
  step("/requests/:name/pay", PAY, (options, context) => requestIn(context).pay(options));
  step("/requests/:name/fail", FAIL, (options, context) => requestIn(context).fail(options));
  step("/requests/:name/forge", FORGE, (options, context) => requestIn(context).forge(options));
  step("/payments", RECEIVE, (options) => simulator.receive(options));
  step("/payments/:id/refund", REFUND, (options, context) => simulator.refund(context.req.param("id") ?? "", options));
  return app;
}

async function bodyOf<Shape>(context: Context, schema: z.ZodType<Shape>): Promise<Shape> {
  return schema.parse(JSON.parse((await context.req.text()) || "{}"));
}

function reply(context: Context, value: unknown): Response {
  const body = JSON.stringify(value, (key, field: unknown) => (key === "amountMinor" ? undefined : field));
  return context.body(body, 200, { "content-type": "application/json" });
}
