import { describe, expect, test } from "vitest";
import { simulate, SIMULATED_PROVIDERS } from "../../src/testing/index.ts";
import { rig, WIRES } from "./rig.ts";

const allowed = (step) =>
  step.then(
    () => true,
    () => false,
  );

describe.for(SIMULATED_PROVIDERS)("%s", (provider) => {
  test("a payment has callbacks, and is in the simulator's record", async () => {
    const { simulator, inbox } = await rig(provider);
    const { amount, currency } = simulator.market;

    const payment = await simulator.startedByShop({ reference: "R1" }).pay();

    expect(inbox.length).toBeGreaterThan(0);
    expect(inbox).toEqual(payment.callbacks.map((callback) => expect.objectContaining(callback.raw())));
    expect(inbox[0].url).toMatch(/^https:\/\/pay.example.com\/hooks\/shop($|\/[0-9a-f]{32}\/\w+$)/);
    expect(inbox[0].body).toContain(payment.transactionId);
    expect(simulator.payments()).toMatchObject([
      { transactionId: payment.transactionId, reference: "R1", amount, currency },
    ]);
  });

  test("a forgery moves no money, and lacks the credentials", async () => {
    const { simulator } = await rig(provider);
    const request = simulator.startedByShop();

    const [lie] = request.forge({ credentials: "right" }).callbacks;

    expect(lie.raw()).toEqual(lie.raw());
    expect(lie.forged().raw()).not.toEqual(lie.raw());
    expect([request.status, simulator.payments()]).toEqual(["open", []]);
  });

  test("the simulator allows what its market says, and nothing else", async () => {
    const { simulator } = await rig(provider);
    const paid = async () => simulator.startedByShop().pay();
    const [twice, failed] = [simulator.startedByShop(), simulator.startedByShop()];
    await twice.pay();
    await failed.fail();
    const whole = await allowed((await paid()).refund());

    expect(simulator.market.supports).toMatchObject({
      secondPayment: await allowed(twice.pay()),
      failureThenSuccess: await allowed(failed.pay()),
      otherAmount: await allowed(simulator.startedByShop().pay({ amount: "10" })),
      refunds: (await allowed((await paid()).refund({ amount: "10" }))) ? "part" : whole ? "whole" : "none",
      disputes: await allowed((await paid()).refund({ dispute: true })),
      unsolicited: (await allowed(simulator.receive())) && expect.any(String),
    });
  });

  test("a seed replays exactly", async () => {
    const run = async (seed) => {
      const { simulator, inbox } = await rig(provider, { seed });
      await simulator.startedByShop().pay();
      return [simulator.account, inbox];
    };

    expect(await run(7)).toEqual(await run(7));
    expect(await run(7)).not.toEqual(await run(8));
  });
});

describe.for(Object.keys(WIRES))("%s's API", (provider) => {
  test("a lookup shows a payment, once its lag has passed", async () => {
    const { simulator, clock, start, lookUp, wire } = await rig(provider);
    const request = await start();
    const says = async () => (await lookUp(request)).text;
    expect(request).toMatchObject({ amount: simulator.market.amount, currency: simulator.market.currency });
    expect(await says()).not.toContain(wire.paid);

    simulator.faults.lag("1m");
    await request.pay();
    expect(await says()).not.toContain(wire.paid);
    await clock.advance("1m");
    expect(await says()).toContain(wire.paid);

    simulator.faults.down("unknown-status");
    expect(await says()).toContain("UNHEARD_OF");
    expect(await says()).not.toContain(wire.paid);
    expect(simulator.calls).toMatchObject({ start: 1, lookup: 5 });
  });

  test("revoked credentials start nothing", async () => {
    const { simulator, call, starting, send, wire, account } = await rig(provider);
    const token = async () => wire.token && (await send(wire.token(account))).json().access_token;
    expect(await token()).toEqual(wire.token && expect.any(String));

    simulator.faults.revokeCredentials();
    await call(starting("CODE1"));

    expect([simulator.requests(), await token()]).toEqual([[], undefined]);
  });
});

test("an unknown provider is refused, with the known ones", async () => {
  await expect(simulate("cash")).rejects.toThrow(/no simulator for "cash".*mpesa/);
});
