import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Agent, request } from "undici";
import { expect, test } from "vitest";
import { freePort, startDaemon } from "../../scripts/services/daemon.ts";
import { caddyProgram } from "../../scripts/services/programs.ts";
import { simulate } from "../../src/testing/index.ts";
import { ROOT, scratch } from "../package/install.ts";
import { sqlite } from "../support/databases.ts";
import { openSite } from "../support/processes.ts";
import { ADMIN_KEY } from "../support/shop.ts";

const [PROVIDER, STRANGER] = ["127.0.0.5", "127.0.0.6"];

/** deploy/Caddyfile on loopback, with a certificate from an authority of its own that nothing else trusts. */
async function startCaddy(upstream: string) {
  const folder = scratch("caddy");
  const url = `https://127.0.0.1:${await freePort()}`;
  const local = [
    "admin off",
    "default_bind 127.0.0.1",
    "auto_https disable_redirects",
    "local_certs",
    "skip_install_trust",
  ];
  const shipped = readFileSync(join(ROOT, "deploy/Caddyfile"), "utf8");
  writeFileSync(join(folder.path, "Caddyfile"), shipped.replace("{\n", `{\n${local.join("\n")}\n`));

  async function send(localAddress: string, target: string, options = {}) {
    const ca = readFileSync(join(folder.path, ".local/share/caddy/pki/authorities/local/root.crt"));
    const dispatcher = new Agent({ localAddress, connect: { ca } });
    const { statusCode, body } = await request(target, { ...options, dispatcher });
    await body.dump();
    await dispatcher.close();
    return statusCode;
  }
  const daemon = await startDaemon({
    program: caddyProgram(),
    args: ["run"],
    folder: folder.path,
    env: { HOME: folder.path, PAIDONCE_DOMAIN: url, PAIDONCE_UPSTREAM: new URL(upstream).host },
    probe: () => send(STRANGER, `${url}/readyz`),
  });
  return {
    url,
    send,
    log: () => readFileSync(join(folder.path, "output.log"), "utf8"),
    [Symbol.asyncDispose]: () => daemon.end().then(folder[Symbol.dispose]),
  };
}

// Other systems route only 127.0.0.1.
test.runIf(process.platform === "linux")(
  "behind Caddy, only the provider's own address is believed, and no URL secret is logged",
  { timeout: 120_000 },
  async () => {
    await using mpesa = await simulate("mpesa", { callbacks: "held" });
    // With no keys there is no lookup or sweep, so only a callback can book money.
    const { provider, baseUrl, shortCode, urlSecret } = mpesa.account;
    await using site = await openSite(sqlite, {
      trustProxy: ["127.0.0.1"],
      accounts: { nairobi: { provider, baseUrl, shortCode, urlSecret, allowIps: [PROVIDER] } },
    });
    const server = await site.serve();
    await using caddy = await startCaddy(server.url);

    async function announce(transactionId: string, from: string, to: string, forged = {}) {
      mpesa.connect({ url: to, account: "nairobi" });
      const payment = await mpesa.receive({ transactionId });
      const { url, method, headers, body } = payment.callback("c2b-confirmation").raw();
      return await caddy.send(from, url, { method, headers: { ...headers, ...forged }, body });
    }
    const claim = (address: string) => ({ "x-forwarded-for": address });
    const answers = [
      await announce("TRUE000001", PROVIDER, caddy.url),
      await announce("TRUE000002", PROVIDER, caddy.url, claim(STRANGER)),
      await announce("FAKE000001", STRANGER, caddy.url),
      await announce("FAKE000002", STRANGER, caddy.url, claim(PROVIDER)),
      await announce("FAKE000003", STRANGER, caddy.url, claim(`${PROVIDER}, 127.0.0.1`)),
      await announce("FAKE000004", STRANGER, server.url, claim(PROVIDER)),
    ];
    expect(new Set(answers)).toEqual(new Set([200]));
    const listed = await fetch(`${server.url}/v1/payments`, { headers: { authorization: `Bearer ${ADMIN_KEY}` } });
    const booked = (await listed.json()).data.map(({ transactionId }) => transactionId);
    expect(booked.sort()).toEqual(["TRUE000001", "TRUE000002"]);

    await server.kill();
    expect(await announce("LOST000001", PROVIDER, caddy.url)).toBe(502);
    await expect.poll(caddy.log, { timeout: 10_000 }).toContain("/hooks/REDACTED");
    expect(caddy.log() + server.output.stderr).not.toContain(urlSecret);
  },
);
