import { createHmac } from "node:crypto";
import { json } from "node:stream/consumers";
import { alternate } from "../alternate.ts";
import { Run } from "../contenders/contender.ts";
import { movedBy } from "../contenders/paidonce.ts";
import {
  AUTHORIZED,
  checkBalances,
  checkVerifies,
  createOrders,
  DATABASES,
  major,
  serve,
  type Server,
  startOutsideWorld,
  usualSettings,
} from "../contenders/server.ts";
import { post, sendAll } from "../load.ts";
import { callbacksFor, paystackCallback, type Sale, total } from "../sales.ts";
import type { Scenario } from "../scenario.ts";
import { cellsOf, salesFor, timeLoad } from "../time-load.ts";

const SECRET = "0123456789abcdef0123456789abcdef";

interface Rail {
  server: Server;
  callbackFor(sale: Sale): Buffer;
  moved: Record<string, number>;
}

const RAILS: Record<string, (run: Run, settings: object, sales: Sale[]) => Promise<Rail>> = {
  async Paystack(run, settings, sales) {
    const server = await serve(run, settings);
    await createOrders(server, sales);
    return { server, callbackFor: paystackCallback, moved: movedBy(sales) };
  },

  async Wave(run, settings, sales) {
    const server = await serve(run, { ...settings, accounts: { dakar: { provider: "wave", webhookSecret: SECRET } } });
    await createOrders(server, sales, "XOF");
    const callbackFor = ({ reference, transactionId, amount }: Sale): Buffer => {
      const [now, time] = [new Date().toISOString(), Math.floor(Date.now() / 1000)];
      const data = {
        id: `cos-${reference.slice(-13)}`,
        amount: String(amount / 100),
        checkout_status: "complete",
        client_reference: reference,
        currency: "XOF",
        error_url: "https://shop.example.com/error",
        last_payment_error: null,
        business_name: "Example",
        payment_status: "succeeded",
        success_url: "https://shop.example.com/success",
        wave_launch_url: `https://pay.example.com/c/cos-${reference.slice(-13)}`,
        when_completed: now,
        when_created: now,
        when_expires: now,
        transaction_id: `T${reference.slice(6, 16).toUpperCase()}`,
      };
      const body = JSON.stringify({ id: `AE_${transactionId}`, type: "checkout.session.completed", data });
      return post(
        "/hooks/dakar",
        { "wave-signature": `t=${time},v1=${createHmac("sha256", SECRET).update(`${time}${body}`).digest("hex")}` },
        body,
      );
    };
    return { server, callbackFor, moved: { "provider:dakar": total(sales, "amount"), sales: -total(sales, "amount") } };
  },

  async "M-Pesa, with attempts"(run, settings, sales) {
    const phoneOf = ({ transactionId }: Sale): string => `2547${String(transactionId).slice(-8)}`;
    const paths = new Map<string, string>();
    const baseUrl = await startOutsideWorld(run, async (request, response) => {
      if (request.method === "GET")
        return void response.end(JSON.stringify({ access_token: "token", expires_in: 3599 }));
      const { PhoneNumber, CallBackURL } = (await json(request)) as { PhoneNumber: string; CallBackURL: string };
      paths.set(String(PhoneNumber), new URL(CallBackURL).pathname);
      response.end(
        JSON.stringify({ MerchantRequestID: "1", CheckoutRequestID: `ws_CO_${PhoneNumber}`, ResponseCode: "0" }),
      );
    });
    const nairobi = {
      provider: "mpesa",
      urlSecret: SECRET,
      shortCode: "600000",
      passkey: SECRET,
      consumerKey: SECRET,
      consumerSecret: SECRET,
      baseUrl,
    };
    const server = await serve(run, { ...settings, accounts: { nairobi } });
    await createOrders(server, sales, "KES");
    const headers = { ...AUTHORIZED, "idempotency-key": "first" };
    await sendAll(
      server.port,
      sales.map((sale) =>
        post(
          `/v1/orders/${sale.reference}/attempts`,
          headers,
          JSON.stringify({ account: "nairobi", phone: phoneOf(sale) }),
        ),
      ),
      64,
    );

    const callbackFor = (sale: Sale): Buffer => {
      const Item = [
        { Name: "Amount", Value: Number(major(sale.amount)) },
        { Name: "MpesaReceiptNumber", Value: `TCE${sale.reference.slice(6, 16).toUpperCase()}` },
        {
          Name: "TransactionDate",
          Value: Number(new Date(Date.now() + 3 * 3_600_000).toISOString().slice(0, 19).replace(/\D/g, "")),
        },
        { Name: "PhoneNumber", Value: Number(phoneOf(sale)) },
      ];
      const stkCallback = {
        MerchantRequestID: "1",
        CheckoutRequestID: `ws_CO_${phoneOf(sale)}`,
        ResultCode: 0,
        ResultDesc: "Processed.",
        CallbackMetadata: { Item },
      };
      return post(paths.get(phoneOf(sale)) ?? "", {}, JSON.stringify({ Body: { stkCallback } }));
    };
    return {
      server,
      callbackFor,
      moved: { "provider:nairobi": total(sales, "amount"), sales: -total(sales, "amount") },
    };
  },
};

export const providers: Scenario = {
  name: "providers",
  about: "Each provider's callbacks over 64 connections: one order each, a tenth duplicates, workers off.",
  async run(bench) {
    // Whole units, which every provider takes.
    const { sales, trafficOf } = salesFor(bench, 4500, 9000, (sale) => ({
      ...sale,
      amount: sale.amount - (sale.amount % 100),
    }));
    const contenders = DATABASES.flatMap((database) =>
      Object.entries(RAILS).map(([rail, start]) => ({ ...database, rail, start })),
    );
    const results = await alternate(bench, contenders, async ({ create, start }) => {
      await using run = new Run(bench);
      const { server, callbackFor, moved } = await start(run, await usualSettings(run, await create(run)), sales);
      const traffic = trafficOf((part) => callbacksFor(part, callbackFor));
      const figures = await timeLoad(bench, [server.port], traffic);
      await checkBalances(server, moved);
      checkVerifies(server);
      return figures;
    });
    const paystackOn = (id: string): number => [...results].find(([contender]) => contender.id === id)?.[1].rate ?? NaN;
    return [...results].map(([{ id, name, rail }, figures]) => ({
      Database: name,
      Provider: rail,
      ...cellsOf(figures),
      "Against Paystack": (figures.rate / paystackOn(id)).toFixed(2),
    }));
  },
};
