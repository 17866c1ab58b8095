import { formatAmount, parsePositiveMoney } from "../domain/money.ts";
import { Announcement, type Handling } from "./callbacks.ts";
import { type Refund, refundedOf, type Try } from "./core/books.ts";
import type { SimulatorState } from "./core/simulator-state.ts";
import { major } from "./core/wire.ts";

export interface TrueRefund {
  id: string;
  amount: string;
  amountMinor: bigint;
  at: number;
}

/** Money that really moved. Amounts are before the fee, and times are milliseconds since the epoch. */
export interface TruePayment {
  transactionId: string;
  /** Other spellings of the id, such as the one in Wave's listing. */
  otherIds: string[];
  /** Null if nobody asked for the money. */
  providerRef: string | null;
  reference: string | null;
  amount: string;
  amountMinor: bigint;
  currency: string;
  fee: string | null;
  phone: string;
  at: number;
  refunds: TrueRefund[];
}

export interface RefundOptions {
  /** Default: all that is left. */
  amount?: string | undefined;
  /** The money goes back through a lost dispute. */
  dispute?: boolean | undefined;
  callbacks?: Handling | undefined;
}

export type SimulatedRefund = Announcement & TrueRefund;

export type SimulatedPayment = Announcement &
  Omit<TruePayment, "refunds"> & { refund(options?: RefundOptions): Promise<SimulatedRefund> };

export function truthOf(simulation: SimulatorState, payment: Try): TruePayment {
  const { id, ask, money, fee, phone, at, refunds } = payment;
  return {
    transactionId: id,
    otherIds: simulation.behaviour.otherIds?.(payment) ?? [],
    providerRef: ask.unsolicited ? null : ask.providerRef,
    reference: ask.reference,
    amount: major(money),
    amountMinor: money.minor,
    currency: money.currency,
    fee: fee && major(fee),
    phone,
    at,
    refunds: refunds.map(truthOfRefund),
  };
}

function truthOfRefund({ id, money, at }: Refund): TrueRefund {
  return { id, amount: major(money), amountMinor: money.minor, at };
}

export function makePayment(
  simulation: SimulatorState,
  payment: Try,
  handling: Handling | undefined,
): Promise<SimulatedPayment> {
  simulation.books.addTry(payment);
  const { refunds, ...facts } = truthOf(simulation, payment);
  const told = new Announcement(simulation.callbacksOf(simulation.behaviour.tried(payment)));
  const refund = (options?: RefundOptions): Promise<SimulatedRefund> => makeRefund(simulation, payment, options);
  return simulation.announce(Object.assign(told, facts, { refund }), handling);
}

export async function makeRefund(
  simulation: SimulatorState,
  payment: Try,
  options: RefundOptions = {},
): Promise<SimulatedRefund> {
  const { behaviour } = simulation;
  const { amount, dispute = false } = options;
  const { currency } = payment.money;
  const { refunds, disputes } = behaviour.market.supports;
  const left = payment.money.minor - refundedOf(payment);
  const money = amount === undefined ? { minor: left, currency } : parsePositiveMoney(amount, currency);
  if (refunds === "none") throw simulation.cannot("reports no refunds");
  if (dispute && !disputes) throw simulation.cannot("has no disputes");
  if (left === 0n || money.minor > left)
    throw simulation.cannot(`has only ${formatAmount(left, currency)} left to refund`);
  if (refunds === "whole" && money.minor !== left) throw simulation.cannot("refunds only the whole amount");

  const id = simulation.newId(() => behaviour.refundId?.(payment, dispute));
  const refund = { id, payment, at: simulation.now(), money, dispute };
  simulation.books.addRefund(refund);
  const told = new Announcement(simulation.callbacksOf(behaviour.refunded?.(refund) ?? []));
  return simulation.announce(Object.assign(told, truthOfRefund(refund)), options.callbacks);
}
