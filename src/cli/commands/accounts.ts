import { noteOnly, parse } from "../../operations/input.ts";
import { name as accountName } from "../../config/config.ts";
import { renameAccount, retireAccount } from "../../config/stored-accounts.ts";
import type { Actor } from "../../domain/records.ts";
import { isoTime } from "../../domain/time.ts";
import { storedAccounts } from "../../store/records/accounts.ts";
import type { Action, ActOptions, GlobalOptions } from "../command.ts";
import { withStore } from "../open.ts";
import { operatorOf } from "../operate.ts";
import { table } from "../output.ts";

export const list: Action = (options) =>
  withStore(options, async (store, config) => {
    const data = (await storedAccounts(store.read)).map(({ name, provider, retiredAt, createdAt }) => ({
      name,
      provider,
      state:
        retiredAt !== null
          ? "retired"
          : config.accounts.some((account) => account.name === name)
            ? "active"
            : "not configured",
      since: isoTime(createdAt),
    }));
    return { json: { data }, lines: table(data, "No account is stored.") };
  });

function actorIn(options: GlobalOptions & ActOptions): Actor {
  return { name: operatorOf(options), note: parse(noteOnly, { note: options.note }).note || null };
}

export const rename: Action = async (options, from, to) => {
  await withStore(options, (store) =>
    renameAccount(store, from, parse(accountName, to, "to"), actorIn(options), Date.now()),
  );
  return {
    json: { from, to },
    lines: [`Renamed ${from} to ${to}. Use the new name in the configuration, and register its new URLs.`],
  };
};

export const retire: Action = async (options, name) => {
  await withStore(options, (store) => retireAccount(store, name, actorIn(options), Date.now()));
  return { json: { retired: name }, lines: [`Retired ${name}. It can now leave the configuration.`] };
};
