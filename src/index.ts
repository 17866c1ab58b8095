export { createPaidOnce, type PaidOnce } from "./library/library.ts";
export type { AccountOptions, PaidOnceOptions, SubscriberOptions } from "./library/options.ts";
export { loadConfig } from "./config/file.ts";
export type { FetchContext } from "./http/hooks.ts";
export type { Page } from "./operations/input.ts";
export type { JobView as Job, OrderView as Order, ReconciliationView as Reconciliation } from "./reports/views.ts";
export type { Handler, HandlerContext } from "./delivery/subscriber.ts";
export { PaidOnceError, type ErrorCode, type SimilarRecords } from "./domain/errors.ts";
export type { GapView as Gap } from "./domain/reconciliations.ts";
export type { EventType } from "./domain/records.ts";
export type {
  AttemptView as Attempt,
  CaseView as Case,
  OrderSummary,
  PaidOnceEvent,
  PaymentView as Payment,
  ReceiptState,
  RefundView as Refund,
} from "./domain/views.ts";
export { defineProvider, type Provider } from "./providers/provider.ts";
