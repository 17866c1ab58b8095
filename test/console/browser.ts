import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { readFileSync } from "node:fs";
import { chromium, type Browser, type BrowserContextOptions, type Page } from "playwright-core";
import { chromiumProgram } from "../../scripts/services/programs.ts";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Without these, Chromium reaches for its maker's hosts. */
const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export function buildConsole() {
  if (process.env.PAIDONCE_TEST_BUILT) return;
  execFileSync("npx", ["vite", "build", "console"], { env: { ...process.env, NODE_ENV: "production" } });
}

export function launch() {
  return chromium.launch({ executablePath: chromiumProgram(), args: QUIET });
}

/** One person at the console. Leaving fails the test if the page threw, broke its policy or asked another origin. */
export async function visit(browser: Browser, url: string, options: BrowserContextOptions = {}) {
  const context = await browser.newContext({ locale: "en-KE", timezoneId: "Africa/Nairobi", ...options });
  const page = await context.newPage();
  page.setDefaultTimeout(20_000);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) faults.push(`asked for ${request.url()}`);
  });
  await page.exposeFunction("violated", (directive: string) => faults.push(`violated ${directive}`));
  await page.addInitScript(`addEventListener("securitypolicyviolation", (event) => violated(event.violatedDirective))`);
  await page.goto(url);

  return {
    page,
    faults,
    async signIn(key: string) {
      await page.locator("input[type=password]").fill(key);
      await page.keyboard.press("Enter");
      await page.getByRole("search").waitFor();
    },
    /** Goes to a page, and waits until all of it has loaded. */
    async open(place: string) {
      await page.evaluate(
        `location.hash = ${JSON.stringify(`#/${place}`)}; new Promise((done) => setTimeout(() => requestAnimationFrame(done)))`,
      );
      await loaded(page);
    },
    /** Gives the reason in the open dialog, and confirms it. */
    async confirm(button: string, why: string) {
      const dialog = page.getByRole("dialog");
      await dialog.getByLabel("Why?").fill(why);
      await dialog.getByRole("button", { name: button, exact: true }).click();
      await dialog.waitFor({ state: "detached" });
    },
    async [Symbol.asyncDispose]() {
      await context.close();
      if (faults.length > 0) throw new Error(faults.join("\n"));
    },
  };
}

export async function loaded(page: Page) {
  await page.locator("main:has(h1):not(:has([role=progressbar]))").waitFor();
}

export async function seriousFaults(page: Page): Promise<string[]> {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(AXE);
  return page.evaluate(`axe.run({ preload: false, resultTypes: ["violations"] }).then(({ violations }) => violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => id + " " + nodes[0].html))`);
}
