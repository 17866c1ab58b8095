// Only the commands' names and options load here. Each loads its work when it runs, so that help is quick.
import { Command } from "commander";
import { VERSION } from "../runtime/version.ts";
import { addAccess } from "./definitions/access.ts";
import { addRecords } from "./definitions/records.ts";
import { addGettingStarted } from "./definitions/getting-started.ts";
import { addInspect } from "./definitions/inspect.ts";
import { addStatements } from "./definitions/statements.ts";
import { addMaintenance } from "./definitions/maintenance.ts";
import { examplesHelp } from "./command.ts";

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
  addRecords(root);
  addStatements(root);
  addAccess(root);
  addMaintenance(root);
  addInspect(root);

  return root;
}
