import { parse as parseDotenv } from "dotenv";
import { PaidOnceError } from "../domain/errors.ts";
import { invalidConfiguration } from "./faults.ts";

/** Null stands for a value that cannot be read with certainty. */
export type Variables = Map<string, string | null | undefined>;

export function variablesIn(dotenv: string): [string, string | null][] {
  // A shell reads `KEY=abc#def` whole, and dotenv stops at the #. Half a secret would reject every callback.
  const cut = new Set(
    Array.from(dotenv.matchAll(/^\s*(?:export\s+)?(\w+)\s*=[ \t]*[^\s'"`#]+#/gm), ([, name]) => name),
  );
  return Object.entries(parseDotenv(dotenv)).map(([name, value]) => [name, cut.has(name) ? null : value]);
}

/** Replaces each `${NAME}`, or lists all that are missing. Runs after parsing, so a value is never read as YAML. */
export function fillIn(settings: unknown, variables: Variables): unknown {
  const faults: PaidOnceError[] = [];

  function fillText(text: string, path: string): string {
    // Taken as it stands, `adminKey: $ADMIN_KEY` would be a key that anyone could guess.
    if (/^(\$[A-Z_][A-Z\d_]*|\$\(\w+\)|%\w+%|\{\{.*\}\})$/.test(text) || /\$\{(?!\s*\w+\s*\})/.test(text)) {
      faults.push(invalidConfiguration(path, "names a variable in a form that is not read", "Write it as ${NAME}."));
      return text;
    }
    const filled = text.replace(/\$\{\s*(\w+)\s*\}/g, (whole, name: string) => {
      const found = variables.get(name);
      if (!found) faults.push(missingVariable(path, name, found));
      return found || whole;
    });
    if (filled.includes("\ufffd"))
      faults.push(invalidConfiguration(path, "holds a character that cannot be read", "Save its file as UTF-8."));
    return filled;
  }

  function fill(value: unknown, path: string[]): unknown {
    if (typeof value === "string") return fillText(value, path.join("."));
    if (Array.isArray(value)) return value.map((item, index) => fill(item, [...path, String(index)]));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item, [...path, key])]));
  }

  const filled = fill(settings, []);
  const [first] = faults;
  if (!first) return filled;
  if (faults.length === 1) throw first;
  throw new PaidOnceError(first.code, { detail: faults.map(({ message }) => message).join("\n"), field: first.field });
}

function missingVariable(path: string, name: string, found: string | null | undefined): PaidOnceError {
  // Print the name only if it looks like one: people paste the secret itself between the braces.
  const variable =
    found !== undefined || /^[A-Z][A-Z\d]{0,15}(_[A-Z\d]{1,15})*$/.test(name) ? `the variable ${name}` : "its variable";
  if (found === null)
    return invalidConfiguration(path, `${variable} holds a #`, "Put its value in single quotes in .env.");
  return invalidConfiguration(
    path,
    `${variable} is ${found === undefined ? "not set" : "empty"}`,
    "Set it in the environment or in .env.",
  );
}
