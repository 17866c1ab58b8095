import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import Slugger from "github-slugger";
import { expect, test } from "vitest";
import { ROOT } from "../package/install.ts";
import { PAGES, tokensOf } from "./pages.ts";

const plain = (token) => token.tokens?.map(plain).join("") ?? token.text;

function anchorsOf(page: string) {
  const slugger = new Slugger();
  return tokensOf(page).flatMap((token) => (token.type === "heading" ? [slugger.slug(plain(token))] : []));
}

function resolves(page: string, link: string) {
  const [path, anchor] = link.split("#").map(decodeURIComponent);
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

test.for(PAGES)("every relative link of %s resolves", (page) => {
  const links = tokensOf(page).flatMap((token) =>
    token.type === "link" || token.type === "image" ? [token.href] : [],
  );
  expect(links.filter((link) => !URL.canParse(link) && !resolves(page, link))).toEqual([]);
});

test("a missing file or anchor is found", () => {
  const links = ["events.md#subscribers", "events.md#nowhere", "nowhere.md", "#nowhere"];
  expect(links.map((link) => resolves("docs/library.md", link))).toEqual([true, false, false, false]);
});
