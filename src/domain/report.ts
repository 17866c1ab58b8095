import type { Money } from "./money.ts";

export type Mode = "test" | "live";

/** Where a report came from. `operator` is a person's recorded act. */
export type Source = "callback" | "lookup" | "listing" | "statement" | "operator";

/** What a source says, in our terms. Leave out, or give as null, whatever it does not say. */
export interface Report {
  kind: "received" | "refunded" | "failed" | "pending";
  /** The provider's id of this movement: of the payment, or for `refunded` of the refund itself. A key. */
  transactionId?: string | null;
  /** For `refunded`: the transaction id of the payment that it undoes. */
  originalTransactionId?: string | null;
  /**
   * The provider's id of the request to pay, as an attempt's `providerRef`. It is a key of the payment (for `refunded`,
   * of the payment undone), so give it only if the provider allows at most one payment under it.
   */
  providerRef?: string | null;
  /** The attempt's code or the order's reference, as it came. */
  reference?: string | null;
  /** A customer typed the reference. */
  typed?: boolean;
  /** The attempt that the callback's URL or the lookup was about. Set by the engine, not by providers. */
  attemptId?: string | null;
  /** What counts towards the order. Null books the attempt's amount or, with `inFull`, refunds the payment's. */
  money?: Money | null;
  /** The merchant's fee. */
  fee?: Money | null;
  /** For `refunded`: the provider only refunds whole payments, so the refund needs no id of its own. */
  inFull?: boolean;
  /** For `refunded`: the amount can include a fee that the payer bore, which the payment's amount leaves out. */
  mayIncludePayerFee?: boolean;
  /** In a hint of a part refund with no id: how many refunds of that amount were booked by then. Set by the engine. */
  likeRefunds?: number;
  /** In a hint: the amount is signed, so it may lower what the lookup says. */
  amountSigned?: boolean;
  payer?: Payer | null;
  /** The provider's own time of the movement, in milliseconds since the epoch. */
  occurredAt?: number | null;
  /** The mode that the report's own field names. */
  mode?: Mode | null;
  /** For `failed`: the provider's reason. */
  reason?: string | null;
  /** For `failed`: the customer can still pay this attempt, so lookups go on. */
  retryable?: boolean;
}

export interface Payer {
  /** As the provider gives it: digits, masked with `*`, or a SHA-256 in hex. */
  phone?: string | null;
  name?: string | null;
  email?: string | null;
}

/** Something that moves no money in our books, but that a person must know of. It opens a case. */
export interface Alert {
  kind: "alert";
  about: "dispute" | "refund_undone" | "unexplained";
  /** The provider's id of the dispute, refund or row. One case is opened for each. */
  id: string;
  /** The payment that it concerns. */
  transactionId?: string | null;
  money?: Money | null;
  mode?: Mode | null;
  /** From a listing: the provider's own time, so that history before the account's `since` opens no case. */
  occurredAt?: number | null;
  detail: string;
}

export type Reading = Report | Alert;

/** What the rules of counting must know of a provider. They never ask which provider it is. */
export interface Traits {
  /** A lookup can prove a payment without giving its transaction id. Such a payment is provisional. */
  provesWithoutReceipt?: boolean;
  /** When a request was made, if its id seems to say. It narrows the time in which its receipt is looked for. */
  timeOfRequest?: (providerRef: string) => number | null;
  /** It can ask only for whole major units, so a request that a shop made itself was rounded. */
  wholeUnits?: boolean;
  /** A payment's transaction id also names its request, so a shop may follow a payment by that id. */
  followsTransactionIds?: boolean;
  /** Its sources may spell one payment's transaction id differently; `providerRef` is what they share. */
  spellsIdsDifferently?: boolean;
}
