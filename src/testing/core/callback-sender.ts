import { messageOf } from "../../domain/errors.ts";
import { isLoopback } from "../../runtime/addresses.ts";
import type { Clock } from "../../runtime/clock.ts";
import { networkTransport, type Transport } from "../../runtime/transport.ts";
import type { Answer, Callback, RawCallback } from "../callbacks.ts";
import type { Message } from "./model.ts";

interface Setup {
  clock: Clock;
  transport: Pick<Transport, "send"> | undefined;
  credentials: Record<string, string>;
  forgersCredentials: Record<string, string>;
}

/** Addresses, signs and sends callbacks. */
export class CallbackSender {
  readonly held = new Set<Callback>();
  /** The shop's `/hooks/{account}`. */
  hooksUrl: string | undefined;
  readonly #setup: Setup;
  readonly #network = networkTransport();
  readonly #inFlight = new Set<Promise<unknown>>();
  readonly #timers = new Set<() => void>();

  constructor(setup: Setup) {
    this.#setup = setup;
  }

  /** The URL that is registered in the provider's portal. */
  registeredUrl(route = "collection"): string {
    if (!this.hooksUrl) throw new Error("The simulator has no callback URL. Call connect({ url, account }) first.");
    const { urlSecret } = this.#setup.credentials;
    return urlSecret ? `${this.hooksUrl}/${urlSecret}/${route}` : this.hooksUrl;
  }

  render(message: Message, forged: boolean): RawCallback {
    const { clock, credentials: own, forgersCredentials } = this.#setup;
    const credentials = forged ? forgersCredentials : own;
    let url = message.url ?? this.registeredUrl(message.route);
    const [right, used] = [own.urlSecret, credentials.urlSecret];
    if (right && used) url = url.replace(right, () => used);
    const { method = "POST", headers, body } = message.render({ credentials, forged, url, now: clock.now() });
    return { url, method, headers: { "content-type": "application/json", ...headers }, body };
  }

  send(raw: RawCallback): Promise<Answer> {
    const { origin } = new URL(raw.url);
    // A start call can name any URL, and a test must not reach a real server by accident.
    if (!this.#setup.transport && !isLoopback(origin) && !this.hooksUrl?.startsWith(`${origin}/`)) {
      throw new Error(`The simulator will not call ${origin}: it is neither loopback nor the URL given to connect.`);
    }
    const sending = (this.#setup.transport ?? this.#network)
      .send({ ...raw, timeoutMs: 30_000, maxBytes: 65_536 })
      .then(
        ({ status, text }) => ({ status, body: text }),
        (error: unknown) => ({ status: null, body: messageOf(error) }),
      )
      .finally(() => this.#inFlight.delete(sending));
    this.#inFlight.add(sending);
    return sending;
  }

  later(delayMs: number, run: () => void): () => void {
    const stop = this.#setup.clock.after(delayMs, () => {
      this.#timers.delete(cancel);
      run();
    });
    const cancel = (): void => {
      this.#timers.delete(cancel);
      stop();
    };
    this.#timers.add(cancel);
    return cancel;
  }

  async idle(): Promise<void> {
    while (this.#inFlight.size > 0) await Promise.all(this.#inFlight);
  }

  async close(): Promise<void> {
    for (const cancel of this.#timers) cancel();
    await this.#network.close();
  }
}
