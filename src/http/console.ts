// Serves the console's built files. They hold no data: the page signs in and asks the API like any other client.
import { readFile } from "node:fs/promises";
import { dirname, extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Context, Hono } from "hono";
import { PaidOnceError } from "../domain/errors.ts";

/** Matches only the console's own paths, so that the prefix we are mounted under may itself be `/console`. */
export const CONSOLE_PATH = String.raw`/console(?:/|/assets/[\w-]{1,100}\.(?:js|css|svg))?$`;

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // The browser then refuses to turn any string into markup or code, whatever a customer typed.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

const HEADERS = {
  "content-security-policy": POLICY.join("; "),
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "permissions-policy": "camera=(), geolocation=(), microphone=(), payment=()",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
  vary: "accept-encoding",
};

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

const PAGE = "index.html";

interface BuiltFile {
  plain: Uint8Array<ArrayBuffer>;
  gzipped: Uint8Array<ArrayBuffer>;
}

export function serveConsole(router: Hono): void {
  const loaded = new Map<string, BuiltFile>();

  async function answer({ req }: Context, name: string, edit = (text: string): string => text): Promise<Response> {
    let file = loaded.get(req.path);
    if (!file) {
      const plain = new TextEncoder().encode(edit(await readBuilt(name)));
      loaded.set(req.path, (file = { plain, gzipped: await promisify(gzip)(plain, { level: 9 }) }));
    }
    const compress = /\bgzip\b(?!\s*;\s*q=0(?:\.0*)?\s*(?:,|$))/.test(req.header("accept-encoding") ?? "");
    return new Response(compress ? file.gzipped : file.plain, {
      headers: {
        ...HEADERS,
        "content-type": TYPES[extname(name)] ?? "application/octet-stream",
        // An asset's name holds a digest of its contents.
        "cache-control": name === PAGE ? "no-cache" : "public, max-age=31536000, immutable",
        ...(compress && { "content-encoding": "gzip" }),
      },
    });
  }

  // Some hosts add a final slash and others remove it, so a redirect either way could loop.
  router.get("/console", (context) => answer(context, PAGE, (page) => page.replaceAll('="./', '="./console/')));
  router.get("/console/", (context) => answer(context, PAGE));
  router.get("/console/assets/:name", (context) => answer(context, `assets/${context.req.param("name")}`));
}

async function readBuilt(name: string): Promise<string> {
  // The same folder, whether this runs from src/ or from dist/.
  const folder = join(dirname(fileURLToPath(import.meta.url)), "../../dist/console");
  try {
    return await readFile(join(folder, name), "utf8");
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "ENOENT") throw cause;
    throw new PaidOnceError("not_found", {
      detail: "The console has no such file.",
      remedy:
        name === PAGE
          ? "In a checkout, run `npm run build`. In an app, keep paidonce out of the server's bundle."
          : "Load the page again.",
    });
  }
}
