// Statement files, written from what the simulators know to be true, then reconciled and repaired.
import { PaidOnceError } from "../../src/domain/errors.ts";
import { HOUR } from "../../src/domain/time.ts";
import type { TruePayment } from "../../src/testing/index.ts";
import type { Account, World } from "./world.ts";

/** For the providers whose own layout is not written here. */
export const PLAIN_LAYOUT = {
  name: "plain",
  columns: { transactionId: "Id", time: "When", amount: "Gross", currency: "Money", reference: "Ours" },
};

function isoTime(time: number): string {
  return `${new Date(time).toISOString().slice(0, 19)}Z`;
}

function nairobiTime(time: number): string {
  return isoTime(time + 3 * HOUR).replace(/(\d+)-(\d+)-(\d+)T(.*)Z/, "$3-$2-$1 $4");
}

function mpesaRows({ simulator }: Account, payments: TruePayment[]): unknown[][] {
  const heading =
    "Receipt No.,Completion Time,Details,Transaction Status,Paid In,Withdrawn,Linked Transaction ID,A/C No.";
  return [
    [heading],
    ...payments.flatMap(({ transactionId, at, amount, reference, refunds }) => [
      [
        transactionId,
        nairobiTime(at),
        "Pay Bill from 2547",
        "Completed",
        amount,
        "",
        "",
        simulator.market.supports.unsolicited === "bare" ? "" : reference,
      ],
      ...refunds.map((back) => [
        back.id,
        nairobiTime(back.at),
        "Pay Utility Reversal",
        "Completed",
        "",
        `-${back.amount}`,
        transactionId,
        "",
      ]),
    ]),
  ];
}

function waveRows(payments: TruePayment[]): unknown[][] {
  return [
    [
      "Horodatage,Identifiant de transaction,Type de transaction,Montant brut,Frais,Devise,Référence client,Identifiant de session API",
    ],
    ...payments.map(({ transactionId, otherIds, at, amount, fee, currency, reference, providerRef }) => {
      const type = providerRef === null ? "merchant_payment" : "api_checkout";
      return [isoTime(at), otherIds[0] ?? transactionId, type, amount, fee, currency, reference, providerRef];
    }),
  ];
}

function rowsOf(account: Account): unknown[][] {
  const { provider } = account.simulator;
  const payments = account.simulator.payments();
  if (provider === "mpesa") return mpesaRows(account, payments);
  if (provider === "wave") return waveRows(payments);
  return [
    ["Id,When,Gross,Money,Ours"],
    ...payments.map((each) => [each.transactionId, isoTime(each.at), each.amount, each.currency, each.reference]),
  ];
}

export async function reconcile(world: World, account: Account, repair: boolean): Promise<void> {
  const rows = rowsOf(account);
  if (rows.length === 1) return;
  const file = Buffer.from(rows.map((row) => row.join(",")).join("\n"));
  world.oracle.truth.report(account.name, file.toString());
  world.totals.statements++;
  const run = await world.insist(({ pay }) =>
    pay.reconciliations.upload(account.name, file, { repair, date: "2027-03-01" }),
  );
  if (run instanceof PaidOnceError) throw run;
  const wrong = run.gaps.find(({ kind }) => kind === "unreadable_row" || kind === "repeated_on_statement");
  if (wrong) world.oracle.accuse("books", `statement of ${account.name}`, wrong);
}
