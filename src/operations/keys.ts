import { z } from "zod";
import { digestOf, newKey } from "../access/credentials.ts";
import { PaidOnceError } from "../domain/errors.ts";
import { ROLE_NAMES } from "../domain/roles.ts";
import { isoTime, optionalIsoTime } from "../domain/time.ts";
import type { KeyView } from "../reports/views.ts";
import { insertKey, revokeKey, storedKeys, type AccessKeyRow } from "../store/records/access.ts";
import { recordAct } from "./acts.ts";
import { note, noteOnly, onePage, text } from "./input.ts";
import { operation, ROLES } from "./operation.ts";

const keyName = text(64)
  .trim()
  .regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N} .'@_-]*$/u, "must begin with a letter or digit, and hold no sign but . ' @ _ -")
  .refine((name) => !/^(admin|library)$/i.test(name), "is kept for acts that are made without a named key");

export const keys = {
  list: operation({
    route: "GET /v1/keys",
    summary: "List named keys",
    roles: ROLES.admins,
    output: "KeyPage",
    run: async ({ store }) => onePage((await storedKeys(store)).map(keyView)),
  }),

  /** This is the only time that `key` is shown. A name is used once, so that every act leads back to one key. */
  create: operation({
    route: "POST /v1/keys",
    summary: "Make a named key, which is shown only this once",
    roles: ROLES.admins,
    input: z.strictObject({
      name: keyName,
      role: z.enum(ROLE_NAMES, { error: `must be one of: ${ROLE_NAMES.join(", ")}` }),
      note,
    }),
    output: "NewKey",
    creates: true,
    async run(call) {
      const { store, clock, actor } = call;
      const { name, role } = call.input;
      const key = newKey();
      const row = { name, role, digest: digestOf(key), createdAt: clock.now(), createdBy: actor.name, revokedAt: null };
      if (!(await insertKey(store, row))) {
        throw new PaidOnceError("key_exists", {
          detail: `A key is, or was, named ${JSON.stringify(name)}. It cannot be shown again.`,
          remedy: "Choose another name, and revoke that key if it is lost.",
          field: "name",
        });
      }
      await recordAct(call, "key.create", name);
      return { result: { ...keyView(row), key }, created: true };
    },
  }),

  /** Ends the key and its sessions, at once and on every node. */
  revoke: operation({
    route: "POST /v1/keys/{name}/revoke",
    summary: "End a key and its sessions",
    roles: ROLES.admins,
    input: noteOnly,
    output: "Key",
    async run(call, name: string) {
      if (await revokeKey(call.store, name, call.clock.now())) await recordAct(call, "key.revoke", name);
      const key = (await storedKeys(call.store)).find((stored) => stored.name === name);
      if (key) return keyView(key);
      throw new PaidOnceError("key_not_found", { detail: "No key has this name." });
    },
  }),
};

function keyView({ name, role, createdAt, createdBy, revokedAt }: AccessKeyRow): KeyView {
  return { name, role, createdAt: isoTime(createdAt), createdBy, revokedAt: optionalIsoTime(revokedAt) };
}
