import {
  confirmed,
  looseMoney,
  lostStart,
  majorUnits,
  movedMoney,
  PENDING,
  Refusal,
  refuseOtherCurrency,
  requireAbout,
  requiredId,
  schedule,
  type ApiCall,
  type ApiDescription,
  type ApiReply,
  type Fields,
  type Lookup,
  type Mode,
  type Money,
  type Start,
} from "../public.ts";
import { readOutcome } from "./read.ts";
import type { Settings } from "./settings.ts";

const OK = "00";
const BAD_KEY = "1001";
const UNKNOWN_TOKEN = "4004";
const LIVE_MINIMUM = 200n;

export const api: ApiDescription<Settings> = {
  baseUrl: () => "https://app.paydunya.com",
  configured: ({ privateKey }) => privateKey !== undefined,
  headers: ({ masterKey, privateKey, token }) => ({
    "PAYDUNYA-MASTER-KEY": masterKey[0],
    "PAYDUNYA-PRIVATE-KEY": privateKey?.[0] ?? "",
    "PAYDUNYA-TOKEN": token?.[0] ?? "",
  }),
  // A 403 is Cloudflare's, and says nothing about our keys.
  unauthorized: (reply) => reply.status === 401 || codeOf(reply) === BAD_KEY,
  probe: (mode) => confirmCall("probe", mode),
};

export const start: Start<Settings> = {
  needs: () => [],
  refuse({ money }, { currency }, mode) {
    const objection = refuseOtherCurrency("This PayDunya account", money, [currency]);
    if (objection || mode === "test" || money.minor >= LIVE_MINIMUM) return objection;
    return { field: "amount", detail: `PayDunya takes ${LIVE_MINIMUM} francs or more.` };
  },
  async send({ id, money, orderReference, returnUrl, options }, account) {
    const reply = await account.api.call({
      path: `${invoicesPath(account.mode)}/create`,
      json: {
        invoice: { total_amount: majorUnits(money), description: options.description ?? `Order ${orderReference}` },
        store: { name: account.settings.storeName ?? account.name },
        custom_data: { reference: id },
        actions: {
          callback_url: account.callbackUrl("collection", id),
          ...(returnUrl && { return_url: returnUrl, cancel_url: options.cancelUrl ?? returnUrl }),
        },
      },
    });
    const code = codeOf(reply);
    if (code === null) throw reply.unexpected();
    if (code !== OK) throw new Refusal(reply.json.looseText("response_text") ?? "PayDunya gave no reason.", code);
    return { providerRef: requiredId(reply.json, "token"), redirectUrl: reply.json.text("response_text") };
  },
};

export const lookup: Lookup<Settings> = {
  scheduleMs: schedule([1, 2, 5, 15, 35, 120], 5, 25),
  async ask({ attempt, hint }, account) {
    const token = hint?.providerRef ?? attempt?.providerRef;
    if (!token) return attempt && lostStart(attempt, account.now());
    const reply = await account.api.call(confirmCall(token, account.mode));
    if (codeOf(reply) === UNKNOWN_TOKEN) return [PENDING];
    if (codeOf(reply) !== OK) throw reply.unexpected();
    const report = readOutcome(reply.success);
    requireAbout(token, report.providerRef ?? null);
    return confirmed(report, () => moneyOf(reply.json.object("invoice"), account.settings.currency));
  },
};

/** The two totals seem to differ only by a fee that the payer bears, which does not count towards the order. */
function moneyOf(invoice: Fields, currency: string): Money {
  const total = movedMoney(invoice.text("total_amount"), currency);
  const withoutFees = looseMoney(invoice.looseText("total_amount_without_fees"), currency);
  return withoutFees && withoutFees.minor < total.minor ? withoutFees : total;
}

function confirmCall(token: string, mode: Mode): ApiCall {
  return { path: `${invoicesPath(mode)}/confirm/${encodeURIComponent(token)}` };
}

function invoicesPath(mode: Mode): string {
  return `/${mode === "live" ? "api" : "sandbox-api"}/v1/checkout-invoice`;
}

function codeOf({ optionalJson }: ApiReply): string | null {
  return optionalJson?.looseText("response_code") ?? null;
}
