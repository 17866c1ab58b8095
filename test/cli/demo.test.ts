import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { COMMAND, startProcess } from "../support/processes.ts";
import { callApi } from "../support/shop.ts";
import { openProject } from "./project.ts";

test("the demo fills the console, trades on, and at Ctrl-C shows our books right and the naive handler's wrong", async () => {
  using project = openProject();
  await using demo = startProcess([...COMMAND, "demo", "--payments", "40", "--days", "3", "--json"], {
    env: { ...process.env, TMPDIR: project.folder },
  });
  const [announcement] = await demo.printed(/^.*\n/);
  const { url, key } = JSON.parse(announcement);
  const list = async (path: string) =>
    (await callApi(url, `GET /v1/${path}`, undefined, { authorization: `Bearer ${key}` })).body.data;
  expect((await list("cases?state=open")).map(({ kind }: { kind: string }) => kind)).toEqual(
    expect.arrayContaining(["unmatched", "dead_letters", "missing_in_ledger"]),
  );
  await expect.poll(async () => (await list("orders")).length, { timeout: 30_000 }).toBeGreaterThan(41);

  expect(await demo.kill("SIGINT")).toBe(0);
  const { traffic, truth, paidonce, naive } = JSON.parse(demo.output.stdout.slice(announcement.length));
  expect(truth.payments).toBeGreaterThan(40);
  expect(paidonce).toEqual(truth);
  expect(naive).toMatchObject({
    payments: truth.payments + traffic.duplicated + traffic.forged - traffic.lost - 1,
    shippedTwice: traffic.duplicated,
    shippedUnpaid: traffic.forged,
    shippedShort: traffic.short,
    neverShipped: traffic.lost + 1,
  });
  expect(demo.output.stderr).toBe("");
  expect(readdirSync(project.folder).filter((name) => name.startsWith("paidonce"))).toEqual([]);
});
