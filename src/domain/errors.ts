import type { AttemptView, PaymentView, RefundView } from "./views.ts";

/** Every stable error code, with the kind of trouble it is. The HTTP API maps kinds to statuses. */
const ERROR_KINDS = {
  invalid_request: "invalid",
  invalid_amount: "invalid",
  unknown_currency: "invalid",
  invalid_phone: "invalid",
  invalid_configuration: "invalid",
  unknown_provider: "invalid",
  unreadable: "invalid",
  unreadable_statement: "invalid",
  foreign_statement: "invalid",
  unsupported: "invalid",
  unauthorized: "unauthorized",
  forbidden: "forbidden",
  csrf_failed: "forbidden",
  not_found: "missing",
  account_not_found: "missing",
  order_not_found: "missing",
  attempt_not_found: "missing",
  payment_not_found: "missing",
  refund_not_found: "missing",
  case_not_found: "missing",
  reconciliation_not_found: "missing",
  job_not_found: "missing",
  key_not_found: "missing",
  subscriber_not_found: "missing",
  wrong_method: "wrong_method",
  order_differs: "conflict",
  order_closed: "conflict",
  order_has_money: "conflict",
  currency_differs: "conflict",
  payment_differs: "conflict",
  payment_assigned: "conflict",
  payment_refunded: "conflict",
  payment_confirmed: "conflict",
  payment_voided: "conflict",
  may_be_booked: "conflict",
  refund_exceeds_payment: "conflict",
  idempotency_key_reused: "conflict",
  provider_ref_taken: "conflict",
  job_not_dead: "conflict",
  key_exists: "conflict",
  too_large: "too_large",
  too_many_requests: "throttled",
  provider_refused: "refused",
  provider_unavailable: "unavailable",
  database_unavailable: "unavailable",
  overloaded: "unavailable",
  database_too_new: "internal",
  database_not_migrated: "internal",
  body_already_read: "internal",
  transaction_ended: "internal",
  internal: "internal",
} as const;

export type ErrorCode = keyof typeof ERROR_KINDS;
export type ErrorKind = (typeof ERROR_KINDS)[ErrorCode];

export interface ErrorDetails {
  detail: string;
  remedy?: string;
  /** The path of the input at fault, such as `amount`. */
  field?: string;
  records?: SimilarRecords;
  cause?: unknown;
}

/** With `may_be_booked`: what a person's entry may be the same money as. */
export interface SimilarRecords {
  payments: PaymentView[];
  attempts: AttemptView[];
  refunds: RefundView[];
}

/** Programs match `code`; the words may change. It never holds a secret. */
export class PaidOnceError extends Error {
  override readonly name = "PaidOnceError";
  readonly code: ErrorCode;
  readonly kind: ErrorKind;
  readonly detail: string;
  readonly remedy: string | undefined;
  readonly field: string | undefined;
  readonly records: SimilarRecords | undefined;

  constructor(code: ErrorCode, { detail, remedy, field, records, cause }: ErrorDetails) {
    super(remedy ? `${detail} ${remedy}` : detail, cause === undefined ? undefined : { cause });
    this.code = code;
    this.kind = ERROR_KINDS[code];
    this.detail = detail;
    this.remedy = remedy;
    this.field = field;
    this.records = records;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}
