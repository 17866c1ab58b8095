// The tables as queries see them: camel-case columns that hold only text, numbers and null.
import type { Generated } from "kysely";
import type { Rows } from "../domain/row-queries.ts";
import type { AccountProblemKind, Act, Notice, Posting, StoredEvent } from "../domain/records.ts";
import type { GapKind } from "../domain/reconciliations.ts";
import type { Role } from "../domain/roles.ts";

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
  /** The payment or refund that the key identifies. */
  ownerId: string;
}

export const JOB_STATES = ["queued", "running", "dead", "held", "done", "discarded"] as const;
export type JobState = (typeof JOB_STATES)[number];

export interface JobRow {
  id: Generated<number>;
  queue: string;
  /** A job has either an event to deliver or a task key. */
  eventSequence: number | null;
  task: string | null;
  payload: string | null;
  orderId: string | null;
  state: Generated<JobState>;
  /** When it may next be claimed: for a running job, the end of its lease. Null while it waits for another job or a person. */
  runAt: number | null;
  /** Set if the task was scheduled again while it ran: when it must next run. */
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
  /** A digest of the settings under which held notices were last read. */
  judgedUnder: string | null;
  createdAt: number;
  retiredAt: number | null;
  sweptTo: number | null;
  /** Covers only the notices that are rolled up. */
  lastCallbackAt: number | null;
  /** No lookup or listing call may be made before this, by any node. */
  nextCallAt: Generated<number>;
  /** Encrypted with the account's secrets. */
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

/** A run of failures of one activity. The row is deleted when that activity works again. */
export interface FailureRow {
  /** The account's first name, which a rename leaves alone. */
  origin: string;
  kind: AccountProblemKind;
  activity: "start payments" | "look payments up" | "list payments" | "receive callbacks" | "accept callbacks";
  count: number;
  firstAt: number;
  lastAt: number;
  /** Of the latest failure, with no secret in it. */
  reason: string;
}

export interface AccessKeyRow {
  name: string;
  digest: string;
  role: Role;
  createdAt: number;
  createdBy: string;
  revokedAt: number | null;
}

export interface SessionRow {
  digest: string;
  /** Null if it was begun with `adminKey`. */
  keyName: string | null;
  /** Binds the session to that `adminKey`. It cannot be checked without the cookie. */
  seal: string | null;
  expiresAt: number;
}

type RowTables = { [Table in keyof Rows]: Stored<Rows[Table]> };
type LogTables = { [Table in keyof Logs]: Stored<Logs[Table]> & { sequence: Generated<number> } };

export interface Tables extends RowTables, LogTables {
  meta: { name: string; value: string };
  keys: KeyRow;
  jobs: JobRow;
  /** `events` is a JSON list of types, or null for all. */
  subscribers: { name: string; events: string | null };
  accounts: AccountRow;
  rejections: RejectionRow;
  failures: FailureRow;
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
  reconciliations: {
    id: Generated<number>;
    account: string;
    startedAt: number;
    coversFrom: number | null;
    coversTo: number | null;
    /** Set if the run ignored payments in other currencies. */
    currency: string | null;
    /** Equal for two runs that found the same. */
    fingerprint: string | null;
    /** JSON. Null until the run has ended. */
    summary: string | null;
    /** JSON: unseen payments near the period's edges, which may be on the neighbouring statement. */
    undecided: string | null;
  };
  /** `page` is a JSON list of gaps of one kind. A run's gaps are numbered from 1. */
  gaps: { id: Generated<number>; reconciliationId: number; lastNumber: number; kind: GapKind; page: string };
  /** Payments that a statement showed, although by our time they fall outside its period. */
  sightings: { paymentId: string };
}
