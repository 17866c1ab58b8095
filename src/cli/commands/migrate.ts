import { migrate } from "../../store/migrations/migrate.ts";
import { openStore } from "../../store/open.ts";
import type { Action } from "../command.ts";
import { checkedConfig } from "../open.ts";

export const action: Action = async (options) => {
  const { database, schema, mode } = await checkedConfig(options);
  const store = await openStore(database, schema);
  const { from, to } = await migrate(store, mode).finally(() => store.close());
  return {
    json: { from, to },
    lines: [from === to ? `The database is up to date, at format ${to}.` : `Migrated from format ${from} to ${to}.`],
  };
};
