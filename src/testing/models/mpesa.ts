import { z } from "zod";
import { sameMoney } from "../../domain/money.ts";
import { HOUR, MINUTE } from "../../domain/time.ts";
import type { PayRequest, Charge } from "../core/records.ts";
import { CAPITALS } from "../core/random.ts";
import { basic, type Call, httpsUrl, json, jsonBody, numeral, POSITIVE, Refusal, type Reply } from "../core/http.ts";
import { defineModel, type Message, DEFAULTS } from "../core/model.ts";
import { compactTime, digest, iso, major, majorNumber, unsigned } from "../core/wire.ts";

const NAIROBI_MS = 3 * HOUR;
const TOKEN_SECONDS = 3599;
const PULL_PAGE = 100;
const NO_RECORDS = "No records found or Organization Name not available";
const DONE = "The service request is processed successfully.";

const phone = numeral(/^254[17]\d{8}$/);
const callbackUrl = httpsUrl.refine((url) => !/m-?pesa|safaricom|exe|cmd|sql|query/i.test(url));
const pullTime = z
  .string()
  .regex(/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/)
  .transform((time) => Date.parse(`${time.replace(" ", "T")}+03:00`))
  .pipe(z.number());

const SIGNED = z.object({ BusinessShortCode: numeral(), Timestamp: numeral(/^\d{14}$/), Password: z.string() });
const PUSH = SIGNED.extend({
  TransactionType: z.string(),
  Amount: numeral(POSITIVE).refine((amount) => Number(amount) <= 250_000),
  PartyA: phone,
  PartyB: numeral(),
  PhoneNumber: phone,
  CallBackURL: callbackUrl,
  AccountReference: z.string().regex(/^[A-Za-z0-9]{1,12}$/),
  TransactionDesc: z.string().min(1).max(13),
});
const QUERY = SIGNED.extend({ CheckoutRequestID: z.string() });
const OWNED = z.object({ ShortCode: numeral() });
const REGISTER_C2B = OWNED.extend({
  ResponseType: z.enum(["Completed", "Cancelled"]),
  ConfirmationURL: callbackUrl,
  ValidationURL: callbackUrl,
});
const REGISTER_PULL = OWNED.extend({
  RequestType: z.literal("Pull"),
  NominatedNumber: numeral(),
  CallBackURL: httpsUrl,
});
const PULL = OWNED.extend({ StartDate: pullTime, EndDate: pullTime, OffSetValue: numeral() });
const STATUS = z.object({
  Initiator: z.string().min(1),
  SecurityCredential: z.string().min(1),
  CommandID: z.literal("TransactionStatusQuery"),
  TransactionID: z.string(),
  PartyA: numeral(),
  IdentifierType: numeral(/^4$/),
  ResultURL: callbackUrl,
  QueueTimeOutURL: callbackUrl,
  Remarks: z.string().min(1),
});

export const mpesa = defineModel({
  credentials: (random) => ({
    urlSecret: random.hex(32),
    passkey: random.hex(64),
    consumerKey: random.text(48),
    consumerSecret: random.text(64),
  }),
  settings: (random): { shortCode: string; tillNumber?: string; headOfficeNumber?: string } => ({
    shortCode: random.digits(6),
  }),
  tokens: { lifetimeSeconds: TOKEN_SECONDS, cancelsLast: true },

  open(context, account) {
    const { records, random } = context;
    const shortCode = String(account.shortCode);
    const till = account.tillNumber === undefined ? undefined : String(account.tillNumber);
    const pushShortCode = String(account.headOfficeNumber ?? shortCode);
    const lastPrompts = new Map<string, PayRequest>();
    let registered: z.infer<typeof REGISTER_C2B> | undefined;
    let pullRegistered = false;

    const refuse = (status: number, errorCode: string, errorMessage: string): Refusal =>
      new Refusal(status, { requestId: random.uuid(), errorCode, errorMessage });
    const badField = (field: string): Refusal => refuse(400, "400.002.02", `Bad Request - Invalid ${field}`);
    const newReceipt = (): string => `T${random.text(9, CAPITALS)}`;

    function guard(call: Call): void {
      if (!context.hasToken(call)) throw refuse(404, "404.001.03", "Invalid Access Token");
    }

    function readSigned<Shape extends z.infer<typeof SIGNED>>(call: Call, schema: z.ZodType<Shape>): Shape {
      const body = jsonBody(call, schema, badField);
      if (body.BusinessShortCode !== pushShortCode) throw refuse(500, "500.001.1001", "Merchant does not exist");
      const password = Buffer.from(pushShortCode + account.passkey + body.Timestamp).toString("base64");
      if (body.Password === password) return body;
      throw refuse(500, "500.001.1001", "Wrong credentials");
    }

    function readOwned<Shape extends z.infer<typeof OWNED>>(call: Call, schema: z.ZodType<Shape>): Shape {
      const body = jsonBody(call, schema, badField);
      if (body.ShortCode !== shortCode) throw badField("ShortCode");
      return body;
    }

    function token(call: Call): Reply {
      if (call.query.get("grant_type") !== "client_credentials") throw refuse(400, "400.008.02", "Invalid grant type");
      if (!context.accepts(call.headers.authorization, basic(account.consumerKey, account.consumerSecret))) {
        throw refuse(400, "400.008.01", "Invalid Authentication passed");
      }
      return json({ access_token: context.issueToken(), expires_in: String(TOKEN_SECONDS) });
    }

    function push(call: Call): Reply {
      const body = readSigned(call, PUSH);
      const type = till ? "CustomerBuyGoodsOnline" : "CustomerPayBillOnline";
      if (body.TransactionType !== type) throw badField("TransactionType");
      if (body.PartyB !== (till ?? shortCode)) throw badField("PartyB");
      const last = lastPrompts.get(body.PhoneNumber);
      if (last?.charges.length === 0 && context.now() < last.at + MINUTE) {
        throw refuse(500, "500.001.1001", "Unable to lock subscriber, a transaction is already in process");
      }
      const request = context.record(call, {
        money: { minor: BigInt(body.Amount) * 100n, currency: "KES" },
        reference: body.AccountReference,
        phone: body.PhoneNumber,
        callbackUrl: body.CallBackURL,
      });
      lastPrompts.set(body.PhoneNumber, request);
      const accepted = "Success. Request accepted for processing";
      return json({ ...idsOf(request), ResponseCode: "0", ResponseDescription: accepted, CustomerMessage: accepted });
    }

    function query(call: Call): Reply {
      const request = records.request(readSigned(call, QUERY).CheckoutRequestID);
      const charge = request?.charges[0];
      if (!charge || charge.at > call.asOf) throw refuse(500, "500.001.1001", "The transaction is being processed");
      const { ResultCode, ResultDesc } = resultOf(charge);
      const ResponseDescription = "The service request has been accepted successfully";
      return json({
        ResponseCode: "0",
        ResponseDescription,
        ...idsOf(charge.request),
        ResultCode: `${ResultCode}`,
        ResultDesc,
      });
    }

    function registerC2b(call: Call): Reply {
      const body = readOwned(call, REGISTER_C2B);
      if (registered) throw refuse(500, "500.003.1001", "Urls are already registered");
      registered = body;
      return json({ OriginatorCoversationID: random.uuid(), ResponseCode: "0", ResponseDescription: "Success" });
    }

    function registerPull(call: Call): Reply {
      readOwned(call, REGISTER_PULL);
      const [code, description] = pullRegistered
        ? ["1001", "ShortCode already Registered"]
        : ["1000", "ShortCode Registered Successfully"];
      pullRegistered = true;
      return json({
        ResponseRefID: random.uuid(),
        "Response Status": code,
        ShortCode: shortCode,
        "Response Description": description,
      });
    }

    function pull(call: Call): Reply {
      const { StartDate, EndDate, OffSetValue } = readOwned(call, PULL);
      const window = { from: Math.max(StartDate, context.now() - 48 * HOUR), to: Math.min(EndDate + 999, call.asOf) };
      const all = records.payments.page({ ...window, limit: Infinity }).rows;
      const rows = all.slice(Number(OffSetValue), Number(OffSetValue) + PULL_PAGE);
      const ResponseRefID = random.uuid();
      if (all.length === 0) return json({ ResponseRefID, ResponseCode: "1001", ResponseMessage: NO_RECORDS });
      // A page past the end is an error.
      if (rows.length === 0) return json({ ResponseRefID, ResponseCode: "500", ResponseMessage: "Failed" }, 500);
      const listed = rows.map((payment) => ({
        transactionId: payment.id,
        trxDate: `${iso(payment.at + NAIROBI_MS).slice(0, 19)}+03:00`,
        msisdn: BigInt(payment.phone),
        sender: "MPESA",
        transactiontype: till ? "c2b-buy-goods-debit" : "c2b-pay-bill-debit",
        billreference: billReference(payment),
        amount: major(payment.money),
        organizationname: "Example Shop",
      }));
      return json({
        ResponseRefID,
        ResponseCode: "1000",
        ResponseMessage: "Success",
        Response: [listed],
        TotalRecords: all.length,
      });
    }

    function status(call: Call): Reply {
      const body = jsonBody(call, STATUS, badField);
      if (body.PartyA !== shortCode) throw badField("PartyA");
      const payment = records.chargeById.get(body.TransactionID);
      const ids = conversation();
      const outcome =
        payment?.paid && payment.at <= call.asOf
          ? completed("T000000000", {
              DebitPartyName: `${payment.phone} - Example Customer`,
              CreditPartyName: `${shortCode} - Example Shop`,
              ReasonType: till ? "Pay Merchant" : "Pay Bill Online",
              TransactionStatus: "Completed",
              FinalisedTime: BigInt(localTime(payment.at)),
              Amount: majorNumber(payment.money),
              ReceiptNo: payment.id,
            })
          : { ResultCode: "R000002", ResultDesc: "The transaction does not exist.", TransactionID: "T000000000" };
      const render = unsigned({ Result: { ResultType: 0, ...ids, ...outcome } });
      context.send({ name: "status-result", url: body.ResultURL, render });
      return json({ ...ids, ResponseCode: "0", ResponseDescription: "Accept the service request successfully." });
    }

    function conversation(): object {
      return { OriginatorConversationID: random.uuid(), ConversationID: `AG_${random.hex(28)}` };
    }

    function billReference({ request }: Charge): string {
      return till ? "" : (request.reference ?? "");
    }

    function c2b(payment: Charge, name: string, url: string | undefined): Message {
      const body = {
        TransactionType: till ? "Customer Merchant Payment" : "Pay Bill",
        TransID: payment.id,
        TransTime: localTime(payment.at),
        TransAmount: major(payment.money),
        BusinessShortCode: shortCode,
        BillRefNumber: billReference(payment),
        InvoiceNumber: "",
        OrgAccountBalance: "",
        ThirdPartyTransID: "",
        MSISDN: digest("sha256", payment.phone),
        FirstName: "EXAMPLE",
      };
      return { name, route: name, url, render: unsigned(body) };
    }

    return {
      market: {
        currency: "KES",
        amount: "1450.00",
        needs: ["phone"],
        phonePattern: "25471#######",
        // A prompt is answered once and in full. At a paybill the customer can also type its reference by hand.
        supports: {
          ...DEFAULTS,
          listing: true,
          refunds: "whole",
          unsolicited: till ? "bare" : "typed",
          secondPayment: !till,
          otherAmount: !till,
          failureThenSuccess: !till,
        },
      },
      guard,
      routes: [
        ["GET /oauth/v1/generate", "token", token],
        ["POST /mpesa/stkpush/v1/processrequest", "start", push],
        ["POST /mpesa/stkpushquery/v1/query", "lookup", query],
        ["POST /mpesa/transactionstatus/v1/query", "lookup", status],
        ["POST /mpesa/c2b/v2/registerurl", "other", registerC2b],
        ["POST /pulltransactions/v1/register", "other", registerPull],
        ["POST /pulltransactions/v1/query", "listing", pull],
      ],
      statusWords: /(?<="ResultCode":")[^"]+/g,
      throttled: { requestId: "", errorCode: "500.003.02", errorMessage: "System is busy. Please try again later." },
      newIds: () => ({ providerRef: `ws_CO_${dayFirst(context.now())}${random.digits(12)}`, token: random.uuid() }),
      transactionId: newReceipt,
      refundId: newReceipt,
      onCharge(charge) {
        const prompted =
          charge.first &&
          !charge.request.unsolicited &&
          (!charge.paid || sameMoney(charge.money, charge.request.money));
        const messages = prompted ? [stk(charge)] : [];
        if (!charge.paid) return messages;
        if (registered && !prompted) messages.push(c2b(charge, "c2b-validation", registered.ValidationURL));
        return [...messages, c2b(charge, "c2b-confirmation", registered?.ConfirmationURL)];
      },
      onRefund({ id, payment, money, at }) {
        const outcome = completed(id, {
          Amount: majorNumber(money),
          TransCompletedTime: BigInt(localTime(at)),
          OriginalTransactionID: payment.id,
          CreditPartyPublicName: `${payment.phone} - Example Customer`,
          DebitPartyPublicName: `${shortCode} - Example Shop`,
        });
        const render = unsigned({ Result: { ResultType: 0, ...conversation(), ...outcome } });
        return [{ name: "reversal-result", route: "reversal-result", render }];
      },
    };
  },
});

function localTime(time: number): string {
  return compactTime(time + NAIROBI_MS);
}

function dayFirst(time: number): string {
  return localTime(time).replace(/^(\d{4})(\d\d)(\d\d)/, "$3$2$1");
}

function idsOf(request: PayRequest): object {
  return { MerchantRequestID: request.token, CheckoutRequestID: request.providerRef };
}

function resultOf(charge: Charge): { ResultCode: number; ResultDesc: string } {
  if (charge.cancelled) return { ResultCode: 1032, ResultDesc: "Request cancelled by user" };
  if (!charge.paid) return { ResultCode: 1, ResultDesc: "The balance is insufficient for the transaction." };
  // Whoever paid another amount ignored the prompt, and typed its reference by hand.
  if (!sameMoney(charge.money, charge.request.money)) return { ResultCode: 1037, ResultDesc: "No response from user." };
  return { ResultCode: 0, ResultDesc: DONE };
}

function stk(charge: Charge): Message {
  const Item = [
    { Name: "Amount", Value: majorNumber(charge.money) },
    { Name: "MpesaReceiptNumber", Value: charge.id },
    { Name: "Balance" },
    { Name: "TransactionDate", Value: BigInt(localTime(charge.at)) },
    { Name: "PhoneNumber", Value: BigInt(charge.phone) },
  ];
  const stkCallback = {
    ...idsOf(charge.request),
    ...resultOf(charge),
    CallbackMetadata: charge.paid ? { Item } : undefined,
  };
  return { name: "stk", route: "stk", url: charge.request.callbackUrl, render: unsigned({ Body: { stkCallback } }) };
}

function completed(TransactionID: string, parameters: Record<string, unknown>): object {
  const ResultParameter = Object.entries(parameters).map(([Key, Value]) => ({ Key, Value }));
  return { ResultCode: 0, ResultDesc: DONE, TransactionID, ResultParameters: { ResultParameter } };
}
