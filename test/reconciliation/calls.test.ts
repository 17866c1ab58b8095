import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test, vi } from "vitest";
import { temporaryFolder } from "../../scripts/services/daemon.ts";
import { sqlite } from "../support/databases.ts";
import { openSite, paidonce } from "../support/processes.ts";
import { openShop } from "../support/shop.ts";
import { csv, DAY, PARTNER } from "./books.ts";
import { sample } from "../statements/samples.ts";

const accounts = { partner: PARTNER };
const A = { id: "A", at: "09:00:00" };

test("an upload takes its options from the query, and its file is not kept", async () => {
  await using shop = await openShop(sqlite, { accounts });
  const folder = temporaryFolder("uploads");
  vi.stubEnv("TMPDIR", folder.path);
  const upload = (query: string, body = csv([A]).toString()) =>
    shop.api(`POST /v1/accounts/partner/statements?${query}`, body);
  try {
    expect((await upload(`date=${DAY}`)).body).toMatchObject({
      matched: 0,
      gaps: [{ kind: "missing_in_ledger", transactionId: "A" }],
    });
    expect((await upload("repair=true&preview=true")).body).toMatchObject({
      id: null,
      matched: 0,
      booked: { payments: 1 },
    });
    expect((await upload("repair=true&note=late")).body).toMatchObject({
      matched: 1,
      gaps: [],
      by: "admin",
      note: "late",
    });
    expect(await upload("", "Name,Age\nx,1")).toMatchObject({ status: 400, body: { code: "unreadable_statement" } });
    expect(await upload("date=2027-02-30")).toMatchObject({ status: 400, body: { field: "date" } });
    expect(readdirSync(folder.path)).toEqual([]);
  } finally {
    vi.unstubAllEnvs();
    folder.remove();
  }
});

test("the commands reconcile, repair and export", { timeout: 120_000 }, async () => {
  await using site = await openSite(sqlite, { accounts });
  const lines = Array.from({ length: 10_001 }, (_, index) => ({ ...A, id: `T${index}` }));
  writeFileSync(join(site.folder, "many.csv"), csv(lines));
  writeFileSync(join(site.folder, "day.csv"), csv([A]));

  const many = await site.run("reconcile", "partner", "--file", "many.csv", "--json");
  expect([many.code, many.json.matched, many.json.gaps.length]).toEqual([1, 0, 10_001]);
  const repaired = await site.run(
    "reconcile",
    "partner",
    "--file",
    "day.csv",
    "--repair",
    "--operator",
    "clerk",
    "--json",
  );
  expect(repaired).toMatchObject({ code: 0, json: { matched: 1, gaps: [], by: "clerk" } });
  expect(await site.run("reconcile", "partner", "--json")).toMatchObject({
    code: 2,
    json: { error: { code: "unsupported" } },
  });

  expect((await site.run("export", "payments", "--output", "day.csv")).code).toBe(2);
  expect((await site.run("export", "payments", "--output", "out.csv")).code).toBe(0);
  expect(readFileSync(join(site.folder, "out.csv"), "utf8")).toContain(",partner,A,,100.00,");
});

test("inspect shows a statement with no configuration", { timeout: 60_000 }, async () => {
  const { url, labels, options } = sample("pawapay");

  const { code, json } = await paidonce([
    "inspect",
    "statement",
    fileURLToPath(url),
    "--provider",
    "pawapay",
    "--currency",
    options.currency,
    "--json",
  ]);

  expect([code, json]).toMatchObject([0, { payments: labels.payments, fees: labels.fees }]);
});
