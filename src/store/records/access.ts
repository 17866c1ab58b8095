// Named keys and the sessions begun with them. Only digests are stored, so a copy of the database lets nobody in.
import type { Role } from "../../domain/roles.ts";
import type { Store } from "../store.ts";
import type { AccessKeyRow, SessionRow } from "../tables.ts";

export type { AccessKeyRow };

/** False if the name is taken. */
export async function insertKey(store: Store, key: AccessKeyRow): Promise<boolean> {
  const inserted = await store.write((transaction) =>
    transaction
      .insertInto("accessKeys")
      .values(key)
      .onConflict((conflict) => conflict.column("name").doNothing())
      .returning("name")
      .execute(),
  );
  return inserted.length > 0;
}

/** False if there is no such key, or it was revoked before. */
export async function revokeKey(store: Store, name: string, now: number): Promise<boolean> {
  const revoked = await store.write((transaction) =>
    transaction
      .updateTable("accessKeys")
      .set({ revokedAt: now })
      .where("name", "=", name)
      .where("revokedAt", "is", null)
      .returning("name")
      .execute(),
  );
  return revoked.length > 0;
}

export function storedKeys(store: Store): Promise<AccessKeyRow[]> {
  return store.read.selectFrom("accessKeys").selectAll().orderBy("name").execute();
}

export function validKeys(store: Store, digests: string[]): Promise<Pick<AccessKeyRow, "digest" | "name" | "role">[]> {
  const valid = store.read.selectFrom("accessKeys").select(["digest", "name", "role"]).where("revokedAt", "is", null);
  return valid.where(store.among("digest", digests)).execute();
}

/** Also deletes expired sessions, and all but this key's latest `most`. */
export async function insertSession(store: Store, session: SessionRow, now: number, most: number): Promise<void> {
  await store.write(async (transaction) => {
    const others = transaction
      .selectFrom("sessions")
      .select("digest")
      .where("keyName", session.keyName === null ? "is" : "=", session.keyName);
    const kept = others.orderBy("expiresAt", "desc").limit(most - 1);
    await transaction
      .deleteFrom("sessions")
      .where((row) =>
        row.or([row("expiresAt", "<=", now), row.and([row("digest", "in", others), row("digest", "not in", kept)])]),
      )
      .execute();
    await transaction.insertInto("sessions").values(session).execute();
  });
}

/** `role` is null unless it has a named key that is still valid. */
export function unexpiredSession(
  store: Store,
  digest: string,
  now: number,
): Promise<(SessionRow & { role: Role | null }) | undefined> {
  return store.read
    .selectFrom("sessions")
    .leftJoin("accessKeys", (join) => join.onRef("name", "=", "keyName").on("revokedAt", "is", null))
    .selectAll("sessions")
    .select("role")
    .where("sessions.digest", "=", digest)
    .where("expiresAt", ">", now)
    .executeTakeFirst();
}

export async function deleteSession(store: Store, digest: string): Promise<void> {
  await store.write((transaction) => transaction.deleteFrom("sessions").where("digest", "=", digest).execute());
}
