// Authenticates a callback, stores it with whatever it proves, and only then answers.
import { attemptCodeIn } from "../domain/attempt-code.ts";
import { messageOf, PaidOnceError } from "../domain/errors.ts";
import type { Arrival, Contents } from "../domain/rules/notices.ts";
import { clip, storable } from "../domain/text.ts";
import { routesOf, type Account } from "../providers/account.ts";
import type { Callback, Verdict } from "../providers/provider.ts";
import { Body } from "../providers/shared/body.ts";
import { isOneOf } from "../providers/shared/secrets.ts";
import { hopsOf, senderAmong, type AddressList } from "../runtime/addresses.ts";
import type { Engine } from "../booking/engine.ts";
import { contentsOf, doubtSender } from "./contents.ts";
import { LargeBodyThrottle, LARGE_BODY_BYTES } from "./large-body-throttle.ts";
import { Rejections } from "./rejections.ts";

export const MAX_CALLBACK_BYTES = 1024 * 1024;

export interface Hook {
  account: Account;
  /** The URL's parts after the account's name. */
  rest: string[];
}

export interface IncomingCallback {
  method: string;
  header: (name: string) => string | undefined;
  bytes: Buffer;
  /** The connection's address, if the host tells. */
  peer: string | undefined;
}

export interface Acknowledgement {
  contentType: string;
  body: string;
}

const RECEIVED = { contentType: "application/json", body: '{"received":true}' };

export interface IntakeSettings {
  accounts: ReadonlyMap<string, Account>;
  proxies: AddressList;
  publicUrl: string | null;
}

export class Intake {
  readonly rejections: Rejections;
  private readonly throttle = new LargeBodyThrottle();
  private readonly engine: Engine;
  private readonly settings: IntakeSettings;

  constructor(engine: Engine, settings: IntakeSettings) {
    this.engine = engine;
    this.settings = settings;
    this.rejections = new Rejections(engine);
  }

  /** Finds the account in a path, whether or not the host has cut off the prefix that we are mounted on. */
  findHook(path: string): Hook {
    const { accounts } = this.settings;
    const parts = (path.split("?", 1)[0] ?? "").split("/").filter(Boolean);
    let position = parts.findIndex((part, index) => parts[index - 1] === "hooks" && accounts.has(part));
    if (position < 0) position = parts.findIndex((part) => accounts.has(part));
    const account = accounts.get(parts[position] ?? "");
    if (account) return { account, rest: parts.slice(position + 1) };
    throw new PaidOnceError("account_not_found", { detail: "No account takes callbacks at this URL." });
  }

  /** Resolves only once the callback is durably stored. */
  async receive({ account, rest }: Hook, { method, header, bytes, peer }: IncomingCallback): Promise<Acknowledgement> {
    const { provider, urlSecrets } = account;
    const { proxies, publicUrl } = this.settings;
    const hops = hopsOf(peer ?? (this.engine.mode === "test" ? "127.0.0.1" : "unknown"), header("x-forwarded-for"));
    const sender = senderAmong(hops, proxies);
    const [secret, route = routesOf(provider)[0] ?? null, attempt] = urlSecrets ? rest : [undefined, null];
    const body = new Body(bytes, header("content-type"), route);

    let verdict: Verdict = { trust: "rejected", reason: "The secret in the URL is wrong or missing." };
    if (!urlSecrets || isOneOf(secret, urlSecrets)) {
      if (bytes.length > LARGE_BODY_BYTES) await this.throttle.wait(bytes.length);
      const url = publicUrl && `${publicUrl}/hooks/${[account.name, ...rest].join("/")}`;
      verdict = await verdictOn({ method, publicUrl: url, header, body }, account);
    }
    if (verdict.trust === "rejected") {
      const reason = account.redact(verdict.reason);
      this.rejections.add({ account: account.name, reason, address: sender, bytes: bytes.length });
      throw new PaidOnceError("unauthorized", { detail: "The callback could not be authenticated." });
    }

    const senderDoubt = doubtSender(account, sender);
    const arrival: Arrival = {
      account: account.name,
      source: "callback",
      route: route && clip(account.redact(route), 100),
      attemptId: attemptCodeIn(attempt),
      contentType: clip(body.contentType, 100) || null,
      body: storable(account.redact(body.text)),
      addresses: hops.join(","),
      doubt: verdict.trust === "hint" ? "credentials" : senderDoubt === null ? null : "sender",
      detail: verdict.trust === "hint" ? verdict.reason : senderDoubt,
      receivedAt: this.engine.clock.now(),
    };
    // Not awaited here, so that the parsed body, often many times its size in bytes, is freed before the commit.
    return this.store(arrival, account, contentsOf(account, body, arrival.attemptId), bytes.length);
  }

  private async store(arrival: Arrival, account: Account, contents: Contents, bytes: number): Promise<Acknowledgement> {
    const { booker, logger } = this.engine;
    const outcome = await booker.book({ type: "notice", arrival, contents }, bytes).catch((error: unknown) => {
      if (error instanceof PaidOnceError && error.kind === "unavailable") throw error;
      // A resend would fail the same way, so store the callback as unreadable for a person.
      logger.error({ account: account.name, error: messageOf(error) }, "callback could not be booked");
      const unreadable = `It could not be booked: ${account.redact(messageOf(error))}`;
      return booker.book({ type: "notice", arrival, contents: { unreadable } }, bytes);
    });
    logger.debug({ account: account.name, outcome }, "callback stored");
    return account.provider.acknowledge?.(arrival.route) ?? RECEIVED;
  }
}

/** A provider may be third-party code, so anything but the three verdicts is a rejection. */
async function verdictOn(callback: Callback, account: Account): Promise<Verdict> {
  try {
    const verdict = await account.provider.authenticate(callback, account);
    if (["proven", "hint", "rejected"].includes(verdict.trust)) return verdict;
    return { trust: "rejected", reason: "The provider's authenticate gave no verdict." };
  } catch (cause) {
    const detail = "The callback cannot be authenticated just now.";
    throw new PaidOnceError("provider_unavailable", { detail, cause });
  }
}
