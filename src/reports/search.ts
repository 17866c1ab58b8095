import type { App } from "../app.ts";
import { ensure } from "../domain/working-set.ts";
import { normalise } from "../domain/text.ts";
import { orderSummary, paymentView } from "../domain/views.ts";
import { currenciesInUse } from "../store/reports/ledger.ts";
import {
  findPayments,
  searchHitsFor,
  MATCHES,
  ordersWithPrefix,
  ordersById,
  unpaidOrdersOfAmount,
  type SearchHits,
  type Match,
} from "../store/reports/search.ts";
import { amountsIn } from "./amounts.ts";
import { maskingsOf, spellingsOf } from "./phones.ts";
import type { SearchView } from "./views.ts";

const SHORTEST_PREFIX = 3;

export async function leadsOf({ engine: { store }, config }: App, text: string): Promise<SearchHits> {
  const timezones = config.accounts.map(({ timezone }) => timezone);
  return searchHitsFor(store, {
    text,
    phones: /^[\da-f]{64}$/i.test(text) ? [text] : spellingsOf(text),
    maskedPhones: maskingsOf(text, timezones),
    amounts: /\d/.test(text) ? amountsIn(text, await currenciesInUse(store)) : [],
  });
}

export async function search(app: App, text: string, limit: number): Promise<SearchView> {
  const { store } = app.engine;
  const leads = await leadsOf(app, text);
  const normalised = normalise(text);
  const [payments, beginning, wanting] = await Promise.all([
    findPayments(store, leads, {}, { limit: limit + 1 }),
    normalised.length >= SHORTEST_PREFIX ? ordersWithPrefix(store, normalised, limit + 1) : [],
    unpaidOrdersOfAmount(store, leads.amounts, limit + 1),
  ]);

  const paidOn = (match: Match): string[] =>
    payments.flatMap(({ matched, orderId }) => (orderId !== null && matched.includes(match) ? orderId : []));
  const latestFirst = (...ids: string[][]): string[] => ids.flat().sort().reverse();
  const ranked: [Match, string[]][] = [
    ["receipt", [...paidOn("receipt"), ...leads.attemptsById.map(({ orderId }) => orderId)]],
    ["reference", [...leads.orders.map(({ id }) => id), ...paidOn("reference")]],
    [
      "phone",
      latestFirst(
        paidOn("phone"),
        leads.attemptsByPhone.map(({ orderId }) => orderId),
      ),
    ],
    ["phone_masked", paidOn("phone_masked")],
    [
      "amount",
      latestFirst(
        paidOn("amount"),
        wanting.map(({ id }) => id),
      ),
    ],
    // Last, or the references that begin with a number would crowd out that amount's orders.
    ["reference", beginning.map(({ id }) => id)],
  ];
  const matches = new Map<string, Set<Match>>();
  for (const [match, ids] of ranked) for (const id of ids) ensure(matches, id, () => new Set()).add(match);

  const ids = [...matches.keys()].slice(0, limit);
  const orders = (await ordersById(store, ids)).sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
  return {
    payments: payments.slice(0, limit).map((payment) => ({ ...paymentView(payment), matched: payment.matched })),
    orders: orders.map((order) => ({
      ...orderSummary(order),
      matched: MATCHES.filter((match) => matches.get(order.id)?.has(match)),
    })),
    hasMore: payments.length > limit || matches.size > limit,
  };
}
