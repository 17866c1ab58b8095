import { expect, test } from "vitest";
import { rig } from "./rig.ts";

test.for([
  ["error", 503, /Unavailable/],
  ["html", 200, /^<html>/],
  ["empty", 200, /^$/],
  ["cut", 200, /^{.*"$/],
])("a start during an outage (%s) has no effect", async ([how, status, body]) => {
  const { simulator, call, starting, start } = await rig("paystack");
  simulator.faults.down(how, { times: 1 });

  expect(await call(starting("CODE1"))).toMatchObject({ status, text: expect.stringMatching(body) });
  expect(simulator.requests()).toEqual([]);
  expect((await start()).status).toBe("open");
  expect(simulator.log).toMatchObject([
    { kind: "start", status },
    { kind: "start", status: 200 },
  ]);
});

test("throttling can spare some kinds of call, and ends when cleared", async () => {
  const { simulator, start, lookUp } = await rig("wave");
  simulator.faults.throttle("30s", { calls: ["lookup"] });
  const request = await start();

  const answer = await lookUp(request);
  expect([answer.status, answer.header("retry-after")]).toEqual([429, "30"]);
  simulator.faults.clear();
  expect((await lookUp(request)).status).toBe(200);
});

test("a start can be paid before it is answered, and lose its answer", async () => {
  const { simulator, start, inbox } = await rig("mtn-momo");
  simulator.faults.duringStart((request) => request.pay());
  simulator.faults.loseStartAnswer();

  await expect(start()).rejects.toThrow("reset");

  expect([simulator.request("CODE1").status, inbox.length]).toEqual(["paid", 1]);
  expect((await start("CODE2")).status).toBe("open");
});
