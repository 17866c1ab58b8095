// Paystack's statement file, and its upload.
import { once } from "node:events";
import { request, type IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import type { ReconciliationSummary } from "../src/domain/reconciliations.ts";
import { AUTHORIZED } from "./contenders/server.ts";
import { ACCOUNT } from "./sales.ts";

export const STATEMENT_HEADER =
  "Reference,Transaction Date,Customer (email),Amount Paid,Paystack Fees,Total Fees,Amount Due,Settlement Date," +
  "Gateway Response,Customer (fullname),Transaction ID,Card Type,Card Bank,Country Code,Currency,Subaccount," +
  "Subaccount Amount Due,Source,Source Identifier,Status,Channel,Requested Amount,Receipt Number\n";

type Cells = { paidAt: string } & Partial<
  Record<"id" | "reference" | "amount" | "fee" | "name" | "email", string | undefined>
>;

export function statementLine({ paidAt, id, reference = "", amount, fee = "", name = "", email = "" }: Cells): string {
  const time = `${paidAt.slice(0, 19).replace("T", " ")}+00:00`;
  return `${reference},${time},${email},${amount},${fee},${fee},,,Approved,${name},${id},visa,TEST BANK,NG,NGN,,,checkout,,success,card,${amount},\n`;
}

/** Not by `fetch`, which keeps a copy of all that it sends, in the process that is timing the callbacks. */
export async function uploadStatement(port: number, file: Readable, query = ""): Promise<ReconciliationSummary> {
  const url = `http://127.0.0.1:${port}/v1/accounts/${ACCOUNT}/statements${query}`;
  const sending = file.pipe(request(url, { method: "POST", headers: AUTHORIZED }));
  const [answer] = (await once(sending, "response")) as [IncomingMessage];
  return (await json(answer)) as ReconciliationSummary;
}
