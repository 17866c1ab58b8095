import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { open, rename, rm, stat, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { messageOf, PaidOnceError } from "../../domain/errors.ts";
import { isPostgres, openStore } from "../../store/open.ts";
import { verifyBooks, type Violation } from "../../store/reports/verify.ts";
import { usageError, type Action } from "../command.ts";
import { checkedConfig, withStore } from "../open.ts";
import { progress } from "../progress.ts";

export const action: Action = async (options, file) => {
  const { database, schema } = await checkedConfig(options);
  if (isPostgres(database)) {
    throw new PaidOnceError("unsupported", {
      detail: "This command copies SQLite, and your database is PostgreSQL.",
      remedy: `Run \`pg_dump --format=custom --schema=${schema} --file=FILE DATABASE_URL\`, which is as safe while nodes run.`,
    });
  }
  const path = resolve(file);
  if (existsSync(path)) {
    throw usageError(`${path} already exists, and a backup replaces nothing.`, "Name a new file.");
  }
  const violations = await withStore(options, () => copy(database, path));
  const { size: bytes } = await stat(path);
  const verdict =
    violations.length > 0 ? "Its books break a promise: run `paidonce verify`." : "Its books keep every promise.";
  return {
    json: { path, bytes, violations },
    lines: [`Copied the database to ${path} (${(bytes / 1e6).toFixed(1)} MB). ${verdict}`],
    findings: violations.length > 0,
  };
};

/** Copies to a temporary name, and renames only once the copy is checked and on disk. */
async function copy(database: string, path: string): Promise<Violation[]> {
  const partial = `${path}.${randomUUID()}.partial`;
  const handle = await open(partial, "wx", 0o600).catch((error: unknown) => {
    throw usageError(
      `${path} cannot be written (${messageOf(error).split(",")[0]}).`,
      "Name a file in a folder that exists and that you may write to.",
    );
  });
  try {
    progress("Copying the database…");
    (await import("../../store/sqlite/backup.ts")).copySqlite(database, partial);
    progress("Checking the copy's books…");
    const store = await openStore(partial, "main");
    const violations = await verifyBooks(store).finally(() => store.close());
    await handle.sync();
    // Creates the file first, since a rename would replace a file that has appeared meanwhile.
    await writeFile(path, "", { flag: "wx", mode: 0o600 });
    await rename(partial, path);
    return violations;
  } finally {
    await handle.close();
    await rm(partial, { force: true });
  }
}
