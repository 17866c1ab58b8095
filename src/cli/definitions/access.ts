import type { Command } from "commander";
import { group, audited } from "../command.ts";

export function addAccess(root: Command): void {
  const add = group(root, "keys", "make, list and revoke named keys", () => import("../commands/keys.ts"));
  add("list", "list the named keys, without their secrets", "keys");
  audited(
    add(
      "create <name>",
      "make a key for a person or a program; it is shown once",
      "keys create front-desk --role operator",
      "keys create website --role shop --json",
    ),
  ).requiredOption("--role <role>", "viewer, shop, operator or admin");
  audited(add("revoke <name>", "end a key at once, on every node", 'keys revoke front-desk --note "Lost phone"'));
}
