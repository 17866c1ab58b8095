// Only the commands' names and options load here. Each loads its work when it runs, so that help is quick.
import { Command } from "commander";
import { VERSION } from "../runtime/version.ts";
import { addAccess } from "./areas/access.ts";
import { addBooks } from "./areas/books.ts";
import { addGettingStarted, addUpkeep } from "./areas/setup.ts";
import { addInspectStatement, addStatements } from "./areas/statements.ts";
import { command, examplesHelp } from "./command.ts";

export function program(): Command {
  const root = new Command("paidonce")
    .description("Counts each mobile-money payment exactly once. Exits 0 when clean, 1 on findings, 2 on an error.")
    .version(VERSION)
    .option("-c, --config <file>", "the configuration", process.env.PAIDONCE_CONFIG ?? "paidonce.yaml")
    .option("--json", "print JSON")
    .configureHelp({ showGlobalOptions: true })
    .addHelpText("after", examplesHelp(["demo", "init", "payments search TAB1CD2EF3", "orders --help"]))
    .exitOverride();

  addGettingStarted(root);
  addBooks(root);
  addStatements(root);
  addAccess(root);
  addUpkeep(root);

  command(root, "serve", "migrate the database, then take callbacks and serve the API", {
    examples: ["serve --config /etc/paidonce.yaml"],
    load: async () => (await import("./commands/serve.ts")).serve,
  }).option("--starter", "write a starter configuration if there is none");

  command(root, "migrate", "bring the database up to this version's format", {
    examples: ["migrate"],
    load: async () => (await import("./commands/migrate.ts")).migrateDatabase,
  });

  command(root, "verify", "recompute every promise from the stored rows", {
    examples: ["verify --json"],
    load: async () => (await import("./commands/verify.ts")).verify,
  });

  command(root, "urls", "print the callback URLs to register with each provider", {
    examples: ["urls", "urls nairobi --register --phone 254700000001"],
    load: async () => (await import("./commands/urls.ts")).urls,
  })
    .argument("[account]")
    .option("--register", "register them through the provider's API, where it has one")
    .option("--phone <number>", "the number nominated for M-Pesa's Pull API");

  command(root, "recover", "look up and sweep for whatever was missed", {
    examples: ["recover --since 2027-03-01T06:00:00Z", "recover --since 2d --account nairobi"],
    load: async () => (await import("./commands/recover.ts")).recoverSince,
  })
    .requiredOption("--since <time>", "a time with its zone, a date, or a span such as 6h")
    .option("--restored", "the database was restored in a way that leaves no trace, such as a disk snapshot")
    .option("--account <name>", "only this account");

  const accounts = root.command("accounts").description("list, rename or retire stored accounts");
  const accountsModule = (): Promise<typeof import("./commands/accounts.ts")> => import("./commands/accounts.ts");
  command(accounts, "list", "list the stored accounts", {
    examples: ["accounts"],
    load: async () => (await accountsModule()).list,
    isDefault: true,
  });
  command(accounts, "rename <from> <to>", "give an account a new name, with every node stopped", {
    examples: ["accounts rename lagos nigeria"],
    load: async () => (await accountsModule()).rename,
  });
  command(accounts, "retire <name>", "let an account leave the configuration, keeping its books", {
    examples: ["accounts retire lagos"],
    load: async () => (await accountsModule()).retire,
  });

  const inspect = root.command("inspect").description("show how a file would be read, with no configuration");
  command(inspect, "callback <file>", "show the reports in a callback's body, without authenticating it", {
    examples: ["inspect callback body.json --provider mpesa --route stk"],
    load: async () => (await import("./commands/inspect-callback.ts")).inspect,
  })
    .requiredOption("--provider <id>")
    .option("--route <route>", "for a provider that has several")
    .option("--content-type <type>");
  addInspectStatement(inspect);

  return root;
}
