import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import { getCookie } from "hono/cookie";
import type { App } from "../app.ts";
import { PaidOnceError } from "../domain/errors.ts";
import type { Role } from "../domain/roles.ts";
import { isOneOf } from "../providers/shared/secrets.ts";
import { hopsOf, senderAmong } from "../runtime/addresses.ts";
import type { Principal } from "../access/credentials.ts";
import { Keyring, unauthorized } from "../access/keyring.ts";
import { findSession, type Session } from "../access/sessions.ts";

export const SESSION_COOKIE = "paidonce_session";

/** Identifies a caller by its bearer key, or else by its session cookie. */
export class Access {
  private readonly app: App;
  private readonly keyring: Keyring;

  constructor(app: App) {
    this.app = app;
    this.keyring = new Keyring(app);
  }

  async authorize(context: Context, roles: readonly Role[]): Promise<Principal> {
    // Other schemes are ignored: behind a proxy with Basic authentication, a browser sends those with every request.
    const [, key] = /^Bearer +(.+)$/i.exec(context.req.header("authorization") ?? "") ?? [];
    const principal = await (key === undefined ? this.sessionOf(context) : this.authenticate(context, key));
    if (roles.includes(principal.role)) return principal;
    throw new PaidOnceError("forbidden", { detail: `This needs one of the roles ${roles.join(", ")}.` });
  }

  authenticate({ env, req }: Context, key: string): Promise<Principal> {
    const { incoming, ip } = (env ?? {}) as Partial<HttpBindings> & { ip?: string };
    const hops = hopsOf(ip ?? incoming?.socket.remoteAddress ?? "unknown", req.header("x-forwarded-for"));
    return this.keyring.authenticate(key, senderAmong(hops, this.app.config.proxies));
  }

  /** SameSite lets a sibling subdomain's requests through, so a write must also carry the session's CSRF token. */
  async sessionOf(context: Context): Promise<Session> {
    const { req } = context;
    const token = getCookie(context, SESSION_COOKIE);
    const session = token && (await findSession(this.app, token));
    if (!session) throw unauthorized();
    if (req.method === "GET" || req.method === "HEAD" || isOneOf(req.header("x-csrf-token"), [session.csrfToken]))
      return session;
    throw new PaidOnceError("csrf_failed", {
      detail: "X-CSRF-Token: this header is missing, or belongs to another session.",
      remedy: "Send the `csrfToken` that GET /v1/session gives.",
    });
  }
}
