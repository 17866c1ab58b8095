import type { KeyView } from "../../reports/views.ts";
import type { Role } from "../../domain/roles.ts";
import type { Action, ActOptions } from "../command.ts";
import { operate, printedPage } from "../operate.ts";
import { when } from "../output.ts";

export const list: Action = async (options) =>
  printedPage(await operate(options, (pay) => pay.keys.list()), keyRow, "There are no named keys.");

export const create: Action<ActOptions & { role: Role }> = async (options, name) => {
  const made = await operate(options, (pay) => pay.keys.create({ name, role: options.role, note: options.note }));
  return {
    json: made,
    lines: [`Made the ${made.role} key "${made.name}". Copy it now, since it cannot be shown again:`, "", made.key],
  };
};

export const revoke: Action<ActOptions> = async (options, name) => ({
  json: await operate(options, (pay) => pay.keys.revoke(name, { note: options.note })),
  lines: [`Revoked "${name}", and ended its sessions.`],
});

function keyRow({ name, role, createdAt, createdBy, revokedAt }: KeyView): Record<string, string | null> {
  return { name, role, created: when(createdAt), by: createdBy, revoked: when(revokedAt) };
}
