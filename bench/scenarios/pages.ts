import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { DAY, isoTime } from "../../src/domain/time.ts";
import { get, Run } from "../contenders/contender.ts";
import { AUTHORIZED, DATABASES, serve } from "../contenders/server.ts";
import { filledDatabase, filledSettings } from "../fill.ts";
import { booksFor, MPESA_ACCOUNT, pastSale, POPULAR_PRICE, WALLET } from "../history.ts";
import { ACCOUNT } from "../sales.ts";
import type { Scenario } from "../scenario.ts";
import { STATEMENT_HEADER, statementLine, uploadStatement } from "../statement.ts";
import { percentile } from "../statistics.ts";

const PAYMENTS = 1_000_000;
const CALLS_A_RUN = 5;
const UNKNOWN_ROWS = 10_000;
/** The answer must hold this, or it was quick for the wrong reason. */
type Call = [name: string, path: string, holds: string];
const NOTHING = '"data":[]';

async function* callsFor(port: number, count: number): AsyncIterable<Call> {
  const firstOf = async (path: string): Promise<string> =>
    (JSON.parse(await get(port, path, AUTHORIZED)) as { data: { id: string }[] }).data[0]?.id ?? "";
  // An early sale by M-Pesa, which a scan from the newest would reach last.
  const { reference, phone, report } = pastSale(5);
  const [order, receipt] = [reference ?? "", report.transactionId];
  const early = await firstOf(`/v1/payments?q=${receipt}`);
  const stray = await firstOf(`/v1/payments?q=${pastSale(0).report.transactionId}`);
  const later = await firstOf(`/v1/payments?q=${pastSale(115).report.transactionId}`);
  yield* [
    ["Overview, 30 days", "/v1/overview", '"received"'],
    ["Overview, 92 days", "/v1/overview?days=92", `"payments":${count},`],
    ["Balances", "/v1/ledger/balances", '"sales"'],
    ["Search: receipt", `/v1/search?q=${receipt}`, order],
    ["Search: reference", `/v1/search?q=${order}`, receipt],
    ["Search: start of a reference", "/v1/search?q=past", '"hasMore":true'],
    ["Search: wallet", `/v1/search?q=${WALLET}`, '"transactionId"'],
    ["Search: phone", `/v1/search?q=0${phone?.slice(3)}`, receipt],
    ["Search: popular amount", `/v1/search?q=${POPULAR_PRICE}`, '"matched":["amount"]'],
    ["Search: no match", "/v1/search?q=99999999", '"payments":[]'],
    ["Order", `/v1/orders/${order}`, receipt],
    ["Order's story", `/v1/orders/${order}/story`, '"order.paid"'],
    ["Wallet", `/v1/orders/${WALLET}`, '"transactionId"'],
    ["Wallet's story", `/v1/orders/${WALLET}/story`, '"payment.applied"'],
    ["Unmatched payment's story", `/v1/payments/${stray}/story`, '"case_opened"'],
    ["Suggestions", `/v1/payments/${stray}/suggestions`, '"similar_reference"'],
    ["Orders", "/v1/orders", '"paid"'],
    ["Orders: pending", "/v1/orders?status=pending", '"pending"'],
    ["Orders: none fits", "/v1/orders?status=cancelled", NOTHING],
    ["Payments", "/v1/payments", '"applied"'],
    ["Payments: one account's last page", `/v1/payments?account=${MPESA_ACCOUNT}&after=${later}`, early],
    ["Payments: unmatched", "/v1/payments?state=unmatched", '"unmatched"'],
    ["Payments: none fits", "/v1/payments?account=other", NOTHING],
    ["Postings", "/v1/ledger/postings", '"sales"'],
    ["Postings of a payment", `/v1/ledger/postings?payment=${early}`, early],
    ["Events", "/v1/events", '"order.paid"'],
    ["Cases: open", "/v1/cases?state=open", '"unmatched"'],
    ["Cases: none fits", "/v1/cases?kind=dispute", NOTHING],
    ["Deliveries", "/v1/jobs", '"done"'],
    ["Deliveries: none fits", "/v1/jobs?state=queued", NOTHING],
    ["Callbacks", `/v1/notices?account=${MPESA_ACCOUNT}`, '"booked"'],
    ["Callbacks: none fits", "/v1/notices?account=other", NOTHING],
    ["Acts", "/v1/acts", NOTHING],
    ["Metrics", "/metrics", "paidonce_database_up 1"],
  ] satisfies Call[];
  // Last, since the run's cases and events would fill the first pages above.
  yield* await reconciliationCalls(port);
}

/** After a run that finds one day all wrong: the file has none of its payments, and the books none of the file's. */
async function reconciliationCalls(port: number): Promise<Call[]> {
  // Its whole month lies within the books' ninety days.
  const date = isoTime(Date.now() - 45 * DAY).slice(0, 10);
  const lines = Array.from({ length: UNKNOWN_ROWS }, (_, index) =>
    statementLine({ paidAt: `${date}T12:00:00`, id: `9${index}`, reference: `unknown-${index}`, amount: "100.00" }),
  );
  const { id, gapCount } = await uploadStatement(port, Readable.from([STATEMENT_HEADER, ...lines]), `?date=${date}`);
  return [
    ["Calendar", `/v1/reconciliations/calendar?account=${ACCOUNT}&month=${date.slice(0, 7)}`, '"state":"gaps"'],
    ["Reconciliations", `/v1/reconciliations?account=${ACCOUNT}`, `"gapCount":${gapCount},`],
    ["Reconciliation", `/v1/reconciliations/${id}`, `"missing_in_ledger":${UNKNOWN_ROWS},`],
    ["Gaps", `/v1/reconciliations/${id}/gaps`, '"missing_in_ledger"'],
    ["Gaps: last page", `/v1/reconciliations/${id}/gaps?after=${gapCount - 1}`, '"kind":"missing_'],
  ];
}

export const pages: Scenario = {
  name: "pages",
  about:
    "Each call of the console over HTTP, with 1,250,000 payments stored: the median, and the slowest with the first.",
  async run(bench) {
    const count = booksFor(bench.sized(PAYMENTS));
    const rows = new Map<string, Record<string, string>>();
    for (const database of DATABASES.filter((each) => bench.includes(each))) {
      await using run = new Run(bench);
      const { port } = await serve(run, await filledSettings(run, await filledDatabase(run, database, count)));
      for await (const [name, path, holds] of callsFor(port, count)) {
        const timesMs = [];
        for (let call = 0; call < bench.runs * CALLS_A_RUN; call++) {
          const startedAt = performance.now();
          const answer = await get(port, path, AUTHORIZED);
          timesMs.push(performance.now() - startedAt);
          assert(answer.includes(holds), `GET ${path} on ${database.name} does not hold ${holds}`);
        }
        rows.set(name, {
          ...(rows.get(name) ?? { Call: name }),
          [database.name]: `${percentile(timesMs, 50).toFixed(1)} ms`,
          [`${database.name}, slowest`]: `${percentile(timesMs, 100).toFixed(1)} ms`,
        });
      }
    }
    return [...rows.values()];
  },
};
