// Converts the rows that booking writes to columns, and back.
import type { Rows } from "../domain/row-queries.ts";
import type { Task } from "../domain/records.ts";
import type { KeyRow, Logs, Stored } from "./tables.ts";

export type Written = Rows & Logs & { keys: KeyRow; tasks: Task };

type Kind = "text" | "integer" | "money" | "flag" | "json";
export type Value = string | number | bigint | null;

export interface Column {
  field: string;
  name: string;
  kind: Kind;
  mutable: boolean;
}

/** The types force each field to be listed, as either fixed or changing. */
function columns<Row>() {
  return <Fixed extends keyof Row>(
    fixed: Record<Fixed, Kind>,
    changing: Record<Exclude<keyof Row, Fixed>, Kind>,
  ): Column[] =>
    [fixed, changing].flatMap((fields) =>
      Object.entries<Kind>(fields).map(([field, kind]) => {
        const name = field.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
        return { field, name, kind, mutable: fields === changing };
      }),
    );
}

const [text, integer, money, flag, json] = ["text", "integer", "money", "flag", "json"] as const;

// prettier-ignore
export const COLUMNS: { [Table in keyof Written]: Column[] } = {
  orders: columns<Written["orders"]>()(
    { id: text, reference: text, normalised: text, currency: text, metadata: json, createdAt: integer },
    {
      amountMinor: money, status: text, version: integer, paidMinor: money, refundedMinor: money, forgivenMinor: money,
      late: flag, expiresAt: integer, dueAt: integer, expiredAt: integer, entered: json, firstTerms: text,
    },
  ),
  attempts: columns<Written["attempts"]>()(
    {
      id: text, orderId: text, orderReference: text, account: text, amountMinor: money, currency: text,
      idempotencyKey: text, requestDigest: text, followed: flag, codeTravels: flag, phone: text, createdAt: integer,
    },
    {
      status: text, providerRef: text, redirectUrl: text, prompt: text, qrCode: text, details: json, starting: flag,
      asking: flag, ceilingMinor: money, failure: json, paymentId: text,
    },
  ),
  payments: columns<Written["payments"]>()(
    { id: text, account: text, identity: text, currency: text, source: text, createdAt: integer },
    {
      amountMinor: money, provisional: flag, expected: json, expectedFrom: integer, expectedTo: integer,
      pairedWith: text, pairedFrom: text, mergedInto: text, another: flag, reviewAt: integer,
      transactionId: text, providerRef: text, moreKeys: json, refundedMinor: money, feeMinor: money, feeCurrency: text,
      reference: text, typed: flag, payerPhone: text, payerName: text, payerEmail: text, state: text, orderId: text,
      orderReference: text, attemptId: text, waitingFor: text, pinned: flag, late: flag, unassignments: integer,
      paidAt: integer, timeAssumed: flag, seenAt: integer,
    },
  ),
  refunds: columns<Written["refunds"]>()(
    { id: text, account: text, currency: text, source: text, refundedAt: integer, createdAt: integer },
    { paymentId: text, idempotencyKey: text, amountMinor: money, key: text, entryKey: text, transactionId: text, undoneAt: integer },
  ),
  cases: columns<Written["cases"]>()(
    { id: text, subject: text },
    {
      kind: text, state: text, occurrence: integer, account: text, transactionId: text, paymentId: text,
      orderReference: text, amountMinor: money, currency: text, detail: text, facts: json, openedAt: integer,
      resolvedAt: integer, resolvedBy: text, note: text,
    },
  ),
  holds: columns<Written["holds"]>()({ id: text, token: text, subject: text, account: text }, { tokens: json, content: json }),
  keys: columns<Written["keys"]>()({ account: text, kind: text, value: text, ownerId: text }, {}),
  postings: columns<Written["postings"]>()(
    {
      kind: text, debit: text, credit: text, amountMinor: money, currency: text, paymentId: text, orderId: text,
      postedAt: integer,
    },
    {},
  ),
  events: columns<Written["events"]>()({ id: text, type: text, orderId: text, data: text, held: text, createdAt: integer }, {}),
  notices: columns<Written["notices"]>()(
    {
      account: text, source: text, route: text, attemptId: text, contentType: text, body: text, addresses: text,
      doubt: text, outcome: text, detail: text, paymentId: text, orderId: text, subject: text, receivedAt: integer,
      dealtAt: integer,
    },
    {},
  ),
  acts: columns<Written["acts"]>()({ actor: text, action: text, target: text, orderId: text, note: text, actedAt: integer }, {}),
  tasks: columns<Written["tasks"]>()({ queue: text, key: text, payload: json, runAt: integer }, {}),
};

// Templates for decoded rows. V8 makes an object slow if it gains many fields one by one, but not a parsed one.
const BLANKS = JSON.parse(
  JSON.stringify(COLUMNS, (_table, value: unknown) =>
    Array.isArray(value) ? Object.fromEntries((value as Column[]).map(({ field }) => [field, null])) : value,
  ),
) as Record<keyof Written, Record<string, unknown>>;

export function encode(row: object, { field, kind }: Column): Value {
  const value = (row as Record<string, unknown>)[field];
  if (value === null) return null;
  if (kind === "flag") return value ? 1 : 0;
  return kind === "json" ? JSON.stringify(value) : (value as Value);
}

function decodeValue(value: unknown, kind: Kind): unknown {
  if (value === null || kind === "text") return value;
  // A number may have come as its text.
  if (kind === "integer") return Number(value);
  if (kind === "money") return BigInt(value as number);
  return kind === "flag" ? Number(value) === 1 : JSON.parse(value as string);
}

export function decode<Table extends keyof Written>(table: Table, stored: Stored<Written[Table]>): Written[Table] {
  const row: Record<string, unknown> = { ...BLANKS[table] };
  for (const { field, kind } of COLUMNS[table])
    row[field] = decodeValue((stored as Record<string, unknown>)[field], kind);
  return row as unknown as Written[Table];
}

export async function fetchAll<Table extends keyof Written>(
  table: Table,
  query: { execute(): Promise<Stored<Written[Table]>[]> },
): Promise<Written[Table][]> {
  return (await query.execute()).map((row) => decode(table, row));
}

/** As `decode`, from values in the order of the table's columns. */
export function decodeValues<Table extends keyof Written>(table: Table, values: unknown[]): Written[Table] {
  const row: Record<string, unknown> = { ...BLANKS[table] };
  let position = 0;
  for (const { field, kind } of COLUMNS[table]) row[field] = decodeValue(values[position++], kind);
  return row as unknown as Written[Table];
}

export function namesOf(list: Column[]): string {
  return list.map(({ name }) => name).join(", ");
}
