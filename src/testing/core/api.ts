import { TrieRouter } from "hono/router/trie-router";
import type { Clock } from "../../runtime/clock.ts";
import type { SimulatedRequest } from "../requests.ts";
import type { PayRequest } from "./records.ts";
import type { FaultInjector } from "./faults.ts";
import { type Call, html, json, Refusal, type Reply } from "./http.ts";
import type { Behaviour, CallKind, Route } from "./model.ts";

export interface ApiRequest {
  method: string;
  url: string;
  headers: Record<string, string | undefined>;
  body: string;
}

export interface LoggedCall extends ApiRequest {
  kind: CallKind;
  at: number;
  /** Null if the connection was dropped. */
  status: number | null;
}

const LOG_LENGTH = 1000;

const BROKEN = {
  reset: null,
  error: json({ message: "Service Unavailable" }, 503),
  html: html("Down for maintenance", 200),
  empty: json(undefined),
  cut: { ...json(undefined), body: '{"status":"success","data":{"id":"' },
};

/** The provider's API: a model's routes, with the faults that a test has set. */
export class Api {
  readonly calls: Record<CallKind, number> = { token: 0, start: 0, lookup: 0, listing: 0, other: 0 };
  readonly log: LoggedCall[] = [];
  readonly #router = new TrieRouter<Route>();
  readonly #behaviour: Behaviour;
  readonly #faults: FaultInjector;
  readonly #clock: Clock;
  readonly #toPublic: (request: PayRequest) => SimulatedRequest;

  constructor(
    behaviour: Behaviour,
    faults: FaultInjector,
    clock: Clock,
    toPublic: (request: PayRequest) => SimulatedRequest,
  ) {
    this.#behaviour = behaviour;
    this.#faults = faults;
    this.#clock = clock;
    this.#toPublic = toPublic;
    for (const route of behaviour.routes) this.#router.add(...(route[0].split(" ") as [string, string]), route);
  }

  /** Gives null where the connection is to be dropped. */
  async answer(received: ApiRequest): Promise<Reply | null> {
    const { pathname, searchParams } = new URL(received.url);
    const [route, encoded = {}] = this.#router.match(received.method, pathname)[0][0] ?? [];
    const params = Object.fromEntries(
      Object.entries(encoded).map(([key, text]) => [key, decodeURIComponent(`${text}`)]),
    );
    const at = this.#clock.now();
    const call: Call = { query: searchParams, params, headers: received.headers, body: received.body, asOf: at };
    const kind = typeof route?.[1] === "function" ? route[1](call) : (route?.[1] ?? "other");
    call.asOf -= this.#faults.lagsMs[kind] ?? 0;

    const logged: LoggedCall = { ...received, kind, at, status: null };
    this.calls[kind]++;
    if (this.log.push(logged) > LOG_LENGTH) this.log.shift();

    const reply = this.#reply(route, kind, call);
    if (call.started && !(await this.#runStartFaults(call.started))) return null;
    logged.status = reply?.status ?? null;
    return reply;
  }

  #reply(route: Route | undefined, kind: CallKind, call: Call): Reply | null {
    const fault = this.#faults.takeFault(kind);
    if (typeof fault === "object") {
      const reply = json(this.#behaviour.throttled ?? { message: "Too many requests" }, 429);
      reply.headers["retry-after"] = String(Math.ceil(fault.retryAfterMs / 1000));
      return reply;
    }
    if (fault && fault !== "unknown-status") return BROKEN[fault];
    if (!route) return json({ message: "No such route" }, 404);
    try {
      if (kind !== "token") this.#behaviour.guard?.(call);
      const reply = route[2](call);
      const { statusWords } = this.#behaviour;
      return fault && statusWords ? { ...reply, body: reply.body.replace(statusWords, "UNHEARD_OF") } : reply;
    } catch (error) {
      if (error instanceof Refusal) return error.reply;
      throw error;
    }
  }

  /** False if the answer is to be lost. */
  async #runStartFaults(request: PayRequest): Promise<boolean> {
    const lost = this.#faults.startAnswersToLose > 0;
    if (lost) this.#faults.startAnswersToLose--;
    await this.#faults.startHooks.shift()?.(this.#toPublic(request));
    return !lost;
  }
}
