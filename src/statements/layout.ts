import currencyCodes from "currency-codes";
import { z } from "zod";
import { isTimezone } from "../domain/time.ts";

const text = z.string().min(1);
const texts = z.union([text, z.array(text).min(1)]);

// YAML reads `status: 200` and `status: true` as a number and a boolean.
const value = z.union([z.string(), z.number(), z.boolean()]);
const values = z.union([value, z.array(value).min(1)]);

/** A header name, or several: then each row gives the first of those cells that is not empty. */
const column = z.union([
  texts,
  z.strictObject({
    name: texts,
    /** Where the name repeats: the column that this one stands next to. */
    beside: text.optional(),
    /** Take only what follows this text in the cell, and nothing if it is absent. */
    after: text.optional(),
    /** Take only what precedes the first of these texts. */
    before: texts.optional(),
  }),
]);

const columns = z.strictObject({
  transactionId: column,
  /** The date, with or without the time of day. */
  time: column,
  /** Signed, unless there is `amountOut`. */
  amount: column,
  /** The time of day, where it has a column of its own. */
  clock: column.optional(),
  /** Money going out, where it has a column of its own. */
  amountOut: column.optional(),
  currency: column.optional(),
  fee: column.optional(),
  feeCurrency: column.optional(),
  reference: column.optional(),
  /** A second key of the payment: see `Report.providerRef`. */
  providerRef: column.optional(),
  /** On a refund whose `transactionId` is its own: the payment's id. */
  originalTransactionId: column.optional(),
  /** On a refund whose `transactionId` is the payment's: its own id. */
  refundId: column.optional(),
  /** On a payment: how much of it has been refunded so far. */
  refundedSoFar: column.optional(),
  /** On a payment: the price. Whatever was paid above it is a fee that the payer bore, and is not counted. */
  requestedAmount: column.optional(),
  /** On a payment: the number that received it. */
  merchantNumber: column.optional(),
  payerPhone: column.optional(),
  payerName: column.optional(),
  payerEmail: column.optional(),
  status: column.optional(),
  type: column.optional(),
  subtype: column.optional(),
});

const rule = z.strictObject({
  status: values.optional(),
  type: values.optional(),
  /** Whole words somewhere in the type. */
  typeHas: texts.optional(),
  subtype: values.optional(),
  money: z.enum(["in", "out"]).optional(),
  /** docs/statements.md explains each kind. */
  is: z.enum([
    "payment",
    "fee",
    "refund",
    "full_refund",
    "reversed_payment",
    "uncaptured",
    "transfer",
    "total",
    "ignored",
    "unknown",
  ]),
});

export const statementLayoutSchema = z
  .strictObject({
    name: text,
    columns,
    /** Keys of `columns` that a file may lack. */
    optional: z.array(columns.keyof().exclude(["transactionId", "amount"])).optional(),
    /** Further header names that a file must have, and names that it must not have, to tell two layouts apart. */
    with: z.array(text).optional(),
    without: z.array(text).optional(),
    /** The first rule that fits says what a row is, and a row that none fits is reported. Default: all are payments. */
    rows: z.array(rule).min(1).optional(),
    /** The labels under which the rows above the header state the file's own facts. */
    labels: z
      .strictObject({ merchantNumber: text, from: text, to: text, totalIn: text, totalOut: text, currency: text })
      .partial()
      .optional(),
    currency: text.refine((code) => currencyCodes.code(code), "Use an ISO 4217 code such as XOF.").optional(),
    /** The zone of times that name none. Default: the account's. */
    timezone: text.refine(isTimezone, "Use a zone such as Africa/Dakar.").optional(),
    /**
     * How to read 03/04/2026 if no other date in the file tells. `day-first-if-padded` leaves 3/4/2026 in doubt, since
     * that is how an American spreadsheet writes it.
     */
    dateOrder: z.enum(["day-first", "day-first-if-padded", "month-first"]).optional(),
    /** How to read 1,234 and 1.234 if no other amount in the file tells. */
    decimalMark: z.enum([".", ","]).optional(),
    /** The amount is net: the payment is the amount plus the fee. */
    amountIsNet: z.boolean().optional(),
    /** Customers type the reference. */
    typed: z.boolean().optional(),
    /** The letter case of transaction ids, where the provider ignores it. */
    idCase: z.enum(["upper", "lower"]).optional(),
  })
  .superRefine((layout, context) => {
    const complain = (path: string[], message: string): void => context.addIssue({ code: "custom", path, message });
    for (const role of ["status", "type", "subtype"] as const) {
      const tested = layout.rows?.some((row) => row[role] !== undefined || (role === "type" && row.typeHas));
      if (tested && !layout.columns[role]) complain(["columns", role], `Name the column that rows test as ${role}.`);
      // Otherwise failed rows and payouts would be read as payments.
      if (!tested && layout.columns[role]) complain(["rows"], `Add a rule such as { ${role}: success, is: payment }.`);
    }
    if (layout.amountIsNet && (!layout.columns.fee || layout.optional?.includes("fee"))) {
      complain(["columns", "fee"], "A net amount needs the fee's column.");
    }
  });

/** How one kind of statement file is laid out. It is plain data, so a user can write one in the configuration. */
export type StatementLayout = z.infer<typeof statementLayoutSchema>;
