import { readFile } from "node:fs/promises";
import { providerNamed } from "../config/accounts.ts";
import { messageOf, PaidOnceError } from "../domain/errors.ts";
import { parseMoney } from "../domain/money.ts";
import type { Reading } from "../domain/report.ts";
import type { Connection, Provider, Started } from "../providers/provider.ts";
import { Body } from "../providers/shared/body.ts";
import { createApi } from "../providers/shared/client.ts";
import { unlessUnreadable } from "../providers/shared/fields.ts";
import type { Transport } from "../runtime/transport.ts";
import type { RecordedRequest, RecordedStep, Recording } from "./recording.ts";
import { VirtualClock } from "./virtual-clock.ts";

const BASE_URL = "https://provider.invalid";

/** What the provider's client makes of one part of a recording: a `result`, or the `error` that it threw. */
export interface Replayed<Result> {
  result: Result | null;
  error: string | null;
  /** The calls that the client made this time. */
  requests: RecordedRequest[];
}

/** A step that the recording lacks is null. */
export interface Replay {
  start: Replayed<Started> | null;
  callbacks: Replayed<Reading[]>[];
  lookup: Replayed<Reading[] | null> | null;
  listing: Replayed<Reading[]> | null;
}

/** Runs the provider's client against a file from `paidonce rehearse --record`. It uses no network and no database. */
export async function replay(file: string | URL): Promise<Replay> {
  const recording = await readRecording(file);
  const provider = providerNamed(recording.provider);
  const { start, lookup, listing } = provider;
  const attempt = recording.attempt && {
    ...recording.attempt,
    money: parseMoney(recording.attempt.amount, recording.attempt.currency),
  };

  async function run<Result>(
    step: RecordedStep,
    work: (account: Connection) => Result | Promise<Result>,
  ): Promise<Replayed<Result>> {
    const requests: RecordedRequest[] = [];
    try {
      const account = connectionOver(recordedTransport(step, requests), provider, recording, step.at);
      return { result: await work(account), error: null, requests };
    } catch (error) {
      return { result: null, error: messageOf(error), requests };
    }
  }

  const replayed: Replay = { start: null, callbacks: [], lookup: null, listing: null };
  if (recording.start && start && attempt)
    replayed.start = await run(recording.start, (account) => start.send(attempt, account));
  for (const { body, contentType, route } of recording.callbacks) {
    const received = new Body(Buffer.from(body), contentType ?? "", route);
    replayed.callbacks.push(await run({ at: 0, exchanges: [] }, ({ settings }) => provider.read(received, settings)));
  }
  if (recording.lookup && lookup)
    replayed.lookup = await run(recording.lookup, (account) => lookup.ask({ attempt, hint: null }, account));
  if (recording.listing && listing) {
    const { window } = recording.listing;
    replayed.listing = await run(recording.listing, async (account) => {
      const rows: Reading[] = [];
      for await (const page of listing.pages(window, account)) rows.push(...page);
      return rows;
    });
  }
  return replayed;
}

async function readRecording(file: string | URL): Promise<Recording> {
  const text = await readFile(file, "utf8");
  const recording = unlessUnreadable(() => JSON.parse(text) as Recording | null);
  if (recording?.format === "paidonce-rehearsal-1") return recording;
  throw new PaidOnceError("unreadable", {
    detail: `${String(file)} is not a file from \`paidonce rehearse --record\`.`,
  });
}

/** Matches a call by its method and path alone, so that a client whose query or body was mended still gets an answer. */
function recordedTransport({ exchanges }: RecordedStep, requests: RecordedRequest[]): Transport {
  const unused = [...exchanges];
  const routeOf = ({ method, path }: RecordedRequest): string => `${method} ${path.split("?")[0]}`;
  return {
    send({ method, url, headers, body = "" }) {
      const request = { method, path: url.slice(BASE_URL.length), headers, body };
      requests.push(request);
      const index = unused.findIndex((exchange) => routeOf(exchange.request) === routeOf(request));
      const response = index < 0 ? undefined : unused.splice(index, 1)[0]?.response;
      if (!response) return Promise.reject(new Error(`The recording has no further answer to ${routeOf(request)}.`));
      if ("error" in response) return Promise.reject(new Error(response.error));
      return Promise.resolve({
        status: response.status,
        header: (name) => response.headers[name],
        text: response.body,
      });
    },
    close: () => Promise.resolve(),
  };
}

function connectionOver(transport: Transport, { api }: Provider, recording: Recording, at: number): Connection {
  const { settings, mode, timezone } = recording;
  // The rehearsal may have used the server's cached token, so a recording need not hold the call that fetches one.
  const tokens = { get: () => Promise.resolve("replayed") };
  return {
    name: "replayed",
    mode,
    timezone,
    settings,
    api: api
      ? createApi({ description: api, settings, baseUrl: BASE_URL, tokens, transport, clock: new VirtualClock(at) })
      : { call: () => Promise.reject(new Error("This provider has no API.")) },
    now: () => at,
    callbackUrl: () => "https://shop.invalid/hooks/replayed",
  };
}
