// `POST /v1/session` with `{ "key" }` signs in and sets the cookie, `GET` tells who is signed in (or answers 401),
// and `DELETE` signs out. The codes are `unauthorized`, `too_many_requests`, `forbidden` and `csrf_failed`.
import type { Mode } from "../../domain/report.ts";
import type { Role } from "../../domain/roles.ts";

export interface SessionView {
  name: string;
  role: Role;
  mode: Mode;
  /** Send it as `X-CSRF-Token` with every POST and DELETE. */
  csrfToken: string;
  expiresAt: string;
}
