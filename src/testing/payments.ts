import { formatAmount, parsePositiveMoney } from "../domain/money.ts";
import type { Announcement, Handling } from "./callbacks.ts";
import { type Refund, refundedOf, type Charge } from "./core/records.ts";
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

export function truthOf(state: SimulatorState, payment: Charge): TruePayment {
  const { id, request, money, fee, phone, at, refunds } = payment;
  return {
    transactionId: id,
    otherIds: state.behaviour.otherIds?.(payment) ?? [],
    providerRef: request.unsolicited ? null : request.providerRef,
    reference: request.reference,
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

export function recordPayment(
  state: SimulatorState,
  payment: Charge,
  handling: Handling | undefined,
): Promise<SimulatedPayment> {
  state.records.addCharge(payment);
  const { refunds, ...facts } = truthOf(state, payment);
  const step = state.stepOf(state.behaviour.onCharge(payment));
  const refund = (options?: RefundOptions): Promise<SimulatedRefund> => recordRefund(state, payment, options);
  return state.dispatch(Object.assign(step, facts, { refund }), handling);
}

export async function recordRefund(
  state: SimulatorState,
  payment: Charge,
  options: RefundOptions = {},
): Promise<SimulatedRefund> {
  const { behaviour } = state;
  const { amount, dispute = false } = options;
  const { currency } = payment.money;
  const { refunds, disputes } = behaviour.market.supports;
  const left = payment.money.minor - refundedOf(payment);
  const money = amount === undefined ? { minor: left, currency } : parsePositiveMoney(amount, currency);
  if (refunds === "none") throw state.error("reports no refunds");
  if (dispute && !disputes) throw state.error("has no disputes");
  if (left === 0n || money.minor > left) throw state.error(`has only ${formatAmount(left, currency)} left to refund`);
  if (refunds === "whole" && money.minor !== left) throw state.error("refunds only the whole amount");

  const id = state.newId(() => behaviour.refundId?.(payment, dispute));
  const refund = { id, payment, at: state.now(), money, dispute };
  state.records.addRefund(refund);
  const step = state.stepOf(behaviour.onRefund?.(refund) ?? []);
  return state.dispatch(Object.assign(step, truthOfRefund(refund)), options.callbacks);
}
