import { createHmac } from "node:crypto";
import type { Charge } from "../core/records.ts";
import { CAPITALS } from "../core/random.ts";
import { toJson } from "../core/http.ts";
import { defineModel, type Message, DEFAULTS } from "../core/model.ts";
import { iso, major } from "../core/wire.ts";

type Word = string | number | boolean;

interface Settings {
  header?: string;
  hash?: string;
  encoding?: "hex" | "base64" | "base64url";
  prefix?: string;
  units?: "major" | "minor";
  currency?: string;
  fields?: Record<string, string>;
  statuses?: Record<string, Word | Word[]>;
}

const WORDS = { success: "success", failure: "failed", refund: "refunded" };

/** A sender that only signs and sends. It has no API. */
export const hmacSender = defineModel({
  credentials: (random) => ({ secret: random.hex(64) }),
  settings: (): Settings => ({}),

  open({ random }, account) {
    const { header = "x-signature", hash = "sha256", encoding = "hex", prefix = "", fields = {} } = account;
    const newId = (): string => `TX${random.text(12, CAPITALS)}`;

    function message(
      meaning: keyof typeof WORDS,
      { id, money, at }: Pick<Charge, "id" | "money" | "at">,
      { request, phone, id: originalTransactionId }: Charge,
    ): Message<{ secret: string }> {
      const facts = {
        transactionId: id,
        originalTransactionId: meaning === "refund" ? originalTransactionId : undefined,
        reference: request.reference,
        amount: account.units === "minor" ? money.minor : major(money),
        currency: money.currency,
        status: [account.statuses?.[meaning]].flat()[0] ?? WORDS[meaning],
        paidAt: fields.paidAt && iso(at),
        payerPhone: fields.payerPhone && `+${phone}`,
      };
      const tree = {};
      for (const [fact, value] of Object.entries(facts)) {
        if (value !== undefined) setAtPath(tree, (fields[fact] ?? fact).split("."), value);
      }
      const body = toJson(tree);
      const sign = (secret: string): string => prefix + createHmac(hash, secret).update(body).digest(encoding);
      return {
        name: WORDS[meaning],
        render: ({ credentials }) => ({ body, headers: { [header]: sign(credentials.secret) } }),
      };
    }

    return {
      market: {
        currency: account.currency ?? "KES",
        amount: "1450",
        needs: [],
        phonePattern: "25471#######",
        supports: {
          ...DEFAULTS,
          start: false,
          lookup: false,
          refunds: "part",
          unsolicited: "sent",
          secondPayment: true,
          otherAmount: true,
          failureThenSuccess: true,
        },
      },
      routes: [],
      newIds: ({ reference }) => ({ providerRef: reference ?? newId() }),
      transactionId: newId,
      refundId: newId,
      onCharge: (charge) => [message(charge.paid ? "success" : "failure", charge, charge)],
      onRefund: (refund) => [message("refund", refund, refund.payment)],
    };
  },
});

function setAtPath(tree: Record<string, unknown>, [key = "", ...rest]: string[], value: unknown): void {
  if (rest.length === 0) tree[key] = value;
  else setAtPath((Object.hasOwn(tree, key) ? tree[key] : (tree[key] = {})) as Record<string, unknown>, rest, value);
}
