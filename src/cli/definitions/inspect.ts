import type { Command } from "commander";
import { command } from "../command.ts";

export function addInspect(root: Command): void {
  const inspect = root.command("inspect").description("show how a file would be read, with no configuration");
  command(inspect, "callback <file>", "show the reports in a callback's body, without authenticating it", {
    examples: ["inspect callback body.json --provider mpesa --route stk"],
    load: () => import("../commands/inspect-callback.ts"),
  })
    .requiredOption("--provider <id>")
    .option("--route <route>", "for a provider that has several")
    .option("--content-type <type>");

  command(inspect, "statement <file>", "show the payments, fees and refunds in a statement", {
    examples: [
      "inspect statement march.xlsx --provider mpesa",
      "inspect statement day.csv --provider pawapay --currency XOF",
    ],
    load: () => import("../commands/inspect-statement.ts"),
  })
    .requiredOption("--provider <id>")
    .option("--currency <code>", "for a file that names none")
    .option("--date <date>", "a day that it covers, to decide whether 03/04 is in March or April");
}
