import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { loadConfig } from "../../src/config/file.ts";
import { createPaidOnce } from "../../src/index.ts";
import { openProject } from "../cli/project.ts";

const SETTINGS = { mode: "test", accounts: { partner: { provider: "hmac", secret: "${PARTNER_SECRET}" } } };

afterEach(() => void vi.unstubAllEnvs());

test("a program that adds a handler to loadConfig() shares its database with the commands", async () => {
  using project = openProject(SETTINGS);
  writeFileSync(join(project.folder, ".env"), "PARTNER_SECRET=from-dotenv\n");
  const options = loadConfig(project.config);
  expect(options.accounts).toEqual({ partner: { provider: "hmac", secret: "from-dotenv" } });

  const shipped = [];
  const ship = { events: ["order.paid"], handle: ({ data }) => shipped.push(data.order.reference) };
  const pay = await createPaidOnce({ ...options, subscribers: { ship } });
  try {
    await pay.orders.create({ reference: "1042", amount: "100", currency: "KES" });
    await project.run("payments", "book", "partner", "T1", "100", "KES", "--order", "1042");
    await pay.tick();
    expect(shipped).toEqual(["1042"]);
  } finally {
    await pay.close();
  }
});

test("loadConfig() with no path reads PAIDONCE_CONFIG, and names a variable that is not set", () => {
  using project = openProject(SETTINGS);
  vi.stubEnv("PAIDONCE_CONFIG", project.config);
  expect(() => loadConfig()).toThrow("accounts.partner.secret: the variable PARTNER_SECRET is not set");
});
