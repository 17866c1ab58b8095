// Fills a database of each kind with all that the second migration must convert. Only version 0.1.0 writes such rows,
// so copy this folder into a checkout of that version, and run there:
//   npx tsx test/formats/make-guessed-links.ts
import { startPostgres } from "../../scripts/services/postgres.ts";
import { lookUp } from "../../src/collection/lookups.ts";
import { attemptById } from "../../src/store/records/orders.ts";
import { rollUp } from "../../src/store/reports/rollups.ts";
import { databases } from "../support/databases.ts";
import { openShop, type Shop } from "../support/shop.ts";
import { everythingIn, GUESSED_LINKS_SHOP } from "./books.ts";
import { saveFixture } from "./dumps.ts";

const PHONE = "254712345678";
const note = "Seen.";

/** Each story has an amount of its own, so that no guess reaches from one into another. */
async function trade(shop: Shop) {
  const { pay, app, simulators } = shop;
  const { till, paybill } = simulators;
  const delivered = [];
  const withheld = {};
  const deliver = async (callback) => {
    delivered.push(callback.raw());
    await callback.deliver();
  };
  const confirm = (payment) => deliver(payment.callback("c2b-confirmation"));
  const withhold = (name, callback, { transactionId }) => (withheld[name] = { ...callback.raw(), transactionId });
  const walkIn = (amount, transactionId?) => till.receive({ amount, transactionId, phone: PHONE, callbacks: "held" });
  const paymentOf = async (reference) => (await pay.orders.get(reference)).payments[0].id;
  const book = (order, transactionId, amount, account = "till", currency = "KES") =>
    pay.payments.create({ account, transactionId, amount, currency, order, note });
  async function query(reference) {
    const [{ id, account }] = (await pay.orders.get(reference)).attempts;
    await lookUp(app.engine, app.client(account), await attemptById(app.engine.store, id), null);
  }
  /** A push that is paid, with none of its callbacks sent yet. */
  async function push(reference, amount, due = amount) {
    await shop.order(reference, due);
    await pay.attempts.create(reference, { account: "till", idempotencyKey: "k", phone: `+${PHONE}`, amount });
    const payment = await till.request().pay({ callbacks: "held" });
    withhold(`${reference} stk`, payment.callback("stk"), payment);
    withhold(`${reference} c2b`, payment.callback("c2b-confirmation"), payment);
    return payment;
  }
  async function guessed(reference, amount) {
    const payment = await push(reference, amount);
    await query(reference);
    await confirm(payment);
    return payment;
  }
  async function checkout(reference, account) {
    const { amount, currency } = simulators[account].market;
    await shop.order(reference, amount, { currency });
    await pay.attempts.create(reference, { account, idempotencyKey: "k", ...simulators[account].customer() });
    return simulators[account].request().pay({ callbacks: "held" });
  }

  await guessed("lookup-first", "101");
  await confirm(await push("receipt-first", "102"));
  await query("receipt-first");
  await deliver((await (await guessed("reversed", "103")).refund({ callbacks: "held" })).callbacks[0]);
  await push("wallet", "104", null);
  await confirm(await walkIn("104", "TSTRANGER1"));
  await query("wallet");
  await guessed("unassigned", "105");
  await pay.payments.unassign(await paymentOf("unassigned"), { note });
  await book("hand-then-lookup", (await push("hand-then-lookup", "106")).transactionId, "106");
  await query("hand-then-lookup");
  const typedLater = await push("lookup-then-hand", "107");
  await query("lookup-then-hand");
  await book("lookup-then-hand", typedLater.transactionId, "107");
  const typedAndConfirmed = await push("hand-and-receipt", "108");
  await book("hand-and-receipt", typedAndConfirmed.transactionId, "108");
  await confirm(typedAndConfirmed);
  await query("hand-and-receipt");

  await shop.order("named", "109");
  const named = paybill.startedByShop({ reference: "NAMED", amount: "109" });
  await pay.attempts.create("named", { account: "paybill", idempotencyKey: "k", providerRef: named.providerRef });
  const namedPayment = await named.pay({ callbacks: "held" });
  withhold("named stk", namedPayment.callback("stk"), namedPayment);
  await query("named");
  await confirm(namedPayment);

  await push("lookup-only", "110");
  await query("lookup-only");
  await push("lookup-only-refunded", "111");
  await query("lookup-only-refunded");
  await pay.refunds.create(await paymentOf("lookup-only-refunded"), { idempotencyKey: "k", amount: "11", note });

  await confirm(await push("held-lookup", "120"));
  await confirm(await walkIn("120"));
  await query("held-lookup");
  const heldReceipt = await push("held-receipt-1", "121");
  await push("held-receipt-2", "121");
  for (const reference of ["held-receipt-1", "held-receipt-2"]) await query(reference);
  await confirm(heldReceipt);
  const contradicting = await push("contradicted", "122");
  await confirm(await walkIn("122", "TSTRANGER2"));
  await query("contradicted");
  await deliver(contradicting.callback("stk"));
  const reversedEarly = await walkIn("123");
  withhold("held-refund c2b", reversedEarly.callback("c2b-confirmation"), reversedEarly);
  await deliver((await reversedEarly.refund({ callbacks: "held" })).callbacks[0]);

  for (const [reference, amount, transactionId, typedIds] of [
    ["hand", "130", "TA25HAND01", ["TA25HAND01"]],
    ["hand-spaces", "131", "TA25HAND02", ["TA25 HAND 02"]],
    ["hand-twice", "132", "TA25HAND03", ["TA25HAND03", "TA25HAND03."]],
    ["hand-confirmed", "133", "TA25HAND04", ["TA25HAND04"]],
    ["hand-doubled", "134", "TA25HAND05", ["TA25 HAND 05"]],
  ] as const) {
    await shop.order(reference, amount);
    for (const typedId of typedIds) await book(reference, typedId, amount, "paybill");
    const payment = await paybill.receive({ amount, transactionId, reference, callbacks: "held" });
    withhold(`${reference} c2b`, payment.callback("c2b-confirmation"), payment);
    if (reference === "hand-confirmed") await confirm(payment);
    if (reference === "hand-doubled") await payment.callback("c2b-confirmation").deliver();
  }

  const byReference = await checkout("paystack-reference", "paystack");
  await book("paystack-reference", byReference.providerRef, byReference.amount, "paystack", byReference.currency);
  withhold("paystack-reference charge", byReference.callbacks[0], byReference);
  const refunded = await checkout("recorded-refunds", "paystack");
  await deliver(refunded.callbacks[0]);
  const refundedId = await paymentOf("recorded-refunds");
  await pay.refunds.create(refundedId, { idempotencyKey: "no id", amount: "40", note });
  await pay.refunds.create(refundedId, { idempotencyKey: "an id", amount: "5", transactionId: "RF-1", note });
  const undone = await pay.refunds.create(refundedId, { idempotencyKey: "undone", amount: "7", note });
  await pay.refunds.undo(refundedId, undone.id, { note });
  const recordedOnReceipt = await push("recorded-reversal", "140");
  await deliver(recordedOnReceipt.callback("stk"));
  await pay.refunds.create(await paymentOf("recorded-reversal"), { idempotencyKey: "k", note });
  withhold("recorded-reversal result", (await recordedOnReceipt.refund({ callbacks: "held" })).callbacks[0], {});

  for (const reference of ["on-statement", "not-on-statement"]) {
    await shop.order(reference, "150");
    await book(reference, reference, "150", "partner");
  }

  await app.runner.tick(10_000, ["shop"]);
  await rollUp(app.engine.store);
  // Wave's signature is good for minutes only, so its callback is the last.
  await shop.clock.advance("1d");
  const statement = Buffer.from("Id,When,Amount\non-statement,2027-03-01 09:00:00,150\n");
  await pay.reconciliations.upload("partner", statement, { date: "2027-03-01" });
  const respelt = await checkout("wave-spelling", "wave");
  await book("wave-spelling", respelt.otherIds[0], respelt.amount, "wave", respelt.currency);
  await deliver(respelt.callbacks[0]);
  return { now: shop.clock.now(), delivered, withheld };
}

await using server = await startPostgres({ fsync: false });
process.env.PAIDONCE_TEST_POSTGRES = server.url;

for (const kind of databases) {
  const handle = ({ data }) =>
    data.order.reference === "receipt-first" ? Promise.reject(new Error("Down.")) : undefined;
  await using shop = await openShop(kind, {
    ...GUESSED_LINKS_SHOP,
    subscribers: { shop: { events: ["order.paid"], retry: [], handle } },
  });
  const callbacks = await trade(shop);
  await saveFixture("guessed-links", kind, shop, { ...callbacks, books: await everythingIn(shop.pay) });
}
