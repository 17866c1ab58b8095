// Compiled both as an ES module and as CommonJS, against the installed package.
import { createPaidOnce, PaidOnceError } from "paidonce";
import { once as onKysely } from "paidonce/kysely";
import { once as onPg } from "paidonce/pg";
import { once as onPrisma } from "paidonce/prisma";
import { defineProvider } from "paidonce/provider";
import { simulate } from "paidonce/testing";

// Types that had decayed to `any` would let these through.
export const mistakes = () => [
  // @ts-expect-error Wave has no such setting.
  createPaidOnce({ mode: "test", accounts: { dakar: { provider: "wave", webhookSecret: "…", passkey: "…" } } }),
  // @ts-expect-error A pool is needed.
  onPg("postgres://", () => undefined),
  // @ts-expect-error A database is needed.
  onKysely({}, () => undefined),
  // @ts-expect-error A client is needed.
  onPrisma({}, () => undefined),
  // @ts-expect-error A provider needs more.
  defineProvider({ id: "sample" }),
];

async function main() {
  const paystack = await simulate("paystack", { callbacks: "held" });
  paystack.connect({ url: "http://127.0.0.1", account: "lagos" });
  const pay = await createPaidOnce({ mode: "test", database: process.argv[2], accounts: { lagos: paystack.account } });
  await pay.orders.create({ reference: "1042", amount: "1450.00", currency: "NGN" });

  const { callbacks } = await paystack.receive({ reference: "1042", amount: "1450.00", currency: "NGN" });
  for (const callback of [...callbacks, ...callbacks]) {
    const { url, method, headers, body } = callback.raw();
    await pay.hooks.fetch(new Request(url, { method, headers, body }), { ip: "127.0.0.1" });
  }

  const { amountPaid } = await pay.orders.get("1042");
  const refused = await pay.orders.get("none").catch((error: unknown) => error instanceof PaidOnceError);
  const oneCopy = (await import("paidonce")).PaidOnceError === PaidOnceError;
  console.log(JSON.stringify({ amountPaid, refused, oneCopy }));
  await Promise.all([pay.close(), paystack.close()]);
}

void main();
