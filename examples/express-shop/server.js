import express from "express";
import { createPaidOnce, PaidOnceError } from "paidonce";
import { once } from "paidonce/kysely";
import { nairobi } from "./account.js";
import { db } from "./database.js";

const pay = await createPaidOnce({
  mode: process.env.PAIDONCE_MODE,
  publicUrl: process.env.PUBLIC_URL,
  trustProxy: ["127.0.0.1"], // Your TLS proxy.
  accounts: { nairobi },
  subscribers: {
    // The stock and the record of the event commit together, so a repeat takes nothing.
    stock: {
      events: ["order.paid"],
      handle: once(db, (tx, { data }) =>
        tx
          .updateTable("products")
          .set((row) => ({ stock: row("stock", "-", 1) }))
          .where("id", "=", data.order.metadata.product)
          .execute(),
      ),
    },
    // An email cannot be rolled back, so it has a subscriber of its own. A throw is retried.
    receipt: {
      events: ["order.paid"],
      async handle({ id, data: { order } }, { signal }) {
        const response = await fetch(process.env.MAILER_URL, {
          method: "POST",
          headers: { "idempotency-key": id },
          body: JSON.stringify({ to: order.metadata.email, text: `We received KES ${order.amountPaid}.` }),
          signal,
        });
        if (!response.ok) throw new Error(`The mailer answered ${response.status}.`);
      },
    },
  },
});
await pay.start();

const app = express();
app.use("/hooks", pay.hooks.node); // Before any body parser.
app.use(express.json());

app.get("/products", async (request, response) => {
  response.json(await db.selectFrom("products").selectAll().execute());
});

// Both calls are safe to repeat, so a double click sends one prompt.
app.post("/checkout", async (request, response) => {
  const { cart, product, phone, email } = request.body ?? {};
  const item = await db.selectFrom("products").selectAll().where("id", "=", String(product)).executeTakeFirst();
  if (!item || item.stock < 1) return response.status(409).json({ error: "That is not in stock." });

  await pay.orders.create({ reference: cart, amount: item.price, currency: "KES", metadata: { product, email } });
  const attempt = await pay.attempts.create(cart, { account: "nairobi", phone, idempotencyKey: `${cart}:${phone}` });
  response.json({ attempt: attempt.id, prompt: attempt.prompt });
});

app.get("/orders/:cart", async (request, response) => {
  const { status } = await pay.orders.get(request.params.cart, { afterVersion: 1, wait: "30s" });
  response.json({ status });
});

app.use((error, request, response, next) =>
  error instanceof PaidOnceError ? response.status(400).json({ error: error.detail }) : next(error),
);

app.listen(process.env.PORT, "127.0.0.1", (error) => {
  if (error) throw error;
  console.log(`The shop is at ${process.env.PUBLIC_URL}`);
});
