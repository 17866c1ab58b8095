import { TrieRouter } from "hono/router/trie-router";
import type { Clock } from "../../runtime/clock.ts";
import type { SimulatedRequest } from "../requests.ts";
import type { Ask } from "./books.ts";
import type { FaultBoard } from "./faults.ts";
import { type Call, html, json, Refusal, type Reply } from "./http.ts";
import type { Behaviour, CallKind, Route } from "./rail.ts";

export interface Arrival {
  method: string;
  url: string;
  headers: Record<string, string | undefined>;
  body: string;
}

export interface LoggedCall extends Arrival {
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

/** The provider's API: a rail's routes behind the faults that a test has set. */
export class Api {
  readonly calls: Record<CallKind, number> = { token: 0, start: 0, lookup: 0, listing: 0, other: 0 };
  readonly log: LoggedCall[] = [];
  readonly #router = new TrieRouter<Route>();
  readonly #behaviour: Behaviour;
  readonly #faults: FaultBoard;
  readonly #clock: Clock;
  readonly #present: (ask: Ask) => SimulatedRequest;

  constructor(behaviour: Behaviour, faults: FaultBoard, clock: Clock, present: (ask: Ask) => SimulatedRequest) {
    this.#behaviour = behaviour;
    this.#faults = faults;
    this.#clock = clock;
    this.#present = present;
    for (const route of behaviour.routes) this.#router.add(...(route[0].split(" ") as [string, string]), route);
  }

  /** Gives null where the connection is to be dropped. */
  async answer(arrival: Arrival): Promise<Reply | null> {
    const { pathname, searchParams } = new URL(arrival.url);
    const [route, encoded = {}] = this.#router.match(arrival.method, pathname)[0][0] ?? [];
    const params = Object.fromEntries(
      Object.entries(encoded).map(([key, text]) => [key, decodeURIComponent(`${text}`)]),
    );
    const at = this.#clock.now();
    const call: Call = { query: searchParams, params, headers: arrival.headers, body: arrival.body, asOf: at };
    const kind = typeof route?.[1] === "function" ? route[1](call) : (route?.[1] ?? "other");
    call.asOf -= this.#faults.lagsMs[kind] ?? 0;

    const logged: LoggedCall = { ...arrival, kind, at, status: null };
    this.calls[kind]++;
    if (this.log.push(logged) > LOG_LENGTH) this.log.shift();

    const reply = this.#reply(route, kind, call);
    if (call.started && !(await this.#survivesStart(call.started))) return null;
    logged.status = reply?.status ?? null;
    return reply;
  }

  #reply(route: Route | undefined, kind: CallKind, call: Call): Reply | null {
    const trouble = this.#faults.strike(kind);
    if (typeof trouble === "object") {
      const reply = json(this.#behaviour.throttled ?? { message: "Too many requests" }, 429);
      reply.headers["retry-after"] = String(Math.ceil(trouble.retryAfterMs / 1000));
      return reply;
    }
    if (trouble && trouble !== "unknown-status") return BROKEN[trouble];
    if (!route) return json({ message: "No such route" }, 404);
    try {
      if (kind !== "token") this.#behaviour.guard?.(call);
      const reply = route[2](call);
      const { statusWords } = this.#behaviour;
      return trouble && statusWords ? { ...reply, body: reply.body.replace(statusWords, "UNHEARD_OF") } : reply;
    } catch (error) {
      if (error instanceof Refusal) return error.reply;
      throw error;
    }
  }

  async #survivesStart(ask: Ask): Promise<boolean> {
    const lost = this.#faults.startAnswersToLose > 0;
    if (lost) this.#faults.startAnswersToLose--;
    await this.#faults.startHooks.shift()?.(this.#present(ask));
    return !lost;
  }
}
