// The tables as queries see them: camel-case columns that hold only text, numbers and null.
import type { Generated } from "kysely";
import type { Rows } from "../domain/row-queries.ts";
import type { Act, Notice, Posting, StoredEvent } from "../domain/records.ts";
import type { ReconciliationTables } from "./reconciliation/runs.ts";
import type { AccessKeyRow, SessionRow } from "./records/access.ts";

type StoredValue<Value> = Value extends bigint | boolean ? number : Value extends object ? string : Value;
export type Stored<Row> = { [Column in keyof Row]: StoredValue<Row[Column]> };

/** Rows that are only ever appended. Each is numbered by `sequence`. */
export interface Logs {
  postings: Posting;
  events: StoredEvent;
  notices: Notice;
  acts: Act;
}

export interface KeyRow {
  account: string;
  kind: string;
  value: string;
  /** The payment or refund that it names. */
  ownerId: string;
}

export const JOB_STATES = ["queued", "running", "dead", "held", "done", "discarded"] as const;
export type JobState = (typeof JOB_STATES)[number];

interface JobRow {
  id: Generated<number>;
  queue: string;
  /** A delivery has an event, and our own work has a task. */
  eventSequence: number | null;
  task: string | null;
  payload: string | null;
  orderId: string | null;
  state: Generated<JobState>;
  /** When it may next be claimed: for a running job, the end of its lease. Null while it waits for another job or a person. */
  runAt: number | null;
  /** When a task that was called for while it ran must run again. */
  againAt: number | null;
  tries: Generated<number>;
  lease: string | null;
  /** JSON: the last few failures. */
  errors: string | null;
  createdAt: number;
  finishedAt: number | null;
}

export interface AccountRow {
  name: string;
  origin: string;
  provider: string;
  /** JSON: digests of the values that name the merchant. */
  identities: string;
  /** A digest of the settings that held notices were last judged under. */
  judgedUnder: string | null;
  createdAt: number;
  retiredAt: number | null;
  sweptTo: number | null;
  /** As far as the notices are rolled up. */
  lastCallbackAt: number | null;
  /** No lookup or listing call may be made before this, by any node. */
  nextCallAt: Generated<number>;
  /** Sealed under the account's secrets. */
  token: string | null;
  tokenExpiresAt: number | null;
  /** A node is fetching the token, and has until then. */
  tokenClaimedUntil: number | null;
}

export interface RejectionRow {
  account: string;
  /** The sample is a ring of a few slots for each account. */
  slot: number;
  reason: string;
  address: string | null;
  bytes: number;
  rejectedAt: number;
}

export type Tables = { [Table in keyof Rows]: Stored<Rows[Table]> } & {
  [Table in keyof Logs]: Stored<Logs[Table]> & { sequence: Generated<number> };
} & ReconciliationTables & {
    meta: { name: string; value: string };
    keys: KeyRow;
    jobs: JobRow;
    /** `events` is a JSON list of types, or null for all. */
    subscribers: { name: string; events: string | null };
    accounts: AccountRow;
    rejections: RejectionRow;
    accessKeys: AccessKeyRow;
    sessions: SessionRow;
    /** How far each log is rolled up. */
    rollups: { log: string; mark: number };
    /** All that has been posted from one ledger account to another. */
    flows: { debit: string; credit: string; currency: string; amountMinor: number };
    /** Sums for each quarter of an hour, which only raw SQL reads and writes. */
    takings: { quarter: number; ledgerAccount: string; currency: string };
    /** An index of the events, which would cost too much if it were kept in their commit. */
    orderEvents: { orderId: string; sequence: number };
    /** Counts by the hour, of things that leave no lasting row of their own. */
    tallies: { hour: number; account: string; name: string; count: number };
  };
