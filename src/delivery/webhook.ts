// Deliveries over HTTP, by the Standard Webhooks specification.
import { createHmac } from "node:crypto";
import type { StoredEvent } from "../domain/records.ts";
import { SECOND } from "../domain/time.ts";
import { eventJson } from "../domain/views.ts";
import { JobFailure } from "../jobs/queue.ts";
import { retryAfterMs } from "../runtime/transport.ts";
import type { Engine } from "../booking/engine.ts";
import type { Endpoint } from "./subscriber.ts";

// Enough that an ordinary answer ends and its connection can be kept.
const MAX_ANSWER_BYTES = 64 * 1024;

export async function postEvent(
  { transport, clock }: Engine,
  { url, keys }: Endpoint,
  event: StoredEvent,
  limits: { timeoutMs: number; signal: AbortSignal },
): Promise<void> {
  const body = eventJson(event);
  const timestamp = String(Math.floor(clock.now() / SECOND));
  const signatures = keys.map(
    (key) => `v1,${createHmac("sha256", key).update(`${event.id}.${timestamp}.${body}`).digest("base64")}`,
  );
  const headers = {
    "content-type": "application/json",
    "webhook-id": event.id,
    "webhook-timestamp": timestamp,
    "webhook-signature": signatures.join(" "),
  };
  const answer = await transport.send({ url, method: "POST", headers, body, maxBytes: MAX_ANSWER_BYTES, ...limits });
  if (answer.status >= 200 && answer.status < 300) return;

  // The error omits the body, since an error page can show the shop's secrets.
  const redirect = answer.status >= 300 && answer.status < 400 ? " Redirects are not followed." : "";
  // 410 asks us to stop, but no event may be dropped, so the job becomes a dead letter for a person.
  const wait = answer.status === 410 ? "never" : (retryAfterMs(answer, clock.now()) ?? 0);
  throw new JobFailure(`The endpoint answered ${answer.status}.${redirect}`, wait);
}
