import { messageOf } from "../../domain/errors.ts";
import type { Mode } from "../../domain/report.ts";
import { SECOND } from "../../domain/time.ts";
import type { Clock } from "../../runtime/clock.ts";
import { retryAfterMs, type Incoming, type Outgoing, type Transport } from "../../runtime/transport.ts";
import { neverSent, NoAnswer, reasonIn } from "./failures.ts";
import { Fields } from "./fields.ts";

const TIMEOUT_MS = 20 * SECOND;
const MAX_REPLY_BYTES = 16 * 1024 * 1024;
const NEVER_CONNECTED = new Set(["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"]);

export interface ApiCall {
  /** Default: POST with a body, else GET. */
  method?: Outgoing["method"];
  /** Follows the base URL. */
  path: string;
  query?: Record<string, string | undefined>;
  headers?: Record<string, string>;
  /** A string is sent as it is. */
  json?: object | string;
  form?: Record<string, string>;
}

export class ApiReply {
  readonly status: number;
  readonly text: string;
  private parsed: Fields | null | undefined;

  constructor({ status, text }: Incoming) {
    this.status = status;
    this.text = text;
  }

  get ok(): boolean {
    return this.status >= 200 && this.status < 300;
  }

  /** Null if the body is HTML, empty or cut short. The content type is ignored: some providers send none. */
  get optionalJson(): Fields | null {
    if (this.parsed !== undefined) return this.parsed;
    try {
      return (this.parsed = Fields.parse(this.text));
    } catch {
      return (this.parsed = null);
    }
  }

  get json(): Fields {
    if (this.optionalJson) return this.optionalJson;
    throw this.unexpected();
  }

  /** The JSON of a 2xx reply. Any other reply is no answer. */
  get success(): Fields {
    if (!this.ok) throw this.unexpected();
    return this.json;
  }

  unexpected(): NoAnswer {
    const what = this.optionalJson ? "an unexpected body" : "no JSON";
    return new NoAnswer(`The provider answered ${this.status} with ${what}.`, this.status >= 500 ? "down" : "unclear");
  }
}

/** Calls one account's API. Throws `NoAnswer` if the provider is unreachable, throttles us or refuses our credentials. */
export interface Api {
  call(call: ApiCall): Promise<ApiReply>;
  /** Replaces the cached token, which proves that the credentials are still good. */
  renewToken?(): Promise<void>;
}

export interface ApiDescription<Settings> {
  /** An account's `baseUrl` replaces this. Null if there is no default. */
  baseUrl(settings: Settings, mode: Mode): string | null;
  /** Whether the settings hold what calls need. An account without them takes callbacks only. */
  configured(settings: Settings): boolean;
  /** Headers for every call but the token's. `body` is the exact text that will be sent. */
  headers?(settings: Settings, call: { body: string; now: number }): Record<string, string>;
  /** A bearer token to fetch and cache. The setting `accessToken`, where given, stands in for it. */
  token?: {
    request(settings: Settings): ApiCall;
    /** Whether the reply says that the token is no good. Default: HTTP 401. */
    expired?(reply: ApiReply): boolean;
  };
  /** Whether the reply says that our credentials are no good. Default: HTTP 401 or 403. */
  unauthorized?(reply: ApiReply): boolean;
  /** Whether the reply says to slow down. Default: HTTP 429. */
  throttled?(reply: ApiReply): boolean;
  /** How long to wait for each reply. Default: 20 seconds. */
  timeoutMs?: number;
  /** How many lookups and listing pages a minute it allows each account. */
  callsPerMinute?(mode: Mode): number;
  /** A harmless call that proves the credentials, for `paidonce doctor`. Fetching a token counts as one. */
  probe?: ApiCall | ((mode: Mode) => ApiCall);
}

export interface Token {
  value: string;
  expiresAt: number;
}

export interface TokenCache {
  /** The cached token, or a new one from `fetch` if that has expired or equals `refused`. */
  get(fetch: () => Promise<Token>, refused?: string): Promise<string>;
}

export interface ApiParts<Settings> {
  description: ApiDescription<Settings>;
  settings: Settings;
  baseUrl: string;
  tokens: TokenCache;
  transport: Transport;
  clock: Clock;
}

export function createApi<Settings>(parts: ApiParts<Settings>): Api {
  const { description, settings, baseUrl, tokens, transport, clock } = parts;

  async function send(call: ApiCall, credentials: (body: string) => Record<string, string>): Promise<ApiReply> {
    const { body, contentType } = encode(call);
    const query = Object.entries(call.query ?? {}).filter((entry): entry is [string, string] => entry[1] !== undefined);
    const answer = await transport
      .send({
        url: baseUrl.replace(/\/$/, "") + call.path + (query.length ? `?${new URLSearchParams(query).toString()}` : ""),
        method: call.method ?? (body === undefined ? "GET" : "POST"),
        headers: { accept: "application/json", ...contentType, ...credentials(body ?? ""), ...call.headers },
        body,
        timeoutMs: description.timeoutMs ?? TIMEOUT_MS,
        maxBytes: MAX_REPLY_BYTES,
      })
      .catch((error: unknown) => {
        const unsent = NEVER_CONNECTED.has((error as { code?: string }).code ?? "");
        throw new NoAnswer(`The provider did not answer: ${messageOf(error)}`, "down", { unsent });
      });
    const reply = new ApiReply(answer);
    const wait = retryAfterMs(answer, clock.now());
    if (reply.status === 429 || description.throttled?.(reply)) {
      throw new NoAnswer("The provider asked us to slow down.", "throttled", { retryAfterMs: wait, unsent: true });
    }
    if (reply.status === 503 && wait !== null)
      throw new NoAnswer("The provider is down.", "down", { retryAfterMs: wait });
    return reply;
  }

  async function fetchToken(request: ApiCall): Promise<Token> {
    const askedAt = clock.now();
    const reply = await send(request, () => ({}));
    if ([400, 401, 403].includes(reply.status)) throw credentialsRefused(reply);
    const seconds = Number(reply.success.optionalText("expires_in")) || 60;
    // Renew early, so that a token cannot expire during a call.
    return { value: reply.success.text("access_token"), expiresAt: askedAt + seconds * 0.9 * SECOND };
  }

  async function bearer(refused?: string): Promise<string | undefined> {
    const { token } = description;
    if (!token) return undefined;
    const shopToken = (settings as { accessToken?: () => Promise<string> }).accessToken;
    try {
      return await (shopToken ? shopToken() : tokens.get(() => fetchToken(token.request(settings)), refused));
    } catch (error) {
      throw neverSent(error, "down", "No access token. ");
    }
  }

  const sendWith = (call: ApiCall, token: string | undefined): Promise<ApiReply> =>
    send(call, (body) => ({
      ...description.headers?.(settings, { body, now: clock.now() }),
      ...(token === undefined ? {} : { authorization: `Bearer ${token}` }),
    }));
  const tokenExpired = (reply: ApiReply): boolean =>
    description.token !== undefined && (description.token.expired?.(reply) ?? reply.status === 401);

  return {
    renewToken: async () => void (await bearer(await bearer())),
    async call(call) {
      const token = await bearer();
      let reply = await sendWith(call, token);
      // A call refused for its token did nothing, so sending it again is safe.
      if (tokenExpired(reply)) reply = await sendWith(call, await bearer(token));
      const unauthorized = description.unauthorized?.(reply) ?? (reply.status === 401 || reply.status === 403);
      if (unauthorized || tokenExpired(reply)) throw credentialsRefused(reply);
      return reply;
    },
  };
}

/** Good keys get this answer too, if a product is not enabled or our address is not listed. Only its reason tells. */
function credentialsRefused({ status, text, optionalJson }: ApiReply): NoAnswer {
  const reason = reasonIn(optionalJson ? optionalJson.value : text);
  const refusal = `The provider refused our credentials or this use of them (HTTP ${status}).`;
  return new NoAnswer(reason ? `${refusal} It says: "${reason}".` : refusal, "unauthorized", { unsent: true });
}

function encode({ json, form }: ApiCall): { body?: string; contentType?: { "content-type": string } } {
  if (form) {
    const contentType = { "content-type": "application/x-www-form-urlencoded" };
    return { body: new URLSearchParams(form).toString(), contentType };
  }
  if (json === undefined) return {};
  const body = typeof json === "string" ? json : JSON.stringify(json);
  return { body, contentType: { "content-type": "application/json" } };
}

export function basicAuthorization(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
}
