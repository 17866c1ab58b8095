import { readdirSync, readFileSync } from "node:fs";
import * as XLSX from "@e965/xlsx";
import Papa from "papaparse";
import { airtelMoneyStatements } from "../../src/providers/airtel-money/statement.ts";
import { mpesaStatements } from "../../src/providers/mpesa/statement.ts";
import { mtnMomoStatements } from "../../src/providers/mtn-momo/statement.ts";
import { orangeMoneyStatements } from "../../src/providers/orange-sonatel/statement.ts";
import { pawapayStatements } from "../../src/providers/pawapay/statement.ts";
import { paystackStatements } from "../../src/providers/paystack/statement.ts";
import { statementLayoutSchema } from "../../src/statements/layout.ts";
import { stripeStatements } from "../../src/providers/stripe/statement.ts";
import { waveStatements } from "../../src/providers/wave/statement.ts";
import { readStatement } from "../../src/statements/read.ts";
import type { StatementOptions, StatementRow } from "../../src/statements/types.ts";

const FOLDER = new URL("../fixtures/statements/", import.meta.url);

export const LAYOUTS = {
  "airtel-money": airtelMoneyStatements,
  mpesa: mpesaStatements,
  "mtn-momo": mtnMomoStatements,
  "orange-sonatel": orangeMoneyStatements,
  pawapay: pawapayStatements,
  paystack: paystackStatements,
  stripe: stripeStatements,
  wave: waveStatements,
};

export function sample(name: string) {
  const url = new URL(`${name}.csv`, FOLDER);
  const text = readFileSync(url, "utf8");
  const { provider, currency, ...labels } = JSON.parse(readFileSync(new URL(`${name}.expect.json`, FOLDER), "utf8"));
  const options = { layouts: LAYOUTS[provider as keyof typeof LAYOUTS], currency, timezone: "Africa/Lagos" };
  return {
    name,
    provider,
    url,
    text,
    cells: Papa.parse<string[]>(text.trimEnd(), { delimiter: "," }).data,
    options,
    labels,
  };
}

export const samples = readdirSync(FOLDER)
  .filter((file) => file.endsWith(".csv"))
  .map((file) => sample(file.slice(0, -4)));

export async function readAll(file: string | Uint8Array, options: StatementOptions) {
  const statement = await readStatement(typeof file === "string" ? Buffer.from(file) : file, options);
  const rows: StatementRow[] = [];
  for await (const batch of statement.rows()) rows.push(...batch);
  return { layout: statement.layout, rows, ...statement.summary() };
}

/** Options for a file with the columns Id, Date and Amount. */
export function plain(layout: object = {}, options: Partial<StatementOptions> = {}): StatementOptions {
  const columns = { transactionId: "Id", time: "Date", amount: "Amount" };
  const layouts = [statementLayoutSchema.parse({ name: "plain", columns, ...layout })];
  return { layouts, currency: "KES", timezone: "UTC", ...options };
}

export function workbookOf(sheets: Record<string, unknown[][]>, bookType: XLSX.BookType = "xlsx", date1904 = false) {
  const workbook = { ...XLSX.utils.book_new(), Workbook: { WBProps: { date1904 } } };
  for (const [name, rows] of Object.entries(sheets)) {
    XLSX.utils.book_append_sheet(workbook, XLSX.utils.aoa_to_sheet(rows), name);
  }
  return XLSX.write(workbook, { type: "buffer", bookType, compression: true, bookSST: true }) as Buffer;
}

/** The cell that a spreadsheet makes of this text: a real number, date or time where it sees one. */
export function typedCell(text: string) {
  if (text === "") return null;
  if (/^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(text)) return Number(text);
  const iso = text.replace(/^(\d\d)[-/](\d\d)[-/](\d{4})/, "$3-$2-$1");
  const serialOf = (time: string) => Date.parse(`${time}Z`) / 86_400_000;
  if (/^\d\d:\d\d:\d\d$/.test(iso)) return { t: "n", v: serialOf(`1970-01-01T${iso}`), z: "h:mm:ss" };
  if (/^\d{4}-\d\d-\d\d$/.test(iso)) return { t: "n", v: serialOf(`${iso}T00:00`) + 25_569, z: "m/d/yy" };
  if (/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/.test(iso)) return { t: "n", v: serialOf(iso) + 25_569, z: "m/d/yy h:mm" };
  return text;
}
