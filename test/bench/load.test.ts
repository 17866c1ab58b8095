import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { post, sendAll } from "../../bench/load.ts";
import { callbacksFor, makeSales } from "../../bench/sales.ts";
import { percentile } from "../../bench/statistics.ts";

async function serve(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  return server;
}

const bodies = Array.from({ length: 60 }, (_, index) => `é${index}`);
const requests = bodies.map((body) => post("/", {}, body));

test("the load generator sends each request once, however the answers are framed", async () => {
  const seen = [];
  await using server = await serve(async (request, response) => {
    const framing = seen.push(await text(request)) % 3;
    if (framing === 0) return response.writeHead(204).end();
    response.writeHead(200, framing === 1 ? { "content-length": 4 } : {}).write("é");
    setImmediate(() => response.end("é"));
  });

  const { latenciesMs } = await sendAll(server.address().port, requests, 4);

  expect(seen.sort()).toEqual(bodies.toSorted());
  expect(latenciesMs).not.toContain(0);
});

test.for([
  { fault: "a refusal", answer: (_, response) => response.writeHead(503).end(), message: "503" },
  { fault: "a dropped connection", answer: (request) => request.socket.end(), message: "closed" },
])("$fault fails the run rather than speeding it up", async ({ answer, message }) => {
  await using server = await serve(answer);
  await expect(sendAll(server.address().port, requests, 4)).rejects.toThrow(message);
});

test("one delivery in ten is a duplicate", () => {
  const deliveries = callbacksFor(makeSales(900)).map(String);
  expect([deliveries.length, new Set(deliveries).size]).toEqual([1000, 900]);
});

test("percentiles go by number and nearest rank", () => {
  const descending = Array.from({ length: 200 }, (_, index) => 200 - index);
  expect([percentile(descending, 99), percentile([100, 9, 20], 50)]).toEqual([198, 20]);
});
