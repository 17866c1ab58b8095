import { parse } from "lossless-json";
import { expect, test } from "vitest";
import { rig } from "./rig.ts";

const [FROM, TO] = ["2026-03-04T00:00:00.000Z", "2026-03-04T23:59:59.000Z"];

/** One page of 4 March: its ids, given the ids so far and the last answer. */
const PAGERS = {
  mpesa: {
    page: ({ shortCode }, ids) => ({
      path: "/pulltransactions/v1/query",
      json: {
        ShortCode: shortCode,
        StartDate: "2026-03-04 00:00:00",
        EndDate: "2026-03-04 23:59:59",
        OffSetValue: `${ids.length}`,
      },
    }),
    ids: (body) => body.Response?.[0].map((row) => row.transactionId) ?? [],
    more: (body) => body.ResponseCode === "1000",
  },
  wave: {
    page: (_, __, last) => ({
      path: `/v1/transactions?date=2026-03-04${last ? `&after=${last.page_info.end_cursor}` : ""}`,
    }),
    ids: (body) => body.items.map((row) => row.transaction_id),
    more: (body) => body.page_info.has_next_page,
  },
  paystack: {
    page: (_, __, last) => ({
      path: `/transaction?from=${FROM}&to=${TO}&use_cursor=true${last ? `&next=${last.meta.next}` : ""}`,
    }),
    ids: (body) => body.data.map((row) => row.id),
    more: (body) => body.meta.next,
  },
  stripe: {
    page: (_, ids) => ({
      path: `/v1/payment_intents?created[gte]=1772582400&created[lt]=1772668800${ids.length ? `&starting_after=${ids.at(-1)}` : ""}`,
    }),
    ids: (body) => body.data.map((row) => row.id),
    more: (body) => body.has_more,
  },
  "orange-sonatel": {
    page: (_, ids) => ({
      path: `/api/eWallet/v1/transactions?fromDateTime=${FROM}&toDateTime=${TO}&size=50&page=${ids.length / 50}`,
    }),
    ids: (body) => body.map((row) => row.transactionId),
    more: (body) => body.length === 50,
  },
  flutterwave: {
    page: (_, ids) => ({ path: `/v3/transactions?from=2026-03-04&to=2026-03-04&page=${ids.length / 10 + 1}` }),
    ids: (body) => body.data.map((row) => row.id),
    more: ({ meta: { page_info } }) => page_info.current_page !== page_info.total_pages,
  },
};

test.for(Object.entries(PAGERS))("%s lists a day in pages, each payment once", async ([provider, pager]) => {
  const { simulator, account, call, clock } = await rig(provider, { callbacks: "dropped" });
  const expected = [];
  for (let count = 0; count < 125; count++) {
    if (count % 25 === 0) await clock.advance("1m");
    expected.push((await simulator.receive()).transactionId);
  }
  await clock.advance("1d");
  await simulator.receive();

  const ids = [];
  let last;
  do {
    last = parse((await call(pager.page(account, ids, last))).text, undefined, String);
    ids.push(...pager.ids(last));
  } while (pager.more(last));

  expect(ids.sort()).toEqual(expected.sort());
  expect(simulator.calls.listing).toBeGreaterThan(1);
});

test("M-Pesa's Pull forgets after 48 hours", async () => {
  const { simulator, account, call, clock } = await rig("mpesa");
  await simulator.receive();
  await clock.advance("49h");

  expect((await call(PAGERS.mpesa.page(account, []))).json().ResponseCode).toBe("1001");
});

test("only Wave's listing tells of a refund, under the payment's listed id", async () => {
  const { start, get } = await rig("wave");
  const payment = await (await start()).pay();

  expect((await payment.refund()).callbacks).toEqual([]);
  expect((await get("/v1/transactions?date=2026-03-04")).items).toMatchObject([
    { transaction_id: payment.otherIds[0], amount: "4950", fee: "50", client_reference: "CODE1" },
    { transaction_id: payment.otherIds[0], amount: "-4950", is_reversal: true },
  ]);
});

test("Stripe can be asked about one dispute, as a late callback makes the engine do", async () => {
  const { simulator, get } = await rig("stripe");
  const { id } = await (await simulator.receive()).refund({ dispute: true });

  expect(await get(`/v1/disputes/${id}`)).toMatchObject({ id, object: "dispute", status: "lost" });
});

test("Stripe's balance rows expand to their sources, in Stripe's own units", async () => {
  const { simulator, get } = await rig("stripe");
  const payment = await simulator.receive({ amount: "1000", currency: "UGX" });
  await payment.refund({ amount: "400", dispute: true });
  const payment_intent = payment.transactionId;

  expect((await get("/v1/balance_transactions?expand[]=data.source")).data).toMatchObject([
    { type: "adjustment", amount: -40000, source: { status: "lost", payment_intent } },
    { type: "charge", amount: 100000, fee: 2900, source: { object: "charge", payment_intent } },
  ]);
});
