import Papa from "papaparse";
import { expect, test } from "vitest";
import { plain, readAll, sample, samples } from "./samples.ts";

const MPESA_HEADER =
  "Receipt No,Completion Time,Details,Transaction Status,Paid In (KSHs),Withdrawn (KSHs),Balance (KSHs)";

async function mpesaKinds(details: string, direction: "in" | "out") {
  const amounts = direction === "in" ? "500.00,0.00" : "0.00,-500.00";
  const text = `${MPESA_HEADER}\nTZD1AA0002,01/01/2027 17:00:00,${details},Completed,${amounts},0.00\n`;
  return (await readAll(text, sample("mpesa-short").options)).rows.map(({ kind }) => kind);
}

test.for([
  "Pay Bill from 2547****001 - TEST BUYER Acc. S-1",
  "Small Business Pay Bill from 2547****001 - TEST BUYER Acc. S-1",
  "Business Pay Bill via API by 300600 - IMAGINARY BANK Acc. S-1",
  "Merchant Pay Utility Received from 600100 - OTHER SHOP Acc. S-1",
  "Merchant Payment Online from - 2547****001 TEST BUYER",
  "Pay Merchant",
])("M-Pesa's row %s is a sale only when it is paid in", async (details) => {
  expect(await mpesaKinds(details, "in")).toEqual(["payment"]);
  expect(await mpesaKinds(details, "out")).toEqual([]);
});

test.for([
  "Organization Funds Transfer",
  "Utility Account to Organization Settlement",
  "Organization Settlement Account to Organization MMF Account",
  "Organization Deposit of Funds",
])("neither leg of M-Pesa's %s is a sale or is reported", async (details) => {
  expect(await mpesaKinds(details, "in")).toEqual([]);
  expect(await mpesaKinds(details, "out")).toEqual([]);
});

test.for([
  "Overdraft Drawdown",
  "Pay Bill Refund",
  "Loan from 600100 - A LENDER Acc. Pay Bill",
  "Loan to 600100 - BUY GOODS LTD",
])("M-Pesa's row %s is reported as unknown, paid in or out", async (details) => {
  expect(await mpesaKinds(details, "in")).toEqual(["unknown"]);
  expect(await mpesaKinds(details, "out")).toEqual(["unknown"]);
});

// A Paystack payout's export lists only that payout's charges, and has no column for a row's kind.
test.for(samples.filter(({ name }) => !name.startsWith("paystack-payout")))(
  "a payment in $name is reported as unknown once its kind is one that no rule names",
  async ({ text, cells, options }) => {
    const before = await readAll(text, options);
    const { columns } = options.layouts.find(({ name }) => name === before.layout)!;
    // In Stripe's payments export, `type` only says whether the charge was captured.
    const column = before.layout === "stripe-payments-export" ? columns.status : (columns.type ?? columns.status);
    const name = typeof column === "object" && "name" in column ? column.name : column;
    const header = cells.findIndex((row) => row.includes(name as string));
    const index = cells[header].indexOf(name as string);
    const payments = before.rows.filter(({ kind }) => kind === "payment");
    const changed = cells.map((row, at) =>
      at > header && row[index] && row[index] !== name ? row.with(index, "Never seen") : row,
    );

    const { rows } = await readAll(Papa.unparse(changed), options);
    expect(payments).not.toEqual([]);
    expect(rows.filter(({ kind }) => kind !== "unknown")).toEqual([]);
    expect(rows.map(({ transactionId }) => transactionId)).toEqual(
      expect.arrayContaining(payments.map(({ transactionId }) => transactionId)),
    );
  },
);

test.for(["MR", "MP"])("an Airtel row of type %s is reported as unknown if its service is", async (type) => {
  const { text, options } = sample("airtel-money");
  const { rows } = await readAll(text.replace("MR,70009999,Merchant Payment", `${type},70009999,Correction`), options);
  expect(rows[0]).toMatchObject({ kind: "unknown", cause: expect.stringContaining("Correction") });
});

test("a user's layout with no rules reads every row as a payment", async () => {
  const { rows } = await readAll("Id,Date,Amount\nA1,2027-01-01,500\n", plain());
  expect(rows).toMatchObject([{ kind: "payment", transactionId: "A1" }]);
});
