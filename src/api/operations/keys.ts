import { z } from "zod";
import { ROLE_NAMES, type Role } from "../../domain/roles.ts";
import { note, text, type Noted, type Page } from "./input.ts";

export const keyInput = z.strictObject({ name: text(64), role: z.enum(ROLE_NAMES), note });

export interface KeyView {
  /** Its holder's acts are recorded under this. */
  name: string;
  role: Role;
  createdAt: string;
  createdBy: string;
  revokedAt: string | null;
}

export interface Keys {
  /** `POST /v1/keys`. This is the only time that `key` is shown. */
  create(key: z.input<typeof keyInput>): Promise<KeyView & { key: string }>;
  /** `GET /v1/keys` */
  list(): Promise<Page<KeyView>>;
  /** `POST /v1/keys/{name}/revoke` */
  revoke(name: string, why?: Noted): Promise<KeyView>;
}
