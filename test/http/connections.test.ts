import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { Connections } from "../../src/http/connections.ts";
import { dial, head } from "../limits/capped.ts";

/** A server that answers every path but `/unanswered`. `Connections` sees `disguise(parser)` as each socket's parser. */
async function serve(disguise) {
  const handled = [];
  const server = createServer((request, response) => {
    if (!connections.admit(request, response, false)) return;
    handled.push(request.url);
    if (request.url !== "/unanswered") response.end();
  });
  let parser;
  server.on("connection", (socket) => (socket.parser = disguise((parser = socket.parser))));
  const connections = new Connections(server);
  server.on("connection", (socket) => (socket.parser = parser));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { handled, url: `http://127.0.0.1:${server.address().port}` };
}

test.for([
  ["has its hook", (parser) => parser],
  ["is absent", () => undefined],
  ["has no hook", () => ({})],
  ["never calls its hook", () => ({ onIncoming: () => 0 })],
])("when Node's parser %s, keep-alive works and a pipelining connection is closed", async ([, disguise]) => {
  const { handled, url } = await serve(disguise);
  const peer = await dial(url);

  expect(await peer.ask(head("GET /first"))).toMatchObject([{ status: 200 }]);
  expect(await peer.ask(head("GET /second"))).toMatchObject([{ status: 200 }]);
  peer.socket.write(head("GET /unanswered") + head("GET /pipelined").repeat(50));
  await peer.closed;

  expect(handled).toEqual(["/first", "/second", "/unanswered"]);
});
