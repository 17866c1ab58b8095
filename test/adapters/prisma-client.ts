import { execFile } from "node:child_process";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";

const ROOT = join(import.meta.dirname, "../..");
const clients = new Map();

async function generate(provider) {
  const folder = join(ROOT, "reports/prisma", provider);
  const schema = join(folder, "schema.prisma");
  const head = `generator client {\n provider = "prisma-client"\n output = "client"\n}\ndatasource db {\n provider = "${provider}"\n}\n`;
  await mkdir(folder, { recursive: true });
  await writeFile(schema, head + (await readFile(join(import.meta.dirname, "schema.prisma"), "utf8")));
  await promisify(execFile)(join(ROOT, "node_modules/.bin/prisma"), ["generate", `--schema=${schema}`], {
    // Generating needs no engine. Naming one keeps Prisma from downloading its own, and it reports no usage.
    env: { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: "/usr/bin/false", CHECKPOINT_DISABLE: "1" },
  });
  return (await import(join(folder, "client/client.ts"))).PrismaClient;
}

/** Prisma's engine-free client for schema.prisma, generated into a folder that git ignores. */
export function prismaClientFor(provider) {
  if (!clients.has(provider)) clients.set(provider, generate(provider));
  return clients.get(provider);
}
