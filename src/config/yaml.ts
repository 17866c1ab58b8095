import { isAlias, isPair, isScalar, LineCounter, parseDocument, visit, type ErrorCode } from "yaml";
import { PaidOnceError } from "../domain/errors.ts";

const QUOTE = "Put the value in quotes.";
const KEY_AND_VALUE = "Write `key: value`, with a space after the colon, and put a value that holds a comma in quotes.";
const REMEDIES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "Indent with spaces, not tabs.",
  DUPLICATE_KEY: "Give each key once.",
  MISSING_CHAR: "Close each quote and bracket, and follow each key with a colon and a space.",
  MULTIPLE_DOCS: "Remove the --- between its parts.",
};

/** An error gives a place in the file, and never the text there, which may be a secret. */
export function parseYaml(text: string, path: string): unknown {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, stringKeys: true });
  const fault = (offset: number, what: string, remedy: (line: string) => string): PaidOnceError => {
    const { line, col } = lineCounter.linePos(offset);
    return new PaidOnceError("invalid_configuration", {
      detail: `${path}, line ${line}, column ${col}: ${what}.`,
      remedy: remedy(text.split("\n")[line - 1] ?? ""),
    });
  };
  const [error] = document.errors;
  if (error) {
    const what = `this is not valid YAML (${error.code.toLowerCase().replaceAll("_", " ")})`;
    throw fault(error.pos[0], what, (line) => remedyFor(error.code, line));
  }
  visit(document, (_key, node) => {
    // `{ secretKey:sk_1 }` is valid YAML for one key, which "unknown key" would then print.
    if (isPair(node) && isScalar(node.key) && (node.value === null || /[:=]/.test(String(node.key.source))))
      throw fault(node.key.range?.[0] ?? 0, "this is not a key and its value", () => KEY_AND_VALUE);
    if ((isAlias(node) && !node.resolve(document)) || (isScalar(node) && node.tag?.startsWith("!")))
      throw fault(node.range?.[0] ?? 0, "YAML gives * and ! a meaning of their own", () => QUOTE);
    // 0600000 and 12e45 are a short code and a secret, and reading them as numbers would change them.
    if (isScalar(node) && typeof node.value === "number" && node.source !== String(node.value))
      node.value = node.source;
  });
  return document.toJS();
}

function remedyFor(code: ErrorCode, line: string): string {
  if (/[{[,].*[\s[]\$\{/.test(line)) return 'Inside { } or [ ], put "${NAME}" in quotes.';
  if (/[^\S \t\r]/.test(line)) return "The line has a no-break space, as text from a web page can: type it again.";
  return REMEDIES[code] ?? "Write each line as `key: value`, line up the keys of a section, and quote odd values.";
}
