// Chooses the payment to make. Nothing is stored or sent, so a mistyped option leaves no order behind.
import type { App } from "../../app.ts";
import { readPhone } from "../../providers/shared/phone.ts";
import { newAttemptCode } from "../../domain/attempt-code.ts";
import { parsePositiveMoney, type Money } from "../../domain/money.ts";
import type { Account } from "../../providers/account.ts";
import type { Start, StartRequest } from "../../providers/provider.ts";
import { usageError } from "../command.ts";

/** In major units. No provider's minimum is near this. */
const LARGEST_MINIMUM = 10_000;
const FLAGS = { phone: "--phone", email: "--email", returnUrl: "--return-url" };

export interface PaymentOptions {
  amount?: string;
  currency?: string;
  phone?: string;
  email?: string;
  returnUrl?: string;
  /** The provider's own extras, each as `name=value`. */
  option?: string[];
  byReference?: boolean;
}

export interface Plan {
  reference: string;
  money: Money;
  /** Null if no attempt is started, and the person pays by the order's reference. */
  request: Pick<PaymentOptions, "phone" | "email" | "returnUrl"> | null;
  options: Record<string, string>;
}

export function planPayment({ engine }: App, account: Account, given: PaymentOptions): Plan {
  const { name, provider, baseUrl, claims } = account;
  const currency = given.currency ?? onlyCurrency(account);
  const number = String(engine.random.below(1_000_000)).padStart(6, "0");
  const reference = `REHEARSAL-${number}`;
  const money = parsePositiveMoney(given.amount ?? "1", currency);
  const options = Object.fromEntries((given.option ?? []).map(nameAndValue));
  if (provider.start && baseUrl !== null && !given.byReference) {
    const { phone, email, returnUrl } = given;
    const plan = { reference, money, options, request: { phone, email, returnUrl } };
    return { ...plan, money: acceptedMoney(account, provider.start, plan, given.amount === undefined) };
  }
  if (claims === "attempts")
    throw usageError(`"${name}" has claims: attempts, so a payment with no attempt would reach no order.`);
  return { reference: (claims === "all" ? "" : claims.prefix) + reference, money, options, request: null };
}

function onlyCurrency({ name, provider, settings }: Account): string {
  const taken = provider.currencies?.(settings) ?? [];
  const currency = taken.length === 1 ? taken[0] : provider.currency?.(settings);
  if (currency) return currency;
  const choice = taken.length > 0 ? `Give one of ${taken.join(", ")}.` : "Give a code such as KES.";
  throw usageError(`--currency: is needed, since the settings of "${name}" do not name just one.`, choice);
}

function nameAndValue(option: string): [string, string] {
  const [, name, value] = /^([^=]+)=(.+)$/.exec(option) ?? [];
  if (name && value) return [name, value];
  throw usageError("--option: must be NAME=VALUE, such as country=SEN.");
}

/** The plan's amount or, with `raise`, the smallest whole amount that the provider's client does not refuse. */
function acceptedMoney(account: Account, start: Start<unknown>, plan: Plan, raise: boolean): Money {
  const { provider, settings, mode } = account;
  const { phone, email = null, returnUrl = null } = plan.request ?? {};
  const { currency } = plan.money;
  const request: StartRequest = {
    id: newAttemptCode(() => 0),
    orderReference: plan.reference,
    money: plan.money,
    phone: phone === undefined ? null : readPhone(phone, start.country?.(settings, currency) ?? null),
    email,
    returnUrl,
    options: plan.options,
    providerRef: null,
    followed: false,
    details: {},
    createdAt: account.now(),
  };
  const missing = start.needs(settings, plan.options).find((field) => request[field] === null);
  if (missing) throw usageError(`${FLAGS[missing]}: is needed by ${provider.name}.`);
  let { money } = plan;
  // The live minimum is used in a sandbox too, which may well enforce it.
  const isTooSmall = (): boolean => start.refuse?.({ ...request, money }, settings, "live")?.field === "amount";
  for (let units = 2; raise && units <= LARGEST_MINIMUM && isTooSmall(); units++)
    money = parsePositiveMoney(String(units), currency);
  const objection = start.refuse?.({ ...request, money }, settings, mode);
  if (objection) throw usageError(objection.detail, "See `paidonce rehearse --help`.");
  return money;
}
