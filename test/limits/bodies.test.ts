// The library's own hook, in a host that gives senders all the time they want: `paidonce serve` would cut some off
// first, and so make room for others, by a count that depends on how fast the machine is.
import { expect, test } from "vitest";
import { sqlite } from "../support/databases.ts";
import { openShop, sendSigned } from "../support/shop.ts";
import { dial, head, MIB, times } from "./capped.ts";

test.for([
  {
    kind: "a byte to a chunk",
    start: head("POST /hooks/partner", { "transfer-encoding": "chunked" }) + "1\r\nx\r\n".repeat(16_000),
    end: "0\r\n\r\n",
    sent: 12,
    fit: 8,
  },
  {
    kind: "large",
    start: head("POST /hooks/partner", { "content-length": MIB }) + " ".repeat(MIB - 1),
    end: " ",
    sent: 100,
    fit: 31,
  },
])("of $sent unfinished bodies that are $kind, $fit fit and the rest get 503", async ({ start, end, sent, fit }) => {
  await using shop = await openShop(sqlite);
  const senders = await Promise.all(times(sent, () => dial(shop.url)));
  for (const { socket } of senders) socket.write(start);

  const refusals = () => senders.flatMap(({ answers }) => answers);
  await expect.poll(() => refusals().length, { timeout: 50_000 }).toBeGreaterThanOrEqual(sent - fit);
  expect((await sendSigned(shop.url, { transactionId: "T1", amount: "1" })).status).toBe(200);
  expect(refusals()).toEqual(Array(sent - fit).fill({ status: 503, retryAfter: true }));

  // Each is read to its end and found to be unsigned. One at a time, since large bodies take turns.
  for (const { ask } of senders.filter(({ answers }) => answers.length === 0).slice(0, 3))
    expect(await ask(end)).toMatchObject([{ status: 401 }]);
  for (const { socket } of senders) socket.destroy();
});
