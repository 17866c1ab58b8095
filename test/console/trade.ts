import { sqlite } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

export const HOSTILE = `<img src=x onerror="document.title='owned'">`;

/** The first row is in the books, and the second is not. */
export const STATEMENT = [
  "Receipt No,Completion Time,Details,Transaction Status,Paid In (KSHs),Withdrawn (KSHs),Balance (KSHs)",
  'UC11AA0001,01/03/2027 12:00:00,Pay Bill from 07****222 - AMANI EXAMPLE Acc. 1042,Completed,"1,450.00",0.00,1450.00',
  "UC11AA0009,01/03/2027 12:00:30,Pay Bill from 07****333 - BARAKA SAMPLE Acc. 1045,Completed,820.00,0.00,2270.00",
].join("\n");

/** A shop with something on every page: a paid order, money with no order, hostile text and a dead letter. */
export async function openTradingShop() {
  const software = { down: true, told: [] as string[] };
  const fulfil = {
    events: ["order.paid"],
    retry: [],
    handle: async ({ data }) => {
      if (software.down && data.order.reference === "1042") throw new Error("The shop is down.");
      software.told.push(data.order.reference);
    },
  };
  const shop = await openShop(sqlite, { simulated: { nairobi: "mpesa" }, subscribers: { fulfil } });
  const mpesa = shop.simulators.nairobi!;

  await shop.order("1042", "1450.00");
  await shop.order("INV-2077", "300.00");
  await shop.order("1045", "820.00");
  await shop.order(HOSTILE, "75.00", { metadata: { [HOSTILE]: HOSTILE } });
  const paid = await mpesa.receive({ amount: "1450.00", reference: "1042", transactionId: "UC11AA0001" });
  await paid.deliver();
  await shop.send({ transactionId: "TYPO1", reference: "INV-2O77", amount: "300.00" });
  await shop.send({ transactionId: "HOSTILE1", reference: HOSTILE, amount: "90.00" });
  await shop.clock.advance("5m");
  await shop.app.idle();

  const keyFor = async (name: string, role: string) =>
    (await shop.api("POST /v1/keys", { name, role })).body.key as string;
  const keys = { operator: await keyFor("counter", "operator"), viewer: await keyFor("auditor", "viewer") };
  const caseOf = async (kind: string) => (await shop.cases()).find((found) => found.kind === kind)!;
  const paymentOf = async (receipt: string) =>
    (await shop.payments()).find(({ transactionId }) => transactionId === receipt)!;

  /** One of each page. It uploads the statement, so that there is a comparison to show. */
  async function places() {
    const run = await shop.pay.reconciliations.upload("nairobi", Buffer.from(STATEMENT));
    const cases = (await shop.cases()).map(({ id }) => `cases/${id}`);
    const payment = `payments/${(await paymentOf("TYPO1")).id}`;
    const lists = ["overview", "search?q=1042", "payments", "orders", "cases", "messages", "activity"];
    return [...lists, payment, "orders/1042", ...cases, "reconciliation?account=nairobi", `reconciliation/${run.id}`];
  }
  return Object.assign(shop, { software, mpesa, keys, caseOf, paymentOf, places, console: `${shop.url}/console` });
}

/** A till whose order A was paid by a push. Its callback was lost, so it is paired with a receipt that names no order. */
export async function openTill() {
  const shop = await openShop(sqlite, {
    accounts: {},
    simulated: { till: { provider: "mpesa", tillNumber: "700111" } },
  });
  const mpesa = shop.simulators.till!;
  await shop.order("A");
  await shop.pay.attempts.create("A", { account: "till", ...mpesa.customer(), idempotencyKey: "first" });
  const receipt = await mpesa.request().pay({ callbacks: "dropped" });
  await shop.clock.advance("20m");
  await shop.app.idle();
  const [push] = await shop.payments();
  return Object.assign(shop, { receipt, push: push!, console: `${shop.url}/console` });
}
