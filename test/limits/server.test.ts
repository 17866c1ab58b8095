import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { describe, test } from "vitest";
import { simulate } from "../../src/testing/index.ts";
import { sample } from "../statements/samples.ts";
import { ADMIN_KEY, callApi, PARTNER_SECRET, sendSigned } from "../support/shop.ts";
import { callback, dial, head, MIB, openCapped, times } from "./capped.ts";

const MOST_MIB = 450;
const partner = { provider: "hmac", secret: PARTNER_SECRET };
const real = (url: string, transactionId: string, more = {}) =>
  sendSigned(url, { transactionId, amount: "1", ...more }).then(({ status }) => status);
const nested = (depth: number) => JSON.parse(`${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`);

describe.concurrent("a server under a cap on memory", { timeout: 180_000 }, () => {
  test("takes what is at each limit, and refuses what is past it", async ({ expect }) => {
    await using server = await openCapped();
    const { url } = server;
    const padded = (id: string, bytes: number) =>
      JSON.stringify({ transactionId: id, amount: "1", currency: "KES", status: "success" }).padEnd(bytes);
    const raw = async (request: string) => (await (await dial(url)).ask(request))[0]?.status;
    let orders = 0;
    const order = async (terms: object) =>
      (await callApi(url, "POST /v1/orders", { reference: `R${++orders}`, amount: "1", currency: "KES", ...terms }))
        .status;

    expect((await sendSigned(url, padded("largest", MIB))).status).toBe(200);
    expect(await raw(head("POST /hooks/partner", { "content-length": MIB + 1 }))).toBe(413);
    const chunked = head("POST /hooks/partner", { "transfer-encoding": "chunked" });
    expect(await raw(`${chunked}${(MIB + 1).toString(16)}\r\n${" ".repeat(MIB + 1)}`)).toBe(413);
    expect(await raw(head("GET /healthz", { padding: "x".repeat(16_000) }))).toBe(200);
    expect(await raw(head("GET /healthz", { padding: "x".repeat(16_385) }))).toBe(431);
    expect(await raw(head(`POST /hooks/${"x".repeat(16_385)}`))).toBe(431);
    // With the host's, which is always sent.
    const headers = (count: number) => Object.fromEntries(times(count - 1, (n) => [`h${n}`, "x"]));
    expect(await raw(head("GET /healthz", headers(100)))).toBe(200);
    expect(await raw(head("GET /healthz", headers(101)))).toBe(431);
    expect(await raw(head("GET /healthz", headers(2000)))).toBe(431);

    const json = (bytes: number) => '{"reference":"J","amount":"1","currency":"KES"}'.padEnd(bytes);
    expect((await callApi(url, "POST /v1/orders", json(65_536))).status).toBe(201);
    expect((await callApi(url, "POST /v1/orders", json(65_537))).status).toBe(413);
    for (const [within, past] of [
      [{ reference: "界".repeat(255) }, { reference: "x".repeat(256) }],
      [{ amount: "9999999999999.99" }, { amount: "10000000000000.00" }],
      [{ metadata: nested(10) }, { metadata: nested(11) }],
      [{ metadata: { a: "x".repeat(8184) } }, { metadata: { a: "x".repeat(8185) } }],
    ]) {
      expect([await order(within), await order(past)]).toEqual([201, 400]);
    }
    const deep = `{"reference":"D","amount":"1","currency":"KES","metadata":{"a":${"[".repeat(30_000)}${"]".repeat(30_000)}}}`;
    expect((await callApi(url, "POST /v1/orders", deep)).status).toBe(400);

    // Authentic, so they are kept for a person even though they cannot be booked.
    expect(await real(url, "x".repeat(255))).toBe(200);
    expect(await real(url, "y".repeat(256))).toBe(200);
    expect((await sendSigned(url, "[".repeat(MIB / 2) + "]".repeat(MIB / 2))).status).toBe(200);
    const { body: payments } = await callApi(url, "GET /v1/payments");
    expect(payments.data.map(({ transactionId }) => transactionId)).toEqual(["x".repeat(255), "largest"]);
    const { body: cases } = await callApi(url, "GET /v1/cases");
    expect(cases.data.filter(({ kind }) => kind === "unreadable")).toHaveLength(2);
    expect(server.peakMib()).toBeLessThan(MOST_MIB);
  });

  test("cuts off senders that trickle or say nothing, and lets a steady upload outlast them", async ({ expect }) => {
    await using till = await simulate("mpesa", { seed: 1 });
    await using server = await openCapped({ accounts: { partner, till: till.account } });
    const [silent, inHeaders, inCallback, inSignIn, refused, upload] = await Promise.all(
      times(6, () => dial(server.url)),
    );
    const authorization = `Bearer ${ADMIN_KEY}`;
    // What it sends at first earns it two minutes more than the others have.
    const statement = Buffer.from(sample("mpesa-short").text + `${" ".repeat(1023)}\n`.repeat(1024));
    upload.socket.write(
      head("POST /v1/accounts/till/statements", { authorization, "content-length": statement.length }),
    );
    upload.socket.write(statement.subarray(0, -1));
    inHeaders.socket.write("POST /hooks/partner HTTP/1.1\r\nx: ");
    inCallback.socket.write(head("POST /hooks/partner", { "content-length": MIB }) + " ".repeat(MIB / 2));
    inSignIn.socket.write(head("POST /v1/session", { "content-length": 9000, "content-type": "application/json" }));
    refused.socket.write(head("POST /v1/orders", { "content-length": 100 * MIB }) + " ".repeat(MIB));
    const slow = [inHeaders, inCallback, inSignIn, refused];
    const trickle = setInterval(() => slow.forEach(({ socket }) => socket.write("x")), 200);

    await Promise.all([silent, ...slow].map(({ closed }) => closed)).finally(() => clearInterval(trickle));
    expect([...inCallback.answers, ...inSignIn.answers]).toMatchObject([{ status: 408 }, { status: 408 }]);
    expect(await upload.ask("\n")).toMatchObject([{ status: expect.toBeOneOf([200, 201]) }]);
  });

  test("does not blame a sender for the time in which it could not read", async ({ expect }) => {
    await using server = await openCapped();
    const sender = await dial(server.url);
    const [headers, body] = callback("T1").split("\r\n\r\n");
    expect(await sender.ask(`${headers}\r\nexpect: 100-continue\r\n\r\n`)).toMatchObject([{ status: 100 }]);

    server.child.kill("SIGSTOP");
    await sleep(11_000);
    server.child.kill("SIGCONT");
    await fetch(`${server.url}/healthz`);

    expect(await sender.ask(body)).toMatchObject([{ status: 200 }]);
  });

  test("drops the oldest of too many idle connections, and still takes a callback", async ({ expect }) => {
    await using server = await openCapped();
    const idle = [];
    for (let round = 0; round < 18; round++) {
      const connections = await Promise.all(times(250, () => dial(server.url)));
      // After an answer, a connection may otherwise stay for over a minute.
      await Promise.all(connections.map(({ ask }) => ask(head("POST /hooks/nobody"))));
      idle.push(...connections);
    }

    expect(await real(server.url, "T1")).toBe(200);
    expect(idle.slice(0, 250).filter(({ socket }) => !socket.destroyed)).toHaveLength(0);
    expect(await idle.at(-1).ask(callback("T2"))).toMatchObject([{ status: 200 }]);
    expect(server.peakMib()).toBeLessThan(MOST_MIB);
    for (const { socket } of idle) socket.destroy();
  });

  test("keeps neither bodies that come a byte to a chunk, nor large ones that never end", async ({ expect }) => {
    await using server = await openCapped();
    const chunked = (route: string) =>
      head(route, { "transfer-encoding": "chunked", "content-type": "application/json" }) + "1\r\nx\r\n".repeat(16_000);
    const unfinished = head("POST /hooks/partner", { "content-length": MIB }) + " ".repeat(MIB - 1);
    const senders = await Promise.all(
      [
        ...times(30, () => chunked("POST /hooks/partner")),
        ...times(30, () => chunked("POST /v1/session")),
        ...times(100, () => unfinished),
      ].map(async (request) => {
        const sender = await dial(server.url);
        return { ...sender, answered: sender.ask(request) };
      }),
    );
    await Promise.any(senders.map(({ answered }) => answered));
    expect(await real(server.url, "T1")).toBe(200);

    await Promise.all(senders.map(({ answered }) => answered));
    // Those that found room, or were not read in time, are cut off. bodies.test.ts has the exact count of the others.
    const outcomes = senders.map(({ answers: [answer] }) => `${answer?.status} ${answer?.retryAfter}`);
    expect(new Set(outcomes)).toEqual(new Set(["503 true", "408 false"]));
    expect(server.peakMib()).toBeLessThan(MOST_MIB);
  });

  test("a flood of forgeries fills neither disk nor log, and real callbacks get through", async ({ expect }) => {
    await using dunya = await simulate("paydunya", { seed: 1 });
    await using server = await openCapped({ accounts: { partner, dunya: dunya.account } });
    const stored = () => ["", "-wal"].reduce((sum, end) => sum + statSync(server.database + end).size, 0);
    const [storedBefore, started] = [stored(), Date.now()];
    // This provider's proof is in the body, so a forger can have a mebibyte parsed.
    const costly = `{"a":[${"{},".repeat(349_000)}{}]}`;
    const large = head("POST /hooks/dunya", { "content-length": costly.length }) + costly;

    const flood = Promise.all([
      Promise.all(times(20, async () => (await dial(server.url)).ask(large))),
      Promise.all(
        times(100, async () => {
          const forger = await dial(server.url);
          for (let round = 0; round < 100; round++) await forger.ask(callback(`F${round}`, "a guess"));
          return forger.answers;
        }),
      ),
    ]);
    for (let number = 0; number < 20; number++) expect(await real(server.url, `T${number}`)).toBe(200);
    const [ofLarge, ofSmall] = (await flood).map((answers) => answers.flat().map(({ status }) => status));

    expect(ofSmall).toEqual(Array(10_000).fill(401));
    expect(ofLarge.filter((status) => ![401, 408, 503].includes(status))).toEqual([]);
    expect((await callApi(server.url, "GET /v1/notices?limit=1000")).body.data).toHaveLength(20);
    // The real callbacks' own commits are most of this.
    expect(stored() - storedBefore).toBeLessThan(5 * MIB);
    const linesAllowed = 10 + 3 * Math.ceil((Date.now() - started) / 1000);
    expect(server.output.stderr.split("\n").length).toBeLessThan(linesAllowed);
    expect(server.peakMib()).toBeLessThan(MOST_MIB);
  });

  test("with its database stalled, ten times what may wait is answered 503, in flat memory", async ({ expect }) => {
    await using server = await openCapped({ workers: false });
    const staller = new Database(server.database).exec("begin immediate");
    // These fill the queue, and their connections then wait for the database.
    const waiting = [];
    for (let round = 0; round < 20; round++) {
      const senders = await Promise.all(times(260, () => dial(server.url)));
      waiting.push(...senders.map(({ ask }, sender) => ask(callback(`W${round}-${sender}`))));
      // Lets the server catch up. On a new connection, since an idle one would be dropped among so many.
      await (await dial(server.url)).ask(head("GET /healthz", { connection: "close" }));
    }
    // Every 20 s the server gives up on a batch of 128, so more senders than that follow.
    const stall = sleep(15_000).then(() => staller.close());

    const again = callback("again");
    const excess = Promise.all(
      times(300, async () => {
        const sender = await dial(server.url);
        for (let round = 0; round < 150 && staller.open; round++) await sender.ask(again);
        return sender.answers;
      }),
    );
    await Promise.race([excess, stall]);
    staller.close();

    const [first, rest] = [(await Promise.all(waiting)).flat(), (await excess).flat()];
    expect(first).toHaveLength(5200);
    expect(rest.filter(({ status }) => status === 503).length).toBeGreaterThan(0);
    expect(
      [...first, ...rest].filter(({ status, retryAfter }) => status !== 200 && !(status === 503 && retryAfter)),
    ).toEqual([]);
    const acknowledged =
      first.filter(({ status }) => status === 200).length + Number(rest.some(({ status }) => status === 200));
    const { body } = await callApi(server.url, "GET /v1/ledger/balances");
    expect(body.data).toContainEqual(expect.objectContaining({ balance: `${acknowledged}.00` }));
    expect(server.peakMib()).toBeLessThan(MOST_MIB);
  });

  test("closes hundreds of connections that pipeline at the same instant, in flat memory", async ({ expect }) => {
    await using server = await openCapped();
    await callApi(server.url, "POST /v1/orders", { reference: "A", amount: "1", currency: "KES" });
    const blocker = head("GET /v1/orders/A?wait=60s", { authorization: `Bearer ${ADMIN_KEY}` });
    // Node.js answers the last two by itself.
    const piles = [head("GET /hooks/x"), "GET / HTTP/1.1\r\n\r\n", head("GET /", { expect: "x" })].flatMap((request) =>
      ["", blocker].map((first) => first + request.repeat(1500)),
    );
    const senders = await Promise.all(times(600, () => dial(server.url)));
    await fetch(`${server.url}/healthz`);

    // So that it finds them all in one turn of its loop.
    server.child.kill("SIGSTOP");
    senders.forEach(({ socket }, index) => socket.write(piles[index % piles.length]));
    server.child.kill("SIGCONT");

    await Promise.all(senders.map(({ closed }) => closed));
    expect(await real(server.url, "T1")).toBe(200);
    expect(server.peakMib()).toBeLessThan(MOST_MIB);
  });
});
