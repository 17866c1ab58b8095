import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { messageOf } from "../domain/errors.ts";
import type { Mode } from "../domain/report.ts";
import { DEFAULT_DATABASE, isFilePath } from "./config.ts";
import { invalidConfiguration } from "./faults.ts";
import { fillIn, variablesIn, type Variables } from "./variables.ts";
import { parseYaml } from "./yaml.ts";

export interface FileOptions {
  mode: Mode;
  database: string;
  accounts?: Record<string, { provider: string; baseUrl?: string }>;
  subscribers?: Record<string, { url?: string }>;
}

/** Reads the configuration file and its `.env` into options for `createPaidOnce`, which checks them. */
export function loadConfig(path = process.env.PAIDONCE_CONFIG ?? "paidonce.yaml"): FileOptions {
  if (!existsSync(path)) {
    throw invalidConfiguration(
      path,
      "there is no such file",
      "Run `paidonce init` to write one, or name it with --config or PAIDONCE_CONFIG.",
    );
  }
  const folder = dirname(resolve(path));
  const files = [resolve(".env"), resolve(folder, ".env")].filter(isFile);
  const variables: Variables = new Map([
    ...files.flatMap((file) => variablesIn(textOf(file))),
    ...Object.entries(process.env),
  ]);
  const settings = fillIn(parseYaml(textOf(path).replace(/\r\n?/g, "\n"), path), variables);
  if (typeof settings !== "object" || settings === null || Array.isArray(settings)) {
    throw invalidConfiguration(path, "holds no settings", "It should begin with a line such as `mode: test`.");
  }

  // Relative to the file: otherwise a command run from another folder would create an empty database.
  const { database = DEFAULT_DATABASE } = settings as { database?: unknown };
  const isPath = typeof database === "string" && isFilePath(database);
  return { ...settings, database: isPath ? resolve(folder, database) : database } as FileOptions;
}

function textOf(path: string): string {
  try {
    // UTF-8 unless a byte order mark says UTF-16. A guess from the text would let a comment change a setting.
    return legacyHookDecode(readFileSync(path));
  } catch (error) {
    throw invalidConfiguration(path, `cannot be read (${messageOf(error)})`);
  }
}

/** A Python project often keeps its packages in a folder named .env. */
function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() === false;
}
