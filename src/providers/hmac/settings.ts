import currencyCodes from "currency-codes";
import { z } from "zod";
import { secrets } from "../shared/secrets.ts";

const path = z.string().regex(/^[^.]+(?:\.[^.]+)*$/, "must be a path such as data.amount");
const word = z.union([z.string().min(1), z.number(), z.boolean()]).transform((value) => String(value).toLowerCase());
const words = z.union([word.transform((one) => [one]), z.array(word)], { error: "must be a word or a list of words" });

/** Where a body keeps each fact. */
export const layout = z.strictObject({
  fields: z
    .strictObject({
      transactionId: path.default("transactionId"),
      originalTransactionId: path.default("originalTransactionId"),
      reference: path.default("reference"),
      amount: path.default("amount"),
      currency: path.default("currency"),
      status: path.default("status"),
      fee: path.optional(),
      paidAt: path.optional(),
      payerPhone: path.optional(),
      payerName: path.optional(),
    })
    .prefault({}),
  statuses: z
    .strictObject({
      success: words.default(["success"]),
      failure: words.default(["failed"]),
      refund: words.default(["refunded"]),
    })
    .refine((lists) => {
      const all = Object.values(lists).flatMap((list) => [...new Set(list)]);
      return new Set(all).size === all.length;
    }, "must not give one word two meanings")
    .prefault({}),
  units: z.enum(["major", "minor"]).default("major"),
  /** For a sender whose bodies name no currency. */
  currency: z.enum(currencyCodes.codes(), { error: "must be an ISO 4217 code, such as KES" }).optional(),
});

export const settings = layout.extend({
  secret: secrets(),
  header: z
    .string()
    .regex(/^[\w-]+$/, "must be the name of a header")
    .toLowerCase()
    .default("x-signature"),
  hash: z.enum(["sha1", "sha256", "sha384", "sha512"]).default("sha256"),
  encoding: z.enum(["hex", "base64", "base64url"]).default("hex"),
  prefix: z.string().default(""),
});

export type Layout = z.output<typeof layout>;
