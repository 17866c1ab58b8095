import { expect, test } from "vitest";
import { freePort } from "../../scripts/services/daemon.ts";
import { INSTALL_LIMIT_MS, installProject, scratch } from "../package/install.ts";
import { post, startScript } from "./running.ts";

test("the Express shop takes stock once, and retries its receipt", { timeout: INSTALL_LIMIT_MS }, async () => {
  using folder = scratch("express");
  const project = await installProject("examples/express-shop", folder.path);
  const [shop, mpesa, mailer] = (await Promise.all([freePort(), freePort(), freePort()])).map(
    (port) => `http://127.0.0.1:${port}`,
  );
  const env = { PORT: new URL(shop).port, PUBLIC_URL: shop, MPESA_BASE_URL: mpesa, MAILER_URL: mailer };
  await using simulator = startScript(project, "simulator", env);
  await using server = startScript(project, "start", env);
  await Promise.all([simulator.printed(/M-Pesa is at/), server.printed(/The shop is at/)]);
  const get = async (path: string) => await (await fetch(`${shop}${path}`)).json();

  const cart = { cart: "1042", product: "kikoi", phone: "0700 000 001", email: "buyer@example.com" };
  expect(await post(`${shop}/checkout`, { ...cart, phone: "soon" })).toHaveProperty("error");
  const { attempt } = await post(`${shop}/checkout`, cart);
  expect(await post(`${shop}/checkout`, cart)).toMatchObject({ attempt });
  const thrice = { answers: [{ status: 200 }, { status: 200 }, { status: 200 }] };
  expect(await post(`${mpesa}/_simulator/requests/${attempt}/pay`, { times: 3 })).toMatchObject({
    callbacks: [thrice, thrice],
  });

  expect(await get("/orders/1042")).toEqual({ status: "paid" });
  const [, key] = await simulator.printed(/Mailer: 200 for (\S+) .*\n/);
  const email = JSON.stringify({ to: "buyer@example.com", text: "We received KES 1450.00." });
  expect(simulator.output.stdout.match(/Mailer: .*/g)).toEqual(
    [503, 200].map((status) => `Mailer: ${status} for ${key} ${email}`),
  );
  await expect.poll(() => get("/products"), { timeout: 30_000 }).toMatchObject([{ stock: 9 }]);
});
