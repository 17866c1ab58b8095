import { readFile } from "node:fs/promises";
import { providerNamed } from "../../config/accounts.ts";
import { messageOf } from "../../domain/errors.ts";
import { routesOf } from "../../providers/account.ts";
import { Body } from "../../providers/shared/body.ts";
import { inspectCallback } from "../../providers/shared/inspect.ts";
import { usageError, type Action } from "../command.ts";
import { table } from "../output.ts";

export const action: Action<{ provider: string; route?: string; contentType?: string }> = async (options, file) => {
  const provider = providerNamed(options.provider, "--provider");
  const routes = routesOf(provider);
  const route = options.route ?? (routes.length === 1 ? routes[0] : undefined);
  if (route === undefined || !routes.includes(route)) {
    throw usageError(`--route: ${provider.name} needs one of ${routes.join(", ")}.`);
  }
  const bytes = await readFile(file).catch((error: unknown) => {
    throw usageError(`The file cannot be read: ${messageOf(error)}.`);
  });
  const json = inspectCallback(provider, new Body(bytes, options.contentType, route));
  const rows = json.reports.map(({ kind, transactionId, originalTransactionId, reference, amount, currency }) => ({
    kind,
    transaction: transactionId,
    undoes: originalTransactionId,
    reference,
    amount,
    currency,
  }));
  return { json, lines: table(rows, "This callback is not about a collection.") };
};
