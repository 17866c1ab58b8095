// A process that migrates a database, and stops for ever once the payments are converted, so that a test can kill it there.
import { sql, type KyselyPlugin } from "kysely";
import { migrate } from "../../src/store/migrations/migrate.ts";
import { openStore } from "../../src/store/open.ts";

const [database, schema] = process.argv.slice(2);
const store = await openStore(database, schema);

let isMidway = false;
const stalling: KyselyPlugin = {
  transformQuery({ node }) {
    isMidway = JSON.stringify(node).includes("drop column guessed");
    return node;
  },
  async transformResult({ result }) {
    if (!isMidway) return result;
    console.log("midway");
    return new Promise(() => setInterval(() => undefined, 1000));
  },
};

await migrate(
  {
    ...store,
    migration: (work) =>
      store.migration(async (transaction) => {
        // As with large books, the changed pages must reach the disk before the commit.
        if (store.dialect === "sqlite") await sql`pragma cache_size = 1`.execute(transaction);
        return work(transaction.withPlugin(stalling));
      }),
  },
  "test",
);
