export type { Announcement, Answer, Callback, Handling, RawCallback } from "./callbacks.ts";
export type { LoggedCall } from "./core/api.ts";
export { type Faults, type FaultScope, type Outage, OUTAGES } from "./core/faults.ts";
export type { CallKind, Market, Supports } from "./core/rail.ts";
export type { RefundOptions, SimulatedPayment, SimulatedRefund, TruePayment, TrueRefund } from "./payments.ts";
export type { FailOptions, ForgeOptions, PayOptions, SimulatedRequest } from "./requests.ts";
export { simulate, SIMULATED_PROVIDERS, type SimulateOptions } from "./simulate.ts";
export type { Customer, ReceiveOptions, SimulatedAccount, Simulator, Terms } from "./simulator.ts";
export { VirtualClock } from "./virtual-clock.ts";
