import {
  constants,
  createDecipheriv,
  generateKeyPairSync,
  type KeyPairKeyObjectResult,
  privateDecrypt,
} from "node:crypto";
import { z } from "zod";
import { DAY } from "../../domain/time.ts";
import { outcomeOf, type Charge } from "../core/records.ts";
import { type Call, json, jsonBody, Refusal, type Reply, toJson } from "../core/http.ts";
import { defineModel, DEFAULTS } from "../core/model.ts";
import { hmac, iso, major, moneyOf, walletReceipt } from "../core/wire.ts";

const TOKEN_SECONDS = 180;
/** Countries whose national numbers are known to have nine digits. */
const PHONES: Record<string, string> = {
  UG: "25675#######",
  KE: "25473#######",
  ZM: "26097#######",
  TZ: "25568#######",
  RW: "25073#######",
  MW: "26599#######",
};

interface Settings {
  country: string;
  currency: string;
  privateKey?: string | string[];
  apiVersion?: string | number;
  encryption?: boolean;
}

const TOKEN = z.object({
  client_id: z.string(),
  client_secret: z.string(),
  grant_type: z.literal("client_credentials"),
});

const status = (success: boolean, message: string, result_code: string, response?: string): object => ({
  code: success ? "200" : "400",
  message,
  result_code,
  response_code: response && `DP008000010${response}`,
  success,
});
/** Airtel refuses with HTTP 200. */
const refuse = (message: string, code: string, response?: string): Refusal =>
  new Refusal(200, { status: status(false, message, code, response) });
const badField = (field: string): Refusal => refuse(`Field validation failed: ${field}`, "ESB000008");
const badClient = (): Refusal => new Refusal(400, { error: "invalid_client", error_description: "Invalid client" });

export const airtelMoney = defineModel({
  credentials: (random) => ({ urlSecret: random.hex(32), clientId: random.uuid(), clientSecret: random.uuid() }),
  settings: (): Settings => ({ country: "UG", currency: "UGX" }),
  tokens: { lifetimeSeconds: TOKEN_SECONDS },

  open(context, account) {
    const { records, random } = context;
    const [country, currency] = [account.country.toUpperCase(), account.currency.toUpperCase()];
    const version = String(account.apiVersion ?? 1).slice(-1);
    const [callbackKey] = [account.privateKey].flat();
    const known = PHONES[country];
    let keys: KeyPairKeyObjectResult | undefined;

    const PAYMENT = z.object({
      reference: z.string().min(1).max(25),
      subscriber: z.object({
        country: z.literal(country),
        currency: z.literal(currency),
        msisdn: z.coerce.string().regex(known ? /^[1-9]\d{8}$/ : /^\d{7,10}$/),
      }),
      transaction: z.object({
        amount: z.number().positive(),
        country: z.literal(country),
        currency: z.literal(currency),
        id: z.string().regex(/^[A-Za-z0-9]{1,64}$/),
      }),
    });

    function token(call: Call): Reply {
      const { client_id, client_secret } = jsonBody(call, TOKEN, badClient);
      if (client_id !== account.clientId || !context.accepts(client_secret, account.clientSecret)) throw badClient();
      return json({ access_token: context.issueToken(), expires_in: String(TOKEN_SECONDS), token_type: "bearer" });
    }

    function guard(call: Call): void {
      if (!context.hasToken(call)) {
        throw new Refusal(401, {
          error: "invalid_token",
          error_description: "The access token is invalid or has expired",
        });
      }
      if (call.headers["x-country"] !== country) throw refuse("Invalid country", "ROUTER006");
      if (call.headers["x-currency"] !== currency) throw refuse("Invalid currency", "ROUTER112");
    }

    function encryptionKey(): Reply {
      keys ??= generateKeyPairSync("rsa", { modulusLength: 1024 });
      const key = keys.publicKey.export({ type: "spki", format: "der" }).toString("base64");
      const data = { key_id: 1, key, valid_upto: iso(context.now() + 30 * DAY) };
      return json({ data, status: status(true, "SUCCESS", "ESB000010") });
    }

    function pay(call: Call): Reply {
      if ((account.encryption ?? version === "2") && signedBody(call, keys) !== call.body) {
        throw refuse("Forbidden: the signature and the payload differ", "ESB000011", "26");
      }
      const { subscriber, transaction } = jsonBody(call, PAYMENT, badField);
      const { id } = transaction;
      if (records.request(id)) throw refuse("A transaction with this id already exists", "ESB000041");
      const money = moneyOf(String(transaction.amount), currency, badField);
      context.record(call, { money, reference: id, phone: (known?.slice(0, 3) ?? "") + subscriber.msisdn });
      return json({
        data: { transaction: { id, status: "Success." } },
        status: status(true, "SUCCESS", "ESB000010", "06"),
      });
    }

    function lookUp({ params, asOf }: Call): Reply {
      const request = records.request(params.id);
      if (!request) throw refuse("Transaction not found", "ESB000045", "25");
      const charge = outcomeOf(request, asOf);
      const [word, response] = !charge
        ? ["TIP", "06"]
        : charge.paid
          ? ["TS", "01"]
          : ["TF", charge.cancelled ? "05" : "07"];
      const transaction = {
        airtel_money_id: charge?.id,
        id: request.providerRef,
        message: charge && prose(charge),
        status: word,
      };
      return json({ data: { transaction }, status: status(word !== "TF", "SUCCESS", "ESB000010", response) });
    }

    return {
      market: {
        currency,
        amount: "5000",
        needs: ["phone"],
        phonePattern: known ?? "25675#######",
        supports: { ...DEFAULTS, hints: true },
      },
      guard,
      routes: [
        ["POST /auth/oauth2/token", "token", token],
        ["GET /v1/rsa/encryption-keys", "other", encryptionKey],
        [`POST /merchant/v${version}/payments/`, "start", pay],
        ["GET /standard/v1/payments/:id", "lookup", lookUp],
      ],
      statusWords: /(?<="status":")[^"]+/g,
      newIds: ({ reference }) => ({ providerRef: reference ?? random.text(12) }),
      transactionId: () => walletReceipt(context.now(), random),
      onCharge(charge) {
        const transaction = {
          id: charge.request.providerRef,
          message: prose(charge),
          status_code: charge.paid ? "TS" : "TF",
          airtel_money_id: charge.id,
        };
        const hashUnder = (key: string): string => hmac("sha256", key, toJson(transaction), "base64");
        const body = (forged: boolean): string =>
          toJson({ transaction, hash: callbackKey && hashUnder(forged ? "a guess" : callbackKey) });
        return [{ name: "collection", render: ({ forged }) => ({ body: body(forged) }) }];
      },
    };
  },
});

function prose({ paid, money, id }: Charge): string {
  return paid ? `Paid ${money.currency} ${major(money)} to EXAMPLE SHOP. Trans ID ${id}.` : "Transaction failed.";
}

/** The body that `x-signature` holds, or null if the headers cannot be decrypted. */
function signedBody({ headers }: Call, keys: KeyPairKeyObjectResult | undefined): string | null {
  if (!keys) return null;
  try {
    // Node.js will not undo PKCS#1 v1.5 padding, which ends at the first zero after the leading one.
    const wrapped = Buffer.from(headers["x-key"] ?? "", "base64");
    const padded = privateDecrypt({ key: keys.privateKey, padding: constants.RSA_NO_PADDING }, wrapped);
    const [key = "", iv = ""] = padded.toString("latin1", padded.indexOf(0, 1) + 1).split(":");
    const decipher = createDecipheriv("aes-256-cbc", Buffer.from(key, "base64"), Buffer.from(iv, "base64"));
    return decipher.update(headers["x-signature"] ?? "", "base64", "utf8") + decipher.final("utf8");
  } catch {
    return null;
  }
}
