// Whether callbacks can reach us, and what became of those that did.
import { operationsFor } from "../../operations/index.ts";
import type { App } from "../../app.ts";
import { messageOf } from "../../domain/errors.ts";
import { DAY, isoTime, SECOND } from "../../domain/time.ts";
import type { Account } from "../../providers/account.ts";
import { AddressList, LOOPBACK, senderAmong } from "../../runtime/addresses.ts";
import { listNotices } from "../../store/records/notices.ts";
import { when } from "../output.ts";
import type { Finding } from "./finding.ts";

const PRIVATE = new AddressList([
  ...LOOPBACK,
  "10.0.0.0/8",
  "172.16.0.0/12",
  "192.168.0.0/16",
  "100.64.0.0/10",
  "fc00::/7",
]);
const NOTICES_READ = 200;

export async function checkPublicUrl({ config, engine }: App): Promise<Finding> {
  const check = "public URL";
  const { publicUrl, accounts, mode } = config;
  const problem = (detail: string, remedy: string): Finding => ({ check, status: "problem", detail, remedy });
  if (publicUrl === null) {
    return mode === "live" || accounts.some(({ provider, baseUrl }) => provider.routes && baseUrl !== null)
      ? problem("publicUrl is not set.", "Set it to the address at which providers reach this server.")
      : { check, status: "unchecked", detail: "publicUrl is not set." };
  }
  if (!accounts[0]) return { check, status: "unchecked", detail: "No account is configured." };
  // Only a paidonce that knows the account refuses a GET in these words. It carries no secret, and stores nothing.
  const url = `${publicUrl}/hooks/${accounts[0].name}`;
  try {
    const { status, text } = await engine.transport.send({
      url,
      method: "GET",
      headers: {},
      timeoutMs: 10 * SECOND,
      maxBytes: 4096,
    });
    if (text.includes('"wrong_method"'))
      return { check, status: "ok", detail: `${publicUrl} leads to paidonce, from this machine.` };
    return status >= 300 && status < 400
      ? problem(`${url} redirects, and providers do not follow.`, "Set publicUrl to the final address.")
      : problem(
          `${url} answered ${status}, and not as paidonce does.`,
          "Have the proxy pass /hooks/ on to `paidonce serve`, with no sign-in before it.",
        );
  } catch (error) {
    return problem(
      `${url} did not answer: ${messageOf(error)}`,
      "Start `paidonce serve`. Then check the name's DNS, its certificate and the firewall.",
    );
  }
}

export async function checkProxy(app: App): Promise<Finding[]> {
  const check = "proxy";
  const { proxies } = app.config;
  if (proxies.entries.some((entry) => entry.endsWith("/0"))) {
    const detail = "trustProxy trusts every address, so any sender can claim to be a provider.";
    return [{ check, status: "problem", detail, remedy: "List only your own proxies." }];
  }
  const findings: Finding[] = [];
  for (const { account } of app.clients.values()) {
    if (account.allowIps) findings.push({ check, account: account.name, ...(await checkSenders(app, account)) });
  }
  return findings.length > 0
    ? findings
    : [{ check, status: "ok", detail: "No account depends on a sender's address." }];
}

async function checkSenders(
  { config: { proxies }, engine }: App,
  { name, allowIps, provider }: Account,
): Promise<Omit<Finding, "check">> {
  const slice = { limit: NOTICES_READ };
  const held = await listNotices(engine.store, { account: name, waiting: true }, slice);
  const latest = await listNotices(engine.store, { account: name }, slice);
  const senders = [...held, ...latest.filter(({ receivedAt }) => receivedAt > engine.clock.now() - DAY)].flatMap(
    ({ addresses }) => (addresses ? [senderAmong(addresses.split(","), proxies)] : []),
  );
  if (senders.length === 0) return { status: "unchecked", detail: "No callback has come in the last day." };
  const unlisted = senders.find((sender) => !allowIps?.has(sender));
  if (unlisted === undefined) return { status: "ok", detail: "Its latest callbacks came from listed addresses." };

  const detail = `Callbacks from ${unlisted} are not believed, since it is not on the address list.`;
  const problem = (remedy: string): Omit<Finding, "check"> => ({ status: "problem", detail, remedy });
  if (proxies.has(unlisted)) return problem("That is your proxy, and it names no sender: have it set X-Forwarded-For.");
  if (PRIVATE.has(unlisted))
    return problem("That is a private address, so probably your proxy: add it to trustProxy, and restart.");
  return problem(
    `If it is your CDN's, add it to trustProxy. If ${provider.name} confirms it as theirs, list it with their others in accounts.${name}.allowIps. Otherwise someone has this account's secret: change it.`,
  );
}

export async function checkRejections(app: App): Promise<Finding[]> {
  const check = "callbacks";
  const since = isoTime(app.engine.clock.now() - DAY);
  const { data } = await operationsFor({ app, name: "doctor" }).notices.rejections();
  const findings = [...app.clients.values()].flatMap(({ account: { name, provider, urlSecrets } }): Finding[] => {
    const last = data.find(({ account, rejectedAt }) => account === name && rejectedAt > since);
    if (!last) return [];
    const fix = urlSecrets
      ? `register the URLs that \`paidonce urls ${name}\` prints, and check the account's secrets`
      : `copy the signing secret again from its portal into accounts.${name}`;
    const detail = `One from ${last.address} was rejected at ${when(last.rejectedAt)}. ${last.reason}`;
    const remedy = `If ${provider.name} sent it, ${fix}; then run \`paidonce recover --since 1d\`. A stranger's needs nothing.`;
    return [{ check, account: name, status: "problem", detail, remedy }];
  });
  return findings.length > 0 ? findings : [{ check, status: "ok", detail: "None was rejected in the last day." }];
}
