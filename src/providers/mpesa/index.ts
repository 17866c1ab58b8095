import { defineProvider } from "../provider.ts";
import { basicAuthorization, type ApiReply } from "../shared/client.ts";
import { PROVEN } from "../shared/signatures.ts";
import { listing } from "./listing.ts";
import { lookup, start } from "./push.ts";
import { readCallback, ROUTES } from "./read.ts";
import { refuseUrl, register } from "./register.ts";
import { merchantNumbers, settings } from "./settings.ts";
import { mpesaStatements } from "./statement.ts";
import { CURRENCY, timeOfPush } from "./units.ts";

const contentType = "application/json";
const RECEIVED = { contentType, body: JSON.stringify({ ResultCode: 0, ResultDesc: "Success" }) };
const ACCEPTED = { contentType, body: JSON.stringify({ ResultCode: "0", ResultDesc: "Accepted" }) };

export const mpesa = defineProvider({
  id: "mpesa",
  name: "M-Pesa",
  settings,
  identities: merchantNumbers,
  merchantNumbers,
  timezone: () => "Africa/Nairobi",
  currencies: () => [CURRENCY],
  idFormats: [
    {
      description: "a receipt of 10 letters and digits",
      pattern: /^[A-Z\d]{10}$/,
      letterCase: "upper",
      alphanumeric: true,
    },
    { description: "a CheckoutRequestID, which begins with ws_CO_", pattern: /^ws_CO_\w+$/i },
  ],
  allowIps: [
    ...[69, 74, 127, 128, 129, 132, 136, 138].map((host) => `196.201.212.${host}`),
    ...[44, 114].map((host) => `196.201.213.${host}`),
    ...[200, 206, 207, 208].map((host) => `196.201.214.${host}`),
  ],
  routes: ROUTES,
  traits: { provesWithoutReceipt: true, wholeUnits: true, timeOfRequest: timeOfPush },
  refuseUrl,
  // M-Pesa signs nothing. The only proof is the URL secret and the sender's address, which intake checks.
  authenticate: () => PROVEN,
  read: readCallback,
  acknowledge: (route) => (route === "c2b-validation" ? ACCEPTED : RECEIVED),
  api: {
    baseUrl: (_settings, mode) => (mode === "live" ? "https://api.safaricom.co.ke" : "https://sandbox.safaricom.co.ke"),
    configured: ({ consumerKey, accessToken }) => consumerKey !== undefined || accessToken !== undefined,
    token: {
      request: ({ consumerKey, consumerSecret }) => ({
        path: "/oauth/v1/generate",
        query: { grant_type: "client_credentials" },
        headers: { authorization: basicAuthorization(consumerKey?.[0] ?? "", consumerSecret?.[0] ?? "") },
      }),
      expired: (reply) => reply.status === 401 || hasError(reply, "404.001.03", "400.003.01", "401.001"),
    },
    throttled: (reply) => hasError(reply, "500.003.02", "500.003.03"),
    callsPerMinute: (mode) => (mode === "live" ? 120 : 5),
  },
  start,
  lookup,
  listing,
  register,
  statements: mpesaStatements,
});

function hasError({ optionalJson }: ApiReply, ...codes: string[]): boolean {
  return codes.includes(optionalJson?.looseText("errorCode") ?? "");
}
