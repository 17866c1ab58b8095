import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { marked, type Token } from "marked";
import { ROOT } from "../package/install.ts";

const markdownIn = (folder: string, recursive = false) =>
  readdirSync(join(ROOT, folder), { recursive, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name));

const examples = readdirSync(join(ROOT, "examples"), { withFileTypes: true }).filter((entry) => entry.isDirectory());

/** Paths from the repository's root. */
export const PAGES = [
  ...markdownIn("."),
  ...markdownIn("docs", true),
  ...markdownIn("examples"),
  ...examples.flatMap(({ name }) => markdownIn(join("examples", name))),
];

export function tokensOf(page: string) {
  const tokens: Token[] = [];
  marked.walkTokens(marked.lexer(readFileSync(join(ROOT, page), "utf8")), (token) => void tokens.push(token));
  return tokens;
}

export function blocksIn(language: string) {
  return PAGES.flatMap((page) =>
    tokensOf(page)
      .filter((token) => token.type === "code" && token.lang === language)
      .map(({ text }, index) => ({ page, number: index + 1, text: text as string })),
  );
}
