import { z } from "zod";
import { PaidOnceError } from "../domain/errors.ts";
import { ROLE_NAMES, type Role } from "../domain/roles.ts";
import { isoTime, optionalIsoTime } from "../domain/time.ts";
import { insertKey, revokeKey, storedKeys, type AccessKeyRow } from "../store/records/access.ts";
import { digestOf, newKey } from "../access/credentials.ts";
import { recordAct } from "./acts.ts";
import {
  identifier,
  markCreated,
  note,
  noteOnly,
  onePage,
  parse,
  text,
  type Caller,
  type Noted,
  type Page,
} from "./input.ts";

export const keyInput = z.strictObject({
  name: text(64)
    .trim()
    .regex(
      /^[\p{L}\p{N}][\p{L}\p{M}\p{N} .'@_-]*$/u,
      "must begin with a letter or digit, and hold no sign but . ' @ _ -",
    )
    .refine((name) => !/^(admin|library)$/i.test(name), "is kept for acts that are made without a named key"),
  role: z.enum(ROLE_NAMES, { error: `must be one of: ${ROLE_NAMES.join(", ")}` }),
  note,
});

export interface KeyView {
  /** Its holder's acts are recorded under this. */
  name: string;
  role: Role;
  createdAt: string;
  createdBy: string;
  revokedAt: string | null;
}

export interface Keys {
  /** This is the only time that `key` is shown. A name is used once, so that every act leads back to one key. */
  create(key: z.input<typeof keyInput>): Promise<KeyView & { key: string }>;
  list(): Promise<Page<KeyView>>;
  /** Ends the key and its sessions, at once and on every node. */
  revoke(name: string, why?: Noted): Promise<KeyView>;
}

export function keys(caller: Caller): Keys {
  const { store, clock } = caller.app.engine;
  return {
    async create(given) {
      const { name, role, note: why } = parse(keyInput, given);
      const key = newKey();
      const row = {
        name,
        role,
        digest: digestOf(key),
        createdAt: clock.now(),
        createdBy: caller.name,
        revokedAt: null,
      };
      if (!(await insertKey(store, row))) {
        throw new PaidOnceError("key_exists", {
          detail: `A key is, or was, named ${JSON.stringify(name)}. It cannot be shown again.`,
          remedy: "Choose another name, and revoke that key if it is lost.",
          field: "name",
        });
      }
      await recordAct(caller, "key.create", name, why);
      return markCreated({ ...keyView(row), key }, true);
    },
    list: async () => onePage((await storedKeys(store)).map(keyView)),
    async revoke(name, given = {}) {
      const why = parse(noteOnly, given).note;
      if (await revokeKey(store, parse(identifier, name, "name"), clock.now()))
        await recordAct(caller, "key.revoke", name, why);
      const key = (await storedKeys(store)).find((stored) => stored.name === name);
      if (key) return keyView(key);
      throw new PaidOnceError("key_not_found", { detail: "No key has this name." });
    },
  };
}

function keyView({ name, role, createdAt, createdBy, revokedAt }: AccessKeyRow): KeyView {
  return { name, role, createdAt: isoTime(createdAt), createdBy, revokedAt: optionalIsoTime(revokedAt) };
}
