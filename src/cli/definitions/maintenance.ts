import type { Command } from "commander";
import { command, group, audited } from "../command.ts";

export function addMaintenance(root: Command): void {
  command(root, "serve", "migrate the database, then take callbacks and serve the API", {
    examples: ["serve --config /etc/paidonce.yaml"],
    load: () => import("../commands/serve.ts"),
  }).option("--starter", "write a starter configuration if there is none");

  command(root, "migrate", "bring the database up to this version's format", {
    examples: ["migrate"],
    load: () => import("../commands/migrate.ts"),
  });

  command(root, "verify", "recompute every promise from the stored rows", {
    examples: ["verify --json"],
    load: () => import("../commands/verify.ts"),
  });

  command(root, "urls", "print the callback URLs to register with each provider", {
    examples: ["urls", "urls nairobi --register --phone 254700000001"],
    load: () => import("../commands/urls.ts"),
  })
    .argument("[account]")
    .option("--register", "register them through the provider's API, where it has one")
    .option("--phone <number>", "the number nominated for M-Pesa's Pull API");

  command(root, "recover", "look up and sweep for whatever was missed", {
    examples: ["recover --since 2027-03-01T06:00:00Z", "recover --since 2d --account nairobi"],
    load: () => import("../commands/recover.ts"),
  })
    .requiredOption("--since <time>", "a time with its zone, a date, or a span such as 6h")
    .option("--restored", "the database was restored in a way that leaves no trace, such as a disk snapshot")
    .option("--account <name>", "only this account");

  command(root, "doctor", "check the database, clock, credentials, public URL, proxy and rejected callbacks", {
    examples: ["doctor", "doctor --json"],
    load: () => import("../commands/doctor.ts"),
  });

  command(root, "backup <file>", "take a checked copy of a SQLite database, even while it is in use", {
    examples: ['backup "backups/paidonce-$(date +%F).db"'],
    load: () => import("../commands/backup.ts"),
  });

  const add = group(
    root,
    "accounts",
    "list, rename or retire stored accounts",
    () => import("../commands/accounts.ts"),
  );
  add("list", "list the stored accounts", "accounts");
  audited(
    add("rename <from> <to>", "give an account a new name, with every node stopped", "accounts rename lagos nigeria"),
  );
  audited(add("retire <name>", "let an account leave the configuration, keeping its books", "accounts retire lagos"));
}
