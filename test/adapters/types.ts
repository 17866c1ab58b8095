// Never run: once.test.ts compiles it, to show that `tx` and the event reach the shop's handler with their types.
import { eq } from "drizzle-orm";
import type { BetterSQLite3Database } from "drizzle-orm/better-sqlite3";
import type { NodePgDatabase } from "drizzle-orm/node-postgres";
import { pgTable, text } from "drizzle-orm/pg-core";
import type { Kysely } from "kysely";
import type { Pool } from "pg";
import { expectTypeOf } from "vitest";
import type { PrismaClient } from "../../reports/prisma/postgresql/client/client.ts";
import { once as drizzleOnce } from "../../src/adapters/drizzle.ts";
import { once as kyselyOnce } from "../../src/adapters/kysely.ts";
import { once as pgOnce } from "../../src/adapters/pg.ts";
import { once as prismaOnce } from "../../src/adapters/prisma.ts";

interface Paid {
  id: string;
  data: { reference: string };
}

type Handle = (event: Paid, context: { subscriber: string; signal: AbortSignal; tries: number }) => unknown;

const shipments = pgTable("shipments", { id: text() });
declare const pool: Pool;
declare const kysely: Kysely<{ shipments: { id: string } }>;
declare const drizzle: NodePgDatabase<{ shipments: typeof shipments }>;
declare const drizzleOnSqlite: BetterSQLite3Database;
declare const prisma: PrismaClient;

export const handlers: Handle[] = [
  pgOnce(pool, (tx, { data }) => tx.query("select $1", [data.reference])),
  kyselyOnce(kysely, (tx, { data }) => tx.deleteFrom("shipments").where("id", "=", data.reference).execute()),
  drizzleOnce(drizzle, (tx, { data }) => tx.query.shipments.findFirst({ where: eq(shipments.id, data.reference) })),
  drizzleOnce(drizzleOnSqlite, (tx, { data }) => expectTypeOf(tx.run(data.reference).changes).toBeNumber()),
  prismaOnce(prisma, (tx, { data }) => tx.shipment.delete({ where: { id: data.reference } })),
  prismaOnce(prisma.$extends({}), (tx, { data }) => tx.shipment.delete({ where: { id: data.reference } })),
  // @ts-expect-error The event has no such field.
  pgOnce(pool, (tx, { data }) => tx.query("select $1", [data.amount])),
  // @ts-expect-error The database has no such table.
  kyselyOnce(kysely, (tx) => tx.deleteFrom("parcels")),
  // @ts-expect-error The database has no such table.
  drizzleOnce(drizzle, (tx) => tx.query.parcels),
  // @ts-expect-error The database has no such table.
  prismaOnce(prisma, (tx) => tx.parcel),
];
