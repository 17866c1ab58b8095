import { randomUUID } from "node:crypto";
import { PrismaBetterSqlite3 } from "@prisma/adapter-better-sqlite3";
import { PrismaPg } from "@prisma/adapter-pg";
import Sqlite from "better-sqlite3";
import { sql as drizzleSql } from "drizzle-orm";
import { drizzle as drizzleOnSqlite } from "drizzle-orm/better-sqlite3";
import { drizzle as drizzleOnPostgres } from "drizzle-orm/node-postgres";
import { pgTable, text } from "drizzle-orm/pg-core";
import { sqliteTable, text as sqliteText } from "drizzle-orm/sqlite-core";
import { CamelCasePlugin, Kysely, PostgresDialect, sql as kyselySql, SqliteDialect } from "kysely";
import pg from "pg";
import { query } from "../../scripts/services/postgres.ts";
import { once as drizzleOnce } from "../../src/adapters/drizzle.ts";
import { once as kyselyOnce } from "../../src/adapters/kysely.ts";
import { once as pgOnce } from "../../src/adapters/pg.ts";
import { once as prismaOnce } from "../../src/adapters/prisma.ts";
import { postgres, sqlite } from "../support/databases.ts";
import { prismaClientFor } from "./prisma-client.ts";

const TABLES = [
  "create table paidonce_handled (subscriber varchar(255) not null, event_id varchar(255) not null, primary key (subscriber, event_id))",
  "create table shipments (id text primary key, event text not null)",
];

const shipment = (event) => ({ id: randomUUID(), event: event.id });

// Each ORM: `ship` writes a row in the ORM's own idiom, and `raw` runs SQL.
const withPg = (pool) => ({
  once: (work) => pgOnce(pool, work),
  ship: (tx, event) => tx.query("insert into shipments values ($1, $2)", Object.values(shipment(event))),
  raw: (tx, statement) => tx.query(statement),
  close: () => pool.end(),
});

const withKysely = (dialect) => {
  const db = new Kysely({ dialect, plugins: [new CamelCasePlugin()] });
  return {
    once: (work) => kyselyOnce(db, work),
    ship: (tx, event) => tx.insertInto("shipments").values(shipment(event)).execute(),
    raw: (tx, statement) => kyselySql.raw(statement).execute(tx),
    close: () => db.destroy(),
  };
};

const withDrizzle = (db, shipments, close) => ({
  once: (work) => drizzleOnce(db, work),
  ship: (tx, event) => tx.insert(shipments).values(shipment(event)),
  raw: (tx, statement) => (tx.execute ?? tx.run).call(tx, drizzleSql.raw(statement)),
  close,
});

const withPrisma = async (provider, adapter) => {
  const PrismaClient = await prismaClientFor(provider);
  const prisma = new PrismaClient({ adapter, transactionOptions: { maxWait: 30_000, timeout: 120_000 } });
  return {
    once: (work) => prismaOnce(prisma, work),
    ship: (tx, event) => tx.shipment.create({ data: shipment(event) }),
    raw: (tx, statement) => tx.$executeRawUnsafe(statement),
    close: () => prisma.$disconnect(),
  };
};

/** A shop's database and its ORM. `sql` goes over another connection, so it sees only what has been committed. */
async function openShop(database, sql, connect) {
  for (const statement of TABLES) await sql(statement);
  const orm = await connect();
  return {
    ...orm,
    sql,
    committed: async () => ({
      shipped: (await sql("select event from shipments order by 1")).map((row) => row.event),
      handled: (await sql("select * from paidonce_handled order by 1, 2")).map((row) => Object.values(row).join(" ")),
    }),
    async [Symbol.asyncDispose]() {
      await orm.close();
      await database.drop();
    },
  };
}

const onPostgres = (orm, connect) => ({
  name: `${orm} on PostgreSQL`,
  async open() {
    const database = await postgres.create();
    const { schema } = database.settings;
    const url = new URL(database.settings.database);
    await query(url.href, `create schema ${schema}`);
    url.searchParams.set("options", `-c search_path=${schema}`);
    return openShop(
      database,
      (statement) => query(url.href, statement),
      () => connect({ connectionString: url.href }, schema),
    );
  },
});

const onSqlite = (orm, connect) => ({
  name: `${orm} on SQLite`,
  async open() {
    const database = await sqlite.create();
    const path = database.settings.database;
    const sql = async (text) => {
      const connection = new Sqlite(path);
      try {
        const statement = connection.prepare(text);
        return statement.reader ? statement.all() : statement.run();
      } finally {
        connection.close();
      }
    };
    return openShop(database, sql, () => connect(path));
  },
});

export const pgShop = onPostgres("pg", (settings) => withPg(new pg.Pool(settings)));

export const postgresShops = [
  pgShop,
  onPostgres("Kysely", (settings) => withKysely(new PostgresDialect({ pool: new pg.Pool(settings) }))),
  onPostgres("Drizzle", (settings) => {
    const pool = new pg.Pool(settings);
    return withDrizzle(drizzleOnPostgres(pool), pgTable("shipments", { id: text(), event: text() }), () => pool.end());
  }),
  onPostgres("Prisma", (settings, schema) => withPrisma("postgresql", new PrismaPg(settings, { schema }))),
];

/** Those whose handlers may wait. */
export const asynchronousShops = [
  ...postgresShops,
  onSqlite("Kysely", (path) => withKysely(new SqliteDialect({ database: new Sqlite(path) }))),
  onSqlite("Prisma", (path) => withPrisma("sqlite", new PrismaBetterSqlite3({ url: `file:${path}` }))),
];

export const synchronousShop = onSqlite("Drizzle", (path) => {
  const connection = new Sqlite(path);
  const shipments = sqliteTable("shipments", { id: sqliteText(), event: sqliteText() });
  return withDrizzle(drizzleOnSqlite(connection), shipments, () => connection.close());
});

export const shops = [...asynchronousShops, synchronousShop];
