import { formatAmount } from "../../domain/money.ts";
import { MINUTE } from "../../domain/time.ts";
import type { ApiDescription, Lookup, Start } from "../provider.ts";
import { confirmed, pendingUntil, requireAbout, schedule } from "../shared/answers.ts";
import { basicAuthorization } from "../shared/client.ts";
import { Refusal } from "../shared/failures.ts";
import { plainLabel, refuseOtherCurrency, startError } from "../shared/starts.ts";
import { isOutgoing, moneyOf, readOutcome } from "./read.ts";
import { currenciesOf, marketOf, SANDBOX, type Settings } from "./settings.ts";

const REQUESTS = "/collection/v1_0/requesttopay";
const NOTE_LENGTH = 160;
/** These come as HTTP 500, which otherwise leaves the outcome unknown. */
const REFUSAL_CODES = new Set([
  "NOT_ALLOWED",
  "NOT_ALLOWED_TARGET_ENVIRONMENT",
  "INVALID_CALLBACK_URL_HOST",
  "INVALID_CURRENCY",
  "PAYER_NOT_FOUND",
  "PAYEE_NOT_ALLOWED_TO_RECEIVE",
]);

export const api: ApiDescription<Settings> = {
  baseUrl: (_, mode) => (mode === "live" ? "https://proxy.momoapi.mtn.com" : "https://sandbox.momodeveloper.mtn.com"),
  configured: ({ subscriptionKey }) => subscriptionKey !== undefined,
  headers: (settings) => ({ ...subscription(settings), "x-target-environment": settings.targetEnvironment ?? "" }),
  token: {
    request: (settings) => ({
      method: "POST",
      path: "/collection/token/",
      headers: {
        ...subscription(settings),
        authorization: basicAuthorization(settings.apiUser ?? "", settings.apiKey?.[0] ?? ""),
      },
    }),
  },
};

export const start: Start<Settings> = {
  needs: () => ["phone"],
  country: (settings) => marketOf(settings)?.code ?? null,
  refuse({ money }, settings) {
    const taken = currenciesOf(settings);
    const where = settings.targetEnvironment === SANDBOX ? "MTN's sandbox" : "This MTN market";
    return taken ? refuseOtherCurrency(where, money, taken) : null;
  },
  providerRef: (_, uuid) => uuid,
  async send({ id, providerRef, money, phone, orderReference }, account) {
    const note = plainLabel(`Order ${orderReference}`, NOTE_LENGTH);
    const reply = await account.api.call({
      path: REQUESTS,
      headers: { "x-reference-id": providerRef ?? "", "x-callback-url": account.callbackUrl("collection", id) },
      json: {
        amount: formatAmount(money.minor, money.currency),
        currency: money.currency,
        externalId: id,
        payer: { partyIdType: "MSISDN", partyId: phone },
        payerMessage: note,
        payeeNote: note,
      },
    });
    const code = reply.optionalJson?.looseText("code") ?? null;
    // The id is ours alone, so "already exists" means that this very request got through.
    if (reply.status === 202 || code === "RESOURCE_ALREADY_EXIST") {
      return { prompt: "Approve the payment on your phone with your MoMo PIN." };
    }
    const reason = reply.optionalJson?.looseText("message") ?? code;
    if (reason && REFUSAL_CODES.has(code ?? "")) throw new Refusal(reason, code);
    if (reply.status === 400 && reply.text === "") throw new Refusal("MTN refused the request, and gave no reason.");
    throw reply.status === 409 ? reply.unexpected() : startError(reply, reason, code);
  },
};

export const lookup: Lookup<Settings> = {
  scheduleMs: schedule([1, 2, 4, 6, 10, 30], 1, 24),
  async ask({ attempt }, account) {
    // Callbacks lack the request's id, so only an attempt can supply it.
    if (!attempt?.providerRef) return null;
    const reply = await account.api.call({ path: `${REQUESTS}/${encodeURIComponent(attempt.providerRef)}` });
    if (reply.status === 404 && reply.json.looseText("code") === "RESOURCE_NOT_FOUND") {
      return pendingUntil(10 * MINUTE, attempt, account.now(), "The request never reached MTN.");
    }
    const request = reply.success;
    if (isOutgoing(request)) throw reply.unexpected();
    if (!attempt.followed) requireAbout(attempt.id, request.optionalText("externalId"));
    const outcome = { ...readOutcome(request, account.settings), providerRef: attempt.providerRef };
    return confirmed(outcome, () => moneyOf(request));
  },
};

function subscription({ subscriptionKey }: Settings): Record<string, string> {
  return { "ocp-apim-subscription-key": subscriptionKey?.[0] ?? "" };
}
