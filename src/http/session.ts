// The console's sign-in: a key is exchanged for a cookie that its scripts cannot read.
import type { Context, Hono } from "hono";
import { generateCookie } from "hono/cookie";
import { z } from "zod";
import type { App } from "../app.ts";
import { PaidOnceError } from "../domain/errors.ts";
import type { Mode } from "../domain/report.ts";
import type { Role } from "../domain/roles.ts";
import { isoTime, SECOND } from "../domain/time.ts";
import { beginSession, endSession, SESSION_LIFE_MS, type Session } from "../access/sessions.ts";
import { parse, text } from "../operations/input.ts";
import { SESSION_COOKIE, type Access } from "./access.ts";
import { json, jsonBodyOf } from "./json.ts";

const signIn = z.strictObject({ key: text(1000).trim().min(1, "is empty") });

export interface SessionView {
  name: string;
  role: Role;
  mode: Mode;
  /** Send it as `X-CSRF-Token` with every POST and DELETE. */
  csrfToken: string;
  expiresAt: string;
}

export function serveSessions(router: Hono, app: App, access: Access): void {
  const viewOf = ({ name, role, csrfToken, expiresAt }: Session): SessionView => ({
    name,
    role,
    mode: app.config.mode,
    csrfToken,
    expiresAt: isoTime(expiresAt),
  });

  router.post("/v1/session", async (context) => {
    // Another site's form cannot send this type, and so cannot sign a visitor in under a key of its own.
    if (!/^application\/json\s*(;|$)/i.test(context.req.header("content-type") ?? ""))
      throw new PaidOnceError("csrf_failed", { detail: "Content-Type: a sign-in must be application/json." });
    const { key } = parse(signIn, await jsonBodyOf(context.req.raw));
    const session = await beginSession(app, await access.authenticate(context, key), key);
    app.engine.logger.info({ actor: session.name }, "signed in");
    return withCookie(json(viewOf(session)), isHttps(context, app), session.token, SESSION_LIFE_MS);
  });
  router.get("/v1/session", async (context) => json(viewOf(await access.sessionOf(context))));
  router.delete("/v1/session", async (context) => {
    await endSession(app, await access.sessionOf(context));
    return withCookie(json({}), isHttps(context, app), "", 0);
  });
}

/** With no Path, the browser scopes the cookie to the request's folder: `/v1`, under whatever prefix we are mounted. */
function withCookie(response: Response, secure: boolean, token: string, lifeMs: number): Response {
  const attributes = { path: "", httpOnly: true, sameSite: "Strict", secure, maxAge: lifeMs / SECOND } as const;
  response.headers.set("set-cookie", generateCookie(SESSION_COOKIE, token, attributes));
  return response;
}

/** It is safe to believe these headers: a sender that forges them only makes its own cookie `Secure`. */
function isHttps({ req }: Context, { config }: App): boolean {
  const atPublicUrl = config.publicUrl !== null && new URL(config.publicUrl).host === new URL(req.url).host;
  const signs = [req.url, req.header("origin"), req.header("x-forwarded-proto"), atPublicUrl ? config.publicUrl : ""];
  return signs.some((sign) => sign?.startsWith("https"));
}
