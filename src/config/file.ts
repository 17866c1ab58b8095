import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { messageOf } from "../domain/errors.ts";
import type { PaidOnceOptions } from "../library/options.ts";
import { DEFAULT_DATABASE, isFilePath } from "./config.ts";
import { invalidConfiguration } from "./faults.ts";
import { fillIn, variablesIn, type Variables } from "./variables.ts";
import { parseYaml } from "./yaml.ts";

/**
 * Reads `paidonce.yaml` and its `.env` as the commands do, for `createPaidOnce({ ...loadConfig(), subscribers })`.
 * `createPaidOnce` checks the settings, so a subscriber that the file begins can get its `handle` in code.
 */
export function loadConfig(path = process.env.PAIDONCE_CONFIG ?? "paidonce.yaml"): PaidOnceOptions {
  return readConfigFile(path) as unknown as PaidOnceOptions;
}

/** The file's settings, unchecked, with `${NAME}` filled in and the database's path made absolute. */
export function readConfigFile(path: string): Record<string, unknown> {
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

  // Beside the configuration, or a command run from another folder would open new, empty books.
  const { database = DEFAULT_DATABASE } = settings as { database?: unknown };
  const isPath = typeof database === "string" && isFilePath(database);
  return { ...settings, database: isPath ? resolve(folder, database) : database };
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
