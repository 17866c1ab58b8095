// Everything that happened to an order or a payment, in the order that it happened.
import type { App } from "../app.ts";
import type { Attempt, Order, Payment } from "../domain/records.ts";
import { isoTime } from "../domain/time.ts";
import { attemptView, caseView, orderSummary, paymentView, refundView, type EventData } from "../domain/views.ts";
import { listActs } from "../store/records/acts.ts";
import { listDeliveries } from "../store/jobs/deliveries.ts";
import { listNotices } from "../store/records/notices.ts";
import { attemptById, attemptsOf } from "../store/records/orders.ts";
import { listPayments, partsOf, paymentsById, refundsOf, withPairedFees } from "../store/records/payments.ts";
import { casesOf, eventsOf, postingsOf } from "../store/reports/timeline.ts";
import { actView, jobView, ledgerNames, noticeView, postingView } from "./views.ts";
import type { OrderStory, PaymentStory, StoryEntry } from "./views.ts";

/** Everything in one commit has the same time. Such entries are sorted by type, with causes before their effects. */
const ORDER_OF_TYPES: StoryEntry["type"][] = [
  "created",
  "attempt",
  "callback",
  "lookup",
  "act",
  "payment",
  "refund",
  "refund_undone",
  "posting",
  "case_opened",
  "case_resolved",
  "event",
  "delivery",
];

export async function orderStory(app: App, order: Order, limit: number): Promise<OrderStory> {
  const { store } = app.engine;
  const latest = { limit: limit + 1 };
  const [attempts, applied, events, jobs] = await Promise.all([
    attemptsOf(store, [order.id], latest.limit),
    listPayments(store, { orderIds: [order.id] }, latest),
    eventsOf(store, order.id, latest.limit),
    listDeliveries(store, { orderId: order.id }, latest),
  ]);
  // Money that was taken off the order, or that an attempt brought but the order could not take, belongs to its story too.
  const elsewhereIds = [
    ...attempts.flatMap(({ paymentId }) => paymentId ?? []),
    ...events
      .filter(({ type }) => type === "payment.unapplied")
      .map(({ data }) => (JSON.parse(data) as EventData["payment.unapplied"]).payment.id),
  ].filter((id) => !applied.some((payment) => payment.id === id));
  const elsewhere = await withPairedFees(store, await paymentsById(store, elsewhereIds));

  const entries: StoryEntry[] = [
    { at: isoTime(order.createdAt), type: "created" },
    ...(await entriesOf(app, { attempts, payments: [...applied, ...elsewhere], order }, latest.limit)),
    ...events
      .reverse()
      .map(({ id, type, createdAt }) => ({ at: isoTime(createdAt), type: "event", event: { id, type } }) as const),
    ...jobs
      .reverse()
      .map((job) => ({ at: isoTime(job.finishedAt ?? job.createdAt), type: "delivery", job: jobView(job) }) as const),
  ];
  return { order: orderSummary(order), ...latestEntries(entries, limit) };
}

export async function paymentStory(app: App, payment: Payment, limit: number): Promise<PaymentStory> {
  const view = paymentView(payment);
  const attempt = view.attempt === null ? undefined : await attemptById(app.engine.store, view.attempt);
  const entries = await entriesOf(app, { attempts: attempt ? [attempt] : [], payments: [payment] }, limit + 1);
  return { payment: view, ...latestEntries(entries, limit) };
}

interface Subjects {
  /** Newest first. */
  attempts: Attempt[];
  payments: Payment[];
  order?: Order;
}

async function entriesOf(app: App, { attempts, payments, order }: Subjects, limit: number): Promise<StoryEntry[]> {
  const { store } = app.engine;
  const rows = [...payments, ...(await partsOf(store, payments))];
  const paymentIds = rows.map(({ id }) => id);
  // A merged row's postings and notices are shown, but not the row, which would look like a second payment.
  const unmerged = rows.filter(({ state }) => state !== "merged");
  const [refunds, postings, cases, nameOf] = await Promise.all([
    refundsOf(
      store,
      unmerged.map(({ id }) => id),
    ),
    postingsOf(store, paymentIds, order?.id),
    casesOf(store, paymentIds, order?.reference, limit),
    ledgerNames(app),
  ]);
  // A notice is found under the order that its payment was on at the time.
  const orderIds = [...new Set([...postings, ...rows].flatMap(({ orderId }) => orderId ?? []))];
  const noticeFilters = order
    ? [{ orderId: order.id }]
    : orderIds.flatMap((orderId) => paymentIds.map((paymentId) => ({ orderId, paymentId })));
  const [notices, acts] = await Promise.all([
    Promise.all([
      listNotices(store, { strayPaymentIds: paymentIds }, { limit }),
      ...noticeFilters.map((filter) => listNotices(store, filter, { limit })),
    ]),
    Promise.all([
      listActs(store, { targets: [...paymentIds, ...cases.map(({ id }) => id)] }, { limit }),
      order ? listActs(store, { orderId: order.id }, { limit }) : [],
    ]),
  ]);

  const entries: StoryEntry[] = [];
  for (const attempt of attempts.toReversed())
    entries.push({
      at: isoTime(attempt.createdAt),
      type: "attempt",
      attempt: { ...attemptView(attempt), qrCode: null },
    });
  for (const notice of oldestFirst(notices.flat(), ({ sequence }) => sequence))
    entries.push({ at: isoTime(notice.receivedAt), type: notice.source, notice: noticeView(notice) });
  for (const act of oldestFirst(acts.flat(), ({ sequence }) => sequence))
    entries.push({ at: isoTime(act.actedAt), type: "act", act: actView(act) });
  for (const payment of oldestFirst(unmerged, ({ id }) => id))
    entries.push({ at: isoTime(payment.createdAt), type: "payment", payment: paymentView(payment) });
  for (const stored of refunds) {
    const refund = refundView(stored);
    entries.push({ at: isoTime(stored.createdAt), type: "refund", refund });
    if (refund.undoneAt) entries.push({ at: refund.undoneAt, type: "refund_undone", refund });
  }
  for (const posting of oldestFirst(postings, ({ sequence }) => sequence))
    entries.push({ at: isoTime(posting.postedAt), type: "posting", posting: postingView(posting, nameOf) });
  for (const view of oldestFirst(cases, ({ id }) => id).map(caseView)) {
    entries.push({ at: view.openedAt, type: "case_opened", case: view });
    if (view.resolvedAt) entries.push({ at: view.resolvedAt, type: "case_resolved", case: view });
  }
  return entries;
}

/** Also drops repeats. */
function oldestFirst<Row>(rows: Row[], keyOf: (row: Row) => string | number): Row[] {
  const distinct = [...new Map(rows.map((row) => [keyOf(row), row]))];
  return distinct.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, row]) => row);
}

function latestEntries(entries: StoryEntry[], limit: number): Omit<OrderStory, "order"> {
  const rank = ({ type }: StoryEntry): number => ORDER_OF_TYPES.indexOf(type);
  entries.sort((a, b) => (a.at === b.at ? rank(a) - rank(b) : a.at < b.at ? -1 : 1));
  return { entries: entries.slice(-limit), truncated: entries.length > limit };
}
