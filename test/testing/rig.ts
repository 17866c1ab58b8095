import { randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import { simulate, type SimulateOptions, VirtualClock } from "../../src/testing/index.ts";

const HOOK = "https://pay.example.com/hook";
const BACK = "https://shop.example.com/back";
const basic = (user, password) => `Basic ${btoa(`${user}:${password}`)}`;
const bearer = (token) => ({ authorization: `Bearer ${token}` });
const mpesaSigned = ({ shortCode, passkey }) => ({
  BusinessShortCode: shortCode,
  Timestamp: "20260304120000",
  Password: btoa(`${shortCode}${passkey}20260304120000`),
});
const client = (a) => ({ client_id: a.clientId, client_secret: a.clientSecret, grant_type: "client_credentials" });

/** How each provider's documents say to call it. `paid` is the mark of success in a lookup's answer. */
export const WIRES = {
  mpesa: {
    token: (a) => ({
      path: "/oauth/v1/generate?grant_type=client_credentials",
      headers: { authorization: basic(a.consumerKey, a.consumerSecret) },
    }),
    start: (a, code, phone) => ({
      path: "/mpesa/stkpush/v1/processrequest",
      json: {
        ...mpesaSigned(a),
        TransactionType: a.tillNumber ? "CustomerBuyGoodsOnline" : "CustomerPayBillOnline",
        Amount: 1450,
        PartyA: phone,
        PartyB: a.tillNumber ?? a.shortCode,
        PhoneNumber: phone,
        CallBackURL: `${HOOK}/${a.urlSecret}`,
        AccountReference: code,
        TransactionDesc: "Order",
      },
    }),
    lookup: (a, r) => ({
      path: "/mpesa/stkpushquery/v1/query",
      json: { ...mpesaSigned(a), CheckoutRequestID: r.providerRef },
    }),
    paid: '"ResultCode":"0"',
  },
  "mtn-momo": {
    headers: (a) => ({ "Ocp-Apim-Subscription-Key": a.subscriptionKey, "X-Target-Environment": a.targetEnvironment }),
    token: (a) => ({
      path: "/collection/token/",
      method: "POST",
      headers: { authorization: basic(a.apiUser, a.apiKey) },
    }),
    start: (a, code, phone) => ({
      path: "/collection/v1_0/requesttopay",
      headers: { "X-Reference-Id": randomUUID(), "X-Callback-Url": `${HOOK}/${a.urlSecret}` },
      json: {
        amount: "5000",
        currency: "UGX",
        externalId: code,
        payer: { partyIdType: "MSISDN", partyId: phone },
        payerMessage: "Order",
        payeeNote: "Order",
      },
    }),
    lookup: (_, r) => ({ path: `/collection/v1_0/requesttopay/${r.providerRef}` }),
    paid: '"SUCCESSFUL"',
  },
  "airtel-money": {
    headers: () => ({ "X-Country": "UG", "X-Currency": "UGX" }),
    token: (a) => ({ path: "/auth/oauth2/token", json: client(a) }),
    start: (a, id, phone) => ({
      path: `/merchant/v${a.apiVersion ?? 1}/payments/`,
      json: {
        reference: "Order",
        subscriber: { country: "UG", currency: "UGX", msisdn: phone.slice(3) },
        transaction: { amount: 5000, country: "UG", currency: "UGX", id },
      },
    }),
    lookup: (_, r) => ({ path: `/standard/v1/payments/${r.providerRef}` }),
    paid: '"TS"',
  },
  wave: {
    headers: (a) => bearer(a.apiKey),
    start: (_, code) => ({
      path: "/v1/checkout/sessions",
      json: { amount: "5000", currency: "XOF", success_url: BACK, error_url: `${BACK}/error`, client_reference: code },
    }),
    lookup: (_, r) => ({ path: `/v1/checkout/sessions/${r.providerRef}` }),
    paid: '"succeeded"',
  },
  "orange-webpay": {
    token: (a) => ({
      path: "/oauth/v3/token",
      headers: { authorization: basic(a.clientId, a.clientSecret) },
      form: { grant_type: "client_credentials" },
    }),
    start: (a, code) => ({
      path: "/orange-money-webpay/ml/v1/webpayment",
      json: {
        merchant_key: a.merchantKey,
        currency: "XOF",
        order_id: code,
        amount: 5000,
        return_url: BACK,
        cancel_url: BACK,
        notif_url: `${HOOK}/${a.urlSecret}`,
      },
    }),
    lookup: (_, r) => ({
      path: "/orange-money-webpay/ml/v1/transactionstatus",
      json: { order_id: r.providerRef, amount: 5000, pay_token: r.token },
    }),
    paid: '"SUCCESS"',
  },
  "orange-sonatel": {
    token: (a) => ({ path: "/oauth/v1/token", form: client(a) }),
    start: (a, reference) => ({
      path: "/api/eWallet/v4/qrcode",
      json: { code: a.merchantCode, name: "Shop", amount: { value: 5000, unit: "XOF" }, validity: 900, reference },
    }),
    lookup: (_, r) => ({ path: `/api/eWallet/v1/transactions?reference=${r.providerRef}` }),
    paid: '"SUCCESS"',
  },
  paytech: {
    headers: (a) => ({ API_KEY: a.apiKey, API_SECRET: a.apiSecret }),
    start: (_, code) => ({
      path: "/api/payment/request-payment",
      json: {
        item_name: "Order",
        item_price: 5000,
        ref_command: code,
        command_name: "Order",
        env: "test",
        ipn_url: HOOK,
      },
    }),
    lookup: (_, r) => ({ path: `/api/payment/get-status?token_payment=${r.providerRef}` }),
    paid: '"state":"success"',
  },
  paystack: {
    headers: (a) => bearer(a.secretKey),
    start: (_, reference) => ({
      path: "/transaction/initialize",
      json: { email: "a@example.com", amount: 145000, reference },
    }),
    lookup: (_, r) => ({ path: `/transaction/verify/${r.providerRef}` }),
    paid: '"status":"success"',
  },
  stripe: {
    headers: (a) => bearer(a.secretKey),
    start: (_, code) => ({
      path: "/v1/checkout/sessions",
      headers: { "Idempotency-Key": code },
      form: {
        mode: "payment",
        success_url: BACK,
        client_reference_id: code,
        "payment_intent_data[metadata][reference]": code,
        "line_items[0][quantity]": "1",
        "line_items[0][price_data][currency]": "usd",
        "line_items[0][price_data][unit_amount]": "4500",
        "line_items[0][price_data][product_data][name]": "Order",
      },
    }),
    lookup: (_, r) => ({ path: `/v1/checkout/sessions/${r.providerRef}` }),
    paid: '"payment_status":"paid"',
  },
  flutterwave: {
    headers: (a) => bearer(a.secretKey),
    start: (_, tx_ref) => ({
      path: "/v3/payments",
      json: { tx_ref, amount: 1450, redirect_url: BACK, customer: { email: "a@example.com" } },
    }),
    lookup: (_, r) => ({ path: `/v3/transactions/verify_by_reference?tx_ref=${r.providerRef}` }),
    paid: '"status":"successful"',
  },
  pawapay: {
    headers: (a) => bearer(a.apiToken),
    start: (_, code, phoneNumber) => ({
      path: "/v2/deposits",
      json: {
        depositId: randomUUID(),
        amount: "1500",
        currency: "ZMW",
        clientReferenceId: code,
        payer: { type: "MMO", accountDetails: { phoneNumber, provider: "MTN_MOMO_ZMB" } },
      },
    }),
    lookup: (_, r) => ({ path: `/v2/deposits/${r.providerRef}` }),
    paid: '"COMPLETED"',
  },
  paydunya: {
    headers: (a) => ({
      "PAYDUNYA-MASTER-KEY": a.masterKey,
      "PAYDUNYA-PRIVATE-KEY": a.privateKey,
      "PAYDUNYA-TOKEN": a.token,
    }),
    start: (_, reference) => ({
      path: "/sandbox-api/v1/checkout-invoice/create",
      json: {
        invoice: { total_amount: 5000 },
        store: { name: "Shop" },
        custom_data: { reference },
        actions: { callback_url: HOOK },
      },
    }),
    lookup: (_, r) => ({ path: `/sandbox-api/v1/checkout-invoice/confirm/${r.providerRef}` }),
    paid: '"completed"',
  },
};

/** A simulator with a bare client for it, and an inbox that takes its callbacks in process. */
export async function rig(provider: string, options: SimulateOptions = {}) {
  const clock = new VirtualClock("2026-03-04T09:00:00Z");
  const inbox = [];
  const transport = {
    send: async (request) => (inbox.push(request), { status: 200, text: "OK", header: () => undefined }),
  };
  const simulator = await simulate(provider, { clock, seed: 1, listen: false, transport, ...options });
  onTestFinished(() => simulator.close());
  simulator.connect({ url: "https://pay.example.com", account: "shop" });
  const { account } = simulator;
  const wire = WIRES[provider];

  async function send({ path, json, form, method = json || form ? "POST" : "GET", headers }) {
    const answer = await simulator.send({
      url: simulator.baseUrl + path,
      method,
      headers: {
        "content-type": form ? "application/x-www-form-urlencoded" : "application/json",
        ...wire.headers?.(account),
        ...headers,
      },
      body: form ? new URLSearchParams(form).toString() : JSON.stringify(json),
      timeoutMs: 1000,
      maxBytes: 1e7,
    });
    return { ...answer, json: () => JSON.parse(answer.text) };
  }
  const call = (request) =>
    send({ ...request, headers: { ...(wire.token && bearer(simulator.issueToken())), ...request.headers } });
  const starting = (code) => wire.start(account, code, simulator.customer().phone?.slice(1));

  return {
    simulator,
    account,
    clock,
    inbox,
    wire,
    send,
    call,
    starting,
    get: async (path) => (await call({ path })).json(),
    lookUp: (request) => call(wire.lookup(account, request)),
    async start(code = "CODE1") {
      await call(starting(code));
      return simulator.request(code);
    },
  };
}
