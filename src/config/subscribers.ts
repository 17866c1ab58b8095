import { z } from "zod";
import type { Handler, Subscriber } from "../delivery/subscriber.ts";
import { EVENT_TYPES } from "../domain/records.ts";
import { DAY } from "../domain/time.ts";
import { DEFAULT_RETRY_WAITS_MS } from "../jobs/queue.ts";
import { secrets } from "../providers/shared/secrets.ts";
import { invalidConfiguration, settingsFrom } from "./faults.ts";
import { duration, hasNoPassword, webUrl, wholeNumber } from "./values.ts";

const SECRET = "must be whsec_ and at least 16 bytes in base64; try `echo whsec_$(openssl rand -base64 32)`";
const webhookSecret = z
  .string({ error: SECRET })
  .min(1, { error: "is empty", abort: true })
  .regex(/^(whsec_)?[A-Za-z0-9+/]{22,}={0,2}$/, SECRET);

const schema = z.strictObject({
  events: z
    .array(z.enum(EVENT_TYPES, { error: `must be one of: ${EVENT_TYPES.join(", ")}` }), {
      error: "must be a list, such as [order.paid]",
    })
    .min(1, "is an empty list; leave it out to get every event")
    .optional(),
  handle: z.custom<Handler>((value) => typeof value === "function", "must be a function").optional(),
  url: webUrl.refine(hasNoPassword, "must hold no user name or password").optional(),
  secret: secrets(webhookSecret).optional(),
  retry: z.array(duration, { error: "must be a list, such as [1s, 5s]" }).optional(),
  timeout: duration
    .refine((limitMs) => limitMs > 0 && limitMs <= DAY, "must be more than zero, and at most 24h")
    .prefault("30s"),
  concurrency: wholeNumber(1, 1000).default(10),
});

export function subscriberFrom(name: string, given: unknown): Subscriber {
  const { events, handle, url, secret, retry, timeout, concurrency } = settingsFrom(
    schema,
    given,
    ["subscribers", name],
    Object.keys(schema.shape),
  );
  const terms = {
    name,
    events: events ?? null,
    concurrency,
    timeoutMs: timeout,
    retryWaitsMs: retry ?? DEFAULT_RETRY_WAITS_MS,
  };
  if (handle && !url) return { ...terms, target: { handle } };
  if (handle || !url)
    throw invalidConfiguration(`subscribers.${name}`, "needs either a url or, in the library, a handle function");
  if (!secret)
    throw invalidConfiguration(
      `subscribers.${name}.secret`,
      "is missing",
      "Make one with `echo whsec_$(openssl rand -base64 32)`.",
    );
  return { ...terms, target: { url, keys: secret.map((text) => Buffer.from(text.replace(/^whsec_/, ""), "base64")) } };
}
