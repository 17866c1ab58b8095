import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { simulate } from "../../src/testing/index.ts";
import { rig } from "./rig.ts";

const post = (url, body, headers = {}) => fetch(url, { method: "POST", body, headers, redirect: "manual" });

test("the API answers over HTTP as it is, and can drop the connection", async () => {
  const { simulator, account, start } = await rig("paytech", { listen: true });
  const url = `${simulator.baseUrl}/api/payment/get-status?token_payment=${(await start()).providerRef}`;
  const headers = { API_KEY: account.apiKey, API_SECRET: account.apiSecret };

  const answer = await fetch(url, { headers });
  expect(answer.headers.get("content-type")).toBeNull();
  expect(await answer.json()).toMatchObject({ payment: { state: "running" } });

  simulator.faults.down("reset");
  await expect(fetch(url, { headers })).rejects.toThrow("fetch failed");
});

test("a callback crosses the network, and gives the shop's answer or its silence", async () => {
  const shop = createServer(async (request, response) =>
    response.writeHead(202).end(`${request.url} ${await text(request)}`),
  );
  await once(shop.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void shop.close());
  await using simulator = await simulate("hmac");
  const [callback] = (await simulator.receive({ callbacks: "held" })).callbacks;
  await expect(callback.deliver()).rejects.toThrow("Call connect");

  simulator.connect({ url: `http://127.0.0.1:${shop.address().port}/`, account: "partner" });
  expect(await callback.deliver()).toEqual({ status: 202, body: `/hooks/partner ${callback.raw().body}` });

  shop.removeAllListeners("request").on("request", (request) => request.destroy());
  expect((await callback.deliver()).status).toBeNull();
});

test("the page escapes its text, and its buttons cancel and pay", async () => {
  const { start, inbox } = await rig("wave", { listen: true });
  const request = await start("<script>");
  const press = async (choice) =>
    (await post(request.redirectUrl, new URLSearchParams({ choice }))).headers.get("location");

  expect(await (await fetch(request.redirectUrl)).text()).toContain("Reference &lt;script&gt;");
  expect([await press("cancel"), request.status]).toEqual(["https://shop.example.com/back/error", "failed"]);
  expect([await press("pay"), request.status]).toEqual(["https://shop.example.com/back", "paid"]);
  await press("pay");
  expect(inbox).toHaveLength(2);
});

test("another process can list, pay and refund, and another site cannot", async () => {
  const { simulator, start, inbox } = await rig("paystack", { listen: true });
  const control = `${simulator.baseUrl}/_simulator`;
  const list = async (what) => (await (await fetch(`${control}/${what}`)).json()).data;
  await start();

  expect((await post(`${control}/requests/CODE1/pay`, "", { origin: "https://other.example" })).status).toBe(403);
  expect(await (await post(`${control}/requests/CODE9/pay`)).json()).toEqual({
    error: expect.stringContaining("CODE9"),
  });
  expect((await post(`${control}/requests/CODE1/pay`, '{"amount":5}')).status).toBe(400);
  expect(await list("requests")).toMatchObject([{ reference: "CODE1", status: "open" }]);

  const paid = await (await post(`${control}/requests/CODE1/pay`, '{"times":2}')).json();
  await post(`${control}/payments/${paid.transactionId}/refund`, '{"amount":"50","times":0}');

  expect(paid.callbacks).toMatchObject([{ name: "charge.success", answers: [{ status: 200 }, { status: 200 }] }]);
  expect(inbox).toHaveLength(2);
  expect(await list("payments")).toMatchObject([{ amount: "1450.00", refunds: [{ amount: "50.00" }] }]);
});

test("by default, a callback goes only to loopback or to the shop", async () => {
  // Our own server stands in for a stranger, under a spelling of its address that the simulator does not know as loopback.
  let reached = 0;
  const stranger = createServer((_, response) => response.end(String(++reached)));
  await once(stranger.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void stranger.close());
  const { simulator, call, starting } = await rig("paydunya", { transport: undefined });
  const request = starting("CODE1");
  request.json.actions.callback_url = `http://[::ffff:127.0.0.1]:${stranger.address().port}/ipn`;
  await call(request);

  await expect(simulator.request().pay()).rejects.toThrow("will not call");
  expect(reached).toBe(0);
});
