import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import chardet from "chardet";
import { parse as parseDotenv } from "dotenv";
import iconv from "iconv-lite";
import { isScalar, LineCounter, parseDocument, visit } from "yaml";
import { messageOf, PaidOnceError } from "../domain/errors.ts";
import { isPostgres } from "../store/open.ts";
import { DEFAULT_DATABASE } from "./config.ts";
import { invalidConfiguration } from "./faults.ts";

type Environment = Record<string, string | undefined>;

/** The file's settings, unchecked, with `${NAME}` filled in and the database's path made absolute. */
export function readConfigFile(path: string): Record<string, unknown> {
  if (!existsSync(path)) {
    throw invalidConfiguration(
      path,
      "there is no such file",
      "Run `paidonce init` to write one, or name it with --config.",
    );
  }
  const folder = dirname(resolve(path));
  const files = [resolve(".env"), resolve(folder, ".env")].filter((file) => existsSync(file));
  const environment = Object.assign({}, ...files.map((file) => parseDotenv(textOf(file))), process.env) as Environment;
  const settings = fillIn(parseYaml(path), [], environment);
  if (typeof settings !== "object" || settings === null || Array.isArray(settings)) {
    throw invalidConfiguration(path, "holds no settings", "It should begin with a line such as `mode: test`.");
  }

  // Beside the configuration, or a command run from another folder would open new, empty books.
  const { database = DEFAULT_DATABASE } = settings as { database?: unknown };
  const isPath = typeof database === "string" && !isPostgres(database) && !/^$|^:|^\w+:\/\/|^file:/.test(database);
  return { ...settings, database: isPath ? resolve(folder, database) : database };
}

function textOf(path: string): string {
  try {
    const bytes = readFileSync(path);
    return iconv.decode(bytes, chardet.detect(bytes) as string);
  } catch (error) {
    throw invalidConfiguration(path, `cannot be read (${messageOf(error)})`);
  }
}

function parseYaml(path: string): unknown {
  const lineCounter = new LineCounter();
  // A pretty error quotes the line, which may hold a secret.
  const document = parseDocument(textOf(path), { lineCounter, prettyErrors: false, merge: true });
  const [error] = document.errors;
  if (error) {
    const { line, col } = lineCounter.linePos(error.pos[0]);
    throw new PaidOnceError("invalid_configuration", {
      detail: `${path}, line ${line}, column ${col}: this is not valid YAML (${error.code.toLowerCase().replaceAll("_", " ")}).`,
      remedy: 'Indent with spaces, give each key once, and put "${NAME}" in quotes inside { }.',
    });
  }
  // 0600000 and 12e45 are a short code and a secret, and reading them as numbers would change them.
  visit(document, (_key, node) => {
    if (isScalar(node) && typeof node.value === "number" && node.source !== String(node.value))
      node.value = node.source;
  });
  return document.toJS();
}

/** After parsing, so that a variable's value is only ever text, and never YAML. */
function fillIn(value: unknown, path: string[], environment: Environment): unknown {
  if (Array.isArray(value)) return value.map((item, index) => fillIn(item, [...path, String(index)], environment));
  if (typeof value === "object" && value !== null) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, fillIn(item, [...path, key], environment)]),
    );
  }
  if (typeof value !== "string") return value;
  return value.replace(/\$\{([^}]*)\}/g, (_whole, name: string) => {
    const found = environment[name.trim()];
    if (found) return found;
    throw invalidConfiguration(
      path.join("."),
      `the variable ${name} is ${found === undefined ? "not set" : "empty"}`,
      "Set it in the environment or in .env.",
    );
  });
}
