// Keeps the rehearsal's calls to the provider, and makes a recording of them that can be shared.
import { messageOf } from "../../domain/errors.ts";
import { formatAmount } from "../../domain/money.ts";
import type { Window } from "../../domain/time.ts";
import type { Clock } from "../../runtime/clock.ts";
import type { Transport } from "../../runtime/transport.ts";
import { VERSION } from "../../runtime/version.ts";
import type { Exchange, RecordedAttempt, RecordedStep, Recording } from "../../testing/recording.ts";
import type { Finding } from "../doctor/finding.ts";
import { Anonymiser } from "./anonymiser.ts";
import type { Plan } from "./plan.ts";
import type { Stored } from "./sources.ts";

const RESPONSE_HEADERS = ["content-type", "retry-after"];

type StepName = "start" | "lookup" | "listing";

export class Recorder {
  /** The last run of each step that made a call. Each request's `path` is still its whole URL. */
  private readonly steps = new Map<StepName, RecordedStep & { window?: Window | undefined }>();
  private exchanges: Exchange[] = [];
  private readonly clock: Clock;

  constructor(clock: Clock) {
    this.clock = clock;
  }

  watching(transport: Transport): Transport {
    return {
      close: () => transport.close(),
      send: async (outgoing) => {
        const { method, url, headers, body = "" } = outgoing;
        const request = { method, path: url, headers, body };
        try {
          const answer = await transport.send(outgoing);
          const kept = RESPONSE_HEADERS.map((name) => [name, answer.header(name)]).filter(([, value]) => value);
          const headers = Object.fromEntries(kept) as Record<string, string>;
          this.exchanges.push({ request, response: { status: answer.status, headers, body: answer.text } });
          return answer;
        } catch (error) {
          this.exchanges.push({ request, response: { error: messageOf(error) } });
          throw error;
        }
      },
    };
  }

  async during<Result>(name: StepName, work: () => Promise<Result>, window?: Window): Promise<Result> {
    const step = { at: this.clock.now(), window, exchanges: (this.exchanges = []) };
    try {
      return await work();
    } finally {
      if (step.exchanges.length > 0) this.steps.set(name, step);
    }
  }

  recording(stored: Stored, findings: Finding[], plan: Plan | undefined): Recording {
    const { account, order, attempt } = stored;
    const anonymiser = new Anonymiser(account.secrets, [order.reference, attempt?.id ?? order.reference]);
    const baseUrl = account.baseUrl?.replace(/\/$/, "") ?? "";
    const exchange = ({ request, response }: Exchange): Exchange => ({
      request: {
        method: request.method,
        path: anonymiser.path(request.path.slice(baseUrl.length)),
        headers: anonymiser.fields(request.headers),
        body: anonymiser.body(request.body),
      },
      response:
        "error" in response
          ? { error: anonymiser.message(response.error) }
          : { ...response, body: anonymiser.body(response.body) },
    });
    const build = (): Recording => ({
      format: "paidonce-rehearsal-1",
      version: VERSION,
      provider: account.provider.id,
      mode: account.mode,
      timezone: account.timezone,
      settings: anonymiser.settings(account.settings as Record<string, unknown>),
      checks: Object.fromEntries(findings.map(({ check, status }) => [check, status])),
      attempt: recordedAttempt(stored, plan, anonymiser),
      callbacks: stored.callbacks.map(({ notice: { route, contentType, body } }) => ({
        route,
        contentType,
        body: anonymiser.body(body),
      })),
      ...Object.fromEntries(
        Array.from(this.steps, ([name, step]) => [name, { ...step, exchanges: step.exchanges.map(exchange) }]),
      ),
    });
    // The first pass only learns the values: a token that a late answer names may be in an earlier URL too.
    build();
    return build();
  }
}

function recordedAttempt(
  { attempt, money }: Stored,
  plan: Plan | undefined,
  anonymiser: Anonymiser,
): RecordedAttempt | null {
  if (!attempt) return null;
  const { id, orderReference, followed, createdAt, phone, providerRef, details } = attempt;
  const { email = null, returnUrl = null } = plan?.request ?? {};
  return {
    id,
    orderReference,
    amount: formatAmount(money.minor, money.currency),
    currency: money.currency,
    followed,
    createdAt,
    providerRef: anonymiser.fields({ id: providerRef }).id,
    ...anonymiser.fields({ phone, email, returnUrl, details: details ?? {}, options: plan?.options ?? {} }),
  };
}
