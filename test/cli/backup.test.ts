import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { postgres, sqlite } from "../support/databases.ts";
import { openSite } from "../support/processes.ts";
import { sendSigned } from "../support/shop.ts";
import { openProject } from "./project.ts";

test("a backup taken under traffic is private, verifies, and holds all that was acknowledged before it", async () => {
  await using site = await openSite(sqlite);
  using project = openProject(site.settings);
  const { url } = await site.serve();
  const send = (number: number) => sendSigned(url, { transactionId: `T${number}`, reference: "x", amount: "1.00" });
  await Promise.all(Array.from({ length: 20 }, (_, number) => send(number)));

  const copy = join(project.folder, "copy.db");
  let copying = true;
  const traffic = (async () => {
    for (let number = 20; copying; number++) expect((await send(number)).status).toBe(200);
  })();
  const { code, json } = await site.run("backup", copy, "--json").finally(() => (copying = false));
  await traffic;
  expect({ code, ...json }).toMatchObject({ code: 0, path: copy, violations: [] });
  expect(statSync(copy).mode & 0o777).toBe(0o600);
  expect(readdirSync(project.folder).sort()).toEqual(["copy.db", "paidonce.yaml"]);

  const before = readFileSync(copy);
  expect((await project.run("backup", copy)).error?.message).toMatch(/already exists/);
  expect(readFileSync(copy).equals(before)).toBe(true);
  expect((await project.run("backup", join(project.folder, "absent", "copy.db"))).error?.message).toMatch(
    /cannot be written/,
  );

  project.configure({ database: copy });
  for (const receipt of ["T0", "T19"]) expect((await project.run("payments", "show", receipt)).code).toBe(0);
});

test("on PostgreSQL, backup points to pg_dump, without the database's URL", async () => {
  await using database = await postgres.create();
  using project = openProject({ mode: "test", ...database.settings });
  const { error } = await project.run("backup", join(project.folder, "copy.db"));
  expect(error?.message).toContain(`pg_dump --format=custom --schema=${database.settings.schema}`);
  expect(error?.message).not.toContain(database.settings.database);
});
