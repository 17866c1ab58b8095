import { expect, test } from "vitest";
import { VirtualClock } from "../../src/testing/index.ts";

test("timers run in order, each at its own time, including those that timers set", async () => {
  const clock = new VirtualClock(0);
  const runs = [];
  const note = (name) => () => runs.push([name, clock.now()]);
  clock.after(2000, note("second"));
  clock.after(2000, note("third"));
  clock.after(1000, () => clock.after(500, note("first")));
  clock.after(1000, note("cancelled"))();
  clock.after(60_001, note("too late"));

  await clock.advance("60s");

  expect(runs).toEqual([
    ["first", 1500],
    ["second", 2000],
    ["third", 2000],
  ]);
  expect(clock.now()).toBe(60_000);
});

test("time waits for the work that a timer started", async () => {
  const clock = new VirtualClock(0);
  let work = Promise.resolve();
  let endedAt;
  clock.onIdle(() => work);
  clock.after(10, () => (work = new Promise((done) => setTimeout(done, 5)).then(() => void (endedAt = clock.now()))));

  await clock.advance(100);

  expect(endedAt).toBe(10);
});

test("a span or a start that is no time is refused", async () => {
  await expect(new VirtualClock().advance("soon")).rejects.toThrow("not a span");
  await expect(new VirtualClock().advance(-1)).rejects.toThrow("not a span");
  expect(() => new VirtualClock("noon")).toThrow("not a time");
});
