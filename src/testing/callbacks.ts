import { messageOf } from "../domain/errors.ts";
import type { CallbackSender } from "./core/callback-sender.ts";
import type { Message } from "./core/model.ts";
import { spanMs } from "./virtual-clock.ts";

/** What becomes of new callbacks. `held` ones wait in `simulator.held()`. Even `dropped` ones can be delivered later. */
export type Handling = "delivered" | "held" | "dropped";

export interface RawCallback {
  url: string;
  method: "POST" | "PUT";
  headers: Record<string, string>;
  body: string;
}

/** The shop's answer. If none came, `status` is null and `body` says why. */
export interface Answer {
  status: number | null;
  body: string;
}

/** One callback. It is signed afresh at each delivery, and can be delivered any number of times. */
export class Callback {
  /** The provider's name for it, such as `stk` or `charge.success`. */
  readonly name: string;
  /** One for each delivery that has ended. */
  readonly answers: Answer[] = [];
  readonly #sender: CallbackSender;
  readonly #message: Message;
  readonly #forged: boolean;
  readonly #cancels: (() => void)[] = [];

  constructor(sender: CallbackSender, message: Message, forged = false) {
    this.name = message.name;
    this.#sender = sender;
    this.#message = message;
    this.#forged = forged;
  }

  /** The HTTP request, signed now, for a test that sends it itself. */
  raw(): RawCallback {
    return this.#sender.render(this.#message, this.#forged);
  }

  async deliver(): Promise<Answer> {
    const sending = this.#sender.send(this.raw());
    this.#sender.held.delete(this);
    const answer = await sending;
    this.answers.push(answer);
    return answer;
  }

  /** Delivers it when the clock has moved on by this much. */
  deliverAfter(delay: number | string): void {
    const deliver = (): void => {
      this.deliver().catch((error: unknown) => this.answers.push({ status: null, body: messageOf(error) }));
    };
    this.#cancels.push(this.#sender.later(spanMs(delay), deliver));
    this.#sender.held.delete(this);
  }

  /** Forgets it, with any delivery that is still to come. */
  drop(): void {
    this.#sender.held.delete(this);
    for (const cancel of this.#cancels.splice(0)) cancel();
  }

  /** The same facts from someone who has the wrong credentials. */
  forged(): Callback {
    return new Callback(this.#sender, this.#message, true);
  }
}

/** The callbacks that one payment, failure or refund causes, in the provider's usual order. There may be none. */
export class Announcement {
  readonly callbacks: readonly Callback[];

  constructor(callbacks: readonly Callback[]) {
    this.callbacks = callbacks;
  }

  callback(name: string): Callback {
    const found = this.callbacks.find((callback) => callback.name === name);
    if (found) return found;
    throw new Error(`There is no "${name}" callback among [${this.callbacks.map((each) => each.name).join(", ")}].`);
  }

  /** Delivers each in turn. */
  async deliver(): Promise<Answer[]> {
    const answers = [];
    for (const callback of this.callbacks) answers.push(await callback.deliver());
    return answers;
  }

  deliverAfter(delay: number | string): void {
    for (const callback of this.callbacks) callback.deliverAfter(delay);
  }

  drop(): void {
    for (const callback of this.callbacks) callback.drop();
  }
}
