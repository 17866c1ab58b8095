// A session is a row, so that it works on every node and can be ended on all of them.
import { createHmac } from "node:crypto";
import type { App } from "../app.ts";
import { HOUR } from "../domain/time.ts";
import { deleteSession, insertSession, unexpiredSession } from "../store/records/access.ts";
import { ADMIN, digestOf, newSecret, type Principal } from "./credentials.ts";

export const SESSION_LIFE_MS = 12 * HOUR;
const MAX_FOR_A_KEY = 100;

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
  const tie =
    principal === ADMIN ? { keyName: null, seal: sealOf(token, key) } : { keyName: principal.name, seal: null };
  await insertSession(engine.store, { digest: digestOf(token), ...tie, expiresAt }, now, MAX_FOR_A_KEY);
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

function sealOf(token: string, adminKey: string): string {
  return createHmac("sha256", token).update(adminKey).digest("hex");
}
