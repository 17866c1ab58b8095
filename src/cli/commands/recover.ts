import { z } from "zod";
import { parse } from "../../operations/input.ts";
import { recover } from "../../collection/recover.ts";
import { duration, instant } from "../../config/values.ts";
import { timeOn } from "../../reconciliation/days.ts";
import type { Action } from "../command.ts";
import { withApp } from "../open.ts";
import { table } from "../output.ts";

const sinceSchema = z.union([instant, duration.transform((spanMs) => Date.now() - spanMs), z.iso.date()], {
  error: "must be a time with its zone, a date, or a span such as 6h",
});

export const action: Action<{ since: string; account?: string; restored?: boolean }> = async (options) => {
  const since = parse(sinceSchema, options.since, "--since");
  const recovery = await withApp(options, (app) => {
    const clients = options.account ? [app.client(options.account)] : [...app.clients.values()];
    return recover(app.engine, {
      clients,
      everyAccount: clients.length === app.clients.size,
      since: ({ account }) => (typeof since === "number" ? since : timeOn(since, account.timezone)),
      restored: options.restored,
    });
  });
  const { accounts, restored, held } = recovery;
  const unlisted = accounts.filter(({ listed }) => restored && listed === null).map(({ account }) => account);
  const notes = [
    unlisted.length > 0 &&
      `No listing at ${unlisted.join(", ")}: follow the forgotten attempts, or reconcile a statement with --repair.`,
    held > 0 && `Events held for a person: ${held}. See the jobs whose state is held.`,
  ].filter((note) => note !== false);
  const problems = accounts.flatMap(({ account, problems: found }) => found.map((problem) => `${account}: ${problem}`));
  const rows = accounts.map(({ account, listed, lookedUp, booked }) => ({
    account,
    listed,
    "looked up": lookedUp,
    booked,
  }));
  return {
    json: recovery,
    lines: [...table(rows, "No account is configured."), ...problems, ...notes],
    findings: problems.length > 0 || held > 0,
  };
};
