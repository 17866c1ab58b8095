import { statSync } from "node:fs";
import type { App } from "../../app.ts";
import type { Finding } from "./finding.ts";

const READABLE_BY_OTHERS = 0o004;

export async function checkDatabase({ config, engine: { store } }: App): Promise<Finding> {
  const check = "database";
  await store.write(() => Promise.resolve());
  if (store.dialect === "postgres") return { check, status: "ok", detail: "PostgreSQL answers, and is migrated." };
  if (process.platform !== "win32" && statSync(config.database).mode & READABLE_BY_OTHERS) {
    return {
      check,
      status: "problem",
      detail: "Every user of this machine can read the database, which holds customers' names and numbers.",
      remedy: `Run \`chmod 600 ${config.database}*\`.`,
    };
  }
  return { check, status: "ok", detail: `SQLite at ${config.database} is writable, and is migrated.` };
}
