import type { App } from "../../app.ts";
import { PaidOnceError } from "../../domain/errors.ts";
import { isOneOf } from "../../providers/shared/secrets.ts";
import type { Role } from "./endpoint.ts";

export interface Principal {
  name: string;
  role: Role;
}

export function authorize({ config }: App, request: Request, roles: readonly Role[]): Principal {
  const [, key] = /^Bearer +(.+)$/i.exec(request.headers.get("authorization") ?? "") ?? [];
  if (!isOneOf(key, config.adminKeys)) {
    throw new PaidOnceError("unauthorized", {
      detail: "The key is missing or wrong.",
      remedy: "Send `Authorization: Bearer KEY`.",
    });
  }
  const principal: Principal = { name: "admin", role: "admin" };
  if (roles.includes(principal.role)) return principal;
  throw new PaidOnceError("forbidden", { detail: `This needs one of the roles ${roles.join(", ")}.` });
}
