// A session is a row, so that it works on every node and can be ended on all of them.
import { createHmac } from "node:crypto";
import type { App } from "../app.ts";
import { HOUR } from "../domain/time.ts";
import { newSecret } from "../runtime/secrets.ts";
import { deleteSession, insertSession, unexpiredSession } from "../store/records/access.ts";
import { ADMIN, digestOf, type Principal } from "./credentials.ts";

export const SESSION_LIFE_MS = 12 * HOUR;
const MAX_SESSIONS_PER_KEY = 100;

export interface Session extends Principal {
  /** What the cookie holds. */
  token: string;
  csrfToken: string;
  expiresAt: number;
}

export async function beginSession({ engine }: App, principal: Principal, key: string): Promise<Session> {
  const token = newSecret();
  const now = engine.clock.now();
  const expiresAt = now + SESSION_LIFE_MS;
  const owner =
    principal === ADMIN ? { keyName: null, seal: sealOf(token, key) } : { keyName: principal.name, seal: null };
  await insertSession(engine.store, { digest: digestOf(token), ...owner, expiresAt }, now, MAX_SESSIONS_PER_KEY);
  return sessionOf(principal, token, expiresAt);
}

export async function findSession({ engine, config }: App, token: string): Promise<Session | undefined> {
  const stored = await unexpiredSession(engine.store, digestOf(token), engine.clock.now());
  if (!stored) return undefined;
  const { keyName: name, role, seal, expiresAt } = stored;
  if (name !== null) return role ? sessionOf({ name, role }, token, expiresAt) : undefined;
  return config.adminKeys.some((key) => sealOf(token, key) === seal) ? sessionOf(ADMIN, token, expiresAt) : undefined;
}

export function endSession({ engine }: App, { token }: Session): Promise<void> {
  return deleteSession(engine.store, digestOf(token));
}

function sessionOf(principal: Principal, token: string, expiresAt: number): Session {
  return { ...principal, token, csrfToken: digestOf(`csrf/${token}`), expiresAt };
}

/** Binds a session to one `adminKey`, which is not stored, so that the session ends when that key is rotated out. */
function sealOf(token: string, adminKey: string): string {
  return createHmac("sha256", token).update(adminKey).digest("hex");
}
