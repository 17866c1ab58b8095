import { formatAmount, parsePositiveMoney } from "../domain/money.ts";
import { Announcement, type Handling } from "./callbacks.ts";
import { type Refund, refundedOf, type Try } from "./core/books.ts";
import type { Stage } from "./core/stage.ts";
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

export function truthOf(stage: Stage, payment: Try): TruePayment {
  const { id, ask, money, fee, phone, at, refunds } = payment;
  return {
    transactionId: id,
    otherIds: stage.behaviour.otherIds?.(payment) ?? [],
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

export function makePayment(stage: Stage, payment: Try, handling: Handling | undefined): Promise<SimulatedPayment> {
  stage.books.addTry(payment);
  const { refunds, ...facts } = truthOf(stage, payment);
  const told = new Announcement(stage.callbacksOf(stage.behaviour.tried(payment)));
  const refund = (options?: RefundOptions): Promise<SimulatedRefund> => makeRefund(stage, payment, options);
  return stage.announce(Object.assign(told, facts, { refund }), handling);
}

export async function makeRefund(stage: Stage, payment: Try, options: RefundOptions = {}): Promise<SimulatedRefund> {
  const { behaviour } = stage;
  const { amount, dispute = false } = options;
  const { currency } = payment.money;
  const { refunds, disputes } = behaviour.market.supports;
  const left = payment.money.minor - refundedOf(payment);
  const money = amount === undefined ? { minor: left, currency } : parsePositiveMoney(amount, currency);
  if (refunds === "none") throw stage.cannot("reports no refunds");
  if (dispute && !disputes) throw stage.cannot("has no disputes");
  if (left === 0n || money.minor > left) throw stage.cannot(`has only ${formatAmount(left, currency)} left to refund`);
  if (refunds === "whole" && money.minor !== left) throw stage.cannot("refunds only the whole amount");

  const id = stage.newId(() => behaviour.refundId?.(payment, dispute));
  const refund = { id, payment, at: stage.now(), money, dispute };
  stage.books.addRefund(refund);
  const told = new Announcement(stage.callbacksOf(behaviour.refunded?.(refund) ?? []));
  return stage.announce(Object.assign(told, truthOfRefund(refund)), options.callbacks);
}
