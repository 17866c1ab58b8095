// What really happened at the providers, what they have reported, and what people have said that is not so.

export interface RealPayment {
  account: string;
  /** Every spelling of its id. */
  ids: string[];
  /** The request that it answered, if no other payment can. */
  request: string | null;
  minor: bigint;
  feeMinor: bigint | null;
  refunded: bigint;
  /** Its order, once a reference, a request or a person ties it to one. A walk-in's payment has none. */
  order: string | null;
  /** The engine can know its order for certain, so it must end there. Otherwise it may end as unmatched money. */
  mustMatch: boolean;
  /** A callback, an answer or a statement has given the engine its receipt. */
  reported?: boolean;
  /** A person has taken it off its order, and has not put it back. */
  takenOff?: boolean;
}

/** A person's word that an order has money which nobody paid for it. */
export interface Overstatement {
  minor: bigint;
  /** The word lapses when this payment's receipt is booked, because the provider's amount wins. */
  until?: RealPayment;
}

/** An id as a person would read it out. */
function spoken(id: string): string {
  return id.replace(/[^a-z0-9]/gi, "").toUpperCase();
}

export class Truth {
  readonly payments: RealPayment[] = [];
  /** The orders whose money a person has booked wrongly or moved, or whose amount the shop has changed. */
  readonly disturbed = new Set<string>();
  readonly #byName = new Map<string, RealPayment>();
  readonly #byOrder = new Map<string, Set<RealPayment>>();
  readonly #entries = new Set<string>();
  readonly #overstatements = new Map<string, Set<Overstatement>>();

  paid(payment: RealPayment): RealPayment {
    const { account, ids, request, order } = payment;
    this.payments.push(payment);
    for (const id of ids) this.#byName.set(`${account} id ${id}`, payment);
    if (request !== null && !this.byRequest(account, request))
      this.#byName.set(`${account} request ${request}`, payment);
    if (order !== null) this.tie(payment, order);
    return payment;
  }

  tie(payment: RealPayment, order: string): void {
    payment.order = order;
    this.#byOrder.set(order, (this.#byOrder.get(order) ?? new Set<RealPayment>()).add(payment));
  }

  /** Notes every receipt in a text that is on its way from the provider to the engine. */
  report(account: string, text: string): void {
    for (const word of text.match(/[\w.-]{8,}/g) ?? []) {
      const payment = this.byId(account, word);
      if (payment) payment.reported = true;
    }
  }

  enter(account: string, typedId: string, minor: bigint): void {
    this.#entries.add(`${account} ${spoken(typedId)} ${minor}`);
  }

  wasEntered(account: string, typedId: string, minor: bigint): boolean {
    return this.#entries.has(`${account} ${spoken(typedId)} ${minor}`);
  }

  /** Gives the function with which the person takes the word back. */
  overstate(order: string, word: Overstatement): () => void {
    const words = this.#overstatements.get(order) ?? new Set<Overstatement>();
    this.#overstatements.set(order, words.add(word));
    this.disturbed.add(order);
    return () => void words.delete(word);
  }

  overstatementsOf(order: string): Overstatement[] {
    return [...(this.#overstatements.get(order) ?? [])];
  }

  paymentsOf(order: string): RealPayment[] {
    return [...(this.#byOrder.get(order) ?? [])];
  }

  byId(account: string, id: string | null): RealPayment | undefined {
    return this.#byName.get(`${account} id ${id}`);
  }

  byRequest(account: string, request: string | null): RealPayment | undefined {
    return this.#byName.get(`${account} request ${request}`);
  }
}

export function total<Item>(items: Iterable<Item>, amountOf: (item: Item) => bigint): bigint {
  let sum = 0n;
  for (const item of items) sum += amountOf(item);
  return sum;
}
