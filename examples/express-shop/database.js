import Database from "better-sqlite3";
import { Kysely, SqliteDialect } from "kysely";

const database = new Database("shop.db").exec(`
  create table if not exists products (id text primary key, price text not null, stock integer not null);
  create table if not exists paidonce_handled (
    subscriber text not null,
    event_id text not null,
    primary key (subscriber, event_id)
  );
  insert or ignore into products values ('kikoi', '1450.00', 10);
`);

export const db = new Kysely({ dialect: new SqliteDialect({ database }) });
