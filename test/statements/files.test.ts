import { mkdtemp, rm, truncate, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as XLSX from "@e965/xlsx";
import fc from "fast-check";
import iconv from "iconv-lite";
import Papa from "papaparse";
import { describe, expect, onTestFinished, test } from "vitest";
import { STATEMENT_LIMITS } from "../../src/statements/limits.ts";
import { readStatement } from "../../src/statements/read.ts";
import { plain, readAll, sample, workbookOf } from "./samples.ts";

const HEADER = "Id,Date,Note,Amount\n";
const noted = plain({ columns: { transactionId: "Id", time: "Date", amount: "Amount", reference: "Note" } });
const row = (id: string, note = "") => `${id},2026-03-02,${note},5\n`;
const refusal = (code: string, words: string) => ({ code, message: expect.stringContaining(words) });

describe("text", () => {
  test("any notes come back whole and on their lines, wherever the chunks are cut", async () => {
    const note = fc
      .string({ unit: fc.constantFrom("a", "é", "👩", '"', "\n", ";"), maxLength: 30 })
      .map((text) => `<${text}>`);
    const notes = fc.sample(note, { seed: 7, numRuns: 8000 });
    const text =
      HEADER +
      Papa.unparse(
        notes.map((text, index) => [`T${index}`, "2026-03-02", text, "5"]),
        { newline: "\n" },
      );
    let line = 2;
    const expected = notes.map((reference) => {
      const first = line;
      line += reference.split("\n").length;
      return [first, reference];
    });
    const { rows } = await readAll(text.replaceAll("\n", "\r\n"), noted);
    expect(rows.map((read) => [read.line, "reference" in read && read.reference])).toEqual(expected);
  });

  test.for(["utf8", "windows-1252"] as const)("the first accent may come late in a %s file", async (encoding) => {
    const { text, options } = sample("mpesa");
    const lastRow = text.slice(text.lastIndexOf("UC2BBQA2EI"));
    const { rows } = await readAll(
      iconv.encode(
        text + text.slice(text.indexOf("UC20CGK9P5")).repeat(200) + lastRow.replaceAll("1042", "Thiès"),
        encoding,
      ),
      options,
    );
    expect(rows.at(-1)).toMatchObject({ line: 2219, reference: "Thiès" });
  });

  test.for(['"house 4', '"A" block', '12" pipe'])("the stray quote in %s swallows no row", async (note) => {
    const { rows } = await readAll(
      HEADER + row("T1", note) + row("T2") + row("T3", 'pipe 12"') + row("T4", '"a, b"'),
      noted,
    );
    expect(rows).toMatchObject(
      [note, null, 'pipe 12"', "a, b"].map((reference, index) => ({ line: index + 2, reference })),
    );
  });

  test("a separator without its quotes is reported, since it shifts the amount", async () => {
    expect((await readAll(HEADER + row("T1", "house 4,7"), noted)).rows).toMatchObject([
      { kind: "unreadable", line: 2, transactionId: "T1" },
    ]);
  });

  test("a download that broke off inside an amount is reported", async () => {
    const { text, options } = sample("mpesa");
    const { rows } = await readAll(text.slice(0, text.lastIndexOf("1450.00") + 2), options);
    expect(rows.at(-1)).toMatchObject({ kind: "unreadable", line: 18, transactionId: "UC2BBQA2EI" });
  });

  test("a row with another separator is reported, not taken for a footer", async () => {
    const { text, options } = sample("stripe");
    const { rows } = await readAll(text + text.split("\n")[1]?.replaceAll(",", ";") + "\n", options);
    expect(rows.at(-1)).toMatchObject({ kind: "unknown", line: 10 });
  });

  test("rows come in batches, the event loop turns between them, and they can be read again", async () => {
    const statement = await readStatement(Buffer.from(HEADER + row("T1").repeat(20_000)), noted);
    expect(() => statement.summary()).toThrow("until all its rows");
    for (let pass = 0; pass < 2; pass++) {
      let [count, turned] = [0, true];
      for await (const batch of statement.rows()) {
        expect({ turned, small: batch.length < 5000 }).toEqual({ turned: true, small: true });
        [count, turned] = [count + batch.length, false];
        setImmediate(() => (turned = true));
      }
      expect(count).toBe(20_000);
    }
  });
});

describe("workbooks", () => {
  test("the table may follow a cover sheet, run on to another, and be followed by notes", async () => {
    const sheets = {
      Cover: [["March"]],
      First: [
        ["Id", "Date", "Amount"],
        ["T1", "2026-03-02", 5],
      ],
      Second: [
        ["T2", "2026-03-02", 5],
        ["T3", "2026-03-02", "n/a"],
      ],
      Notes: [["Week 10", 3, 15]],
    };
    expect((await readAll(workbookOf(sheets), plain())).rows).toMatchObject([
      { kind: "payment", transactionId: "T1" },
      { kind: "payment", transactionId: "T2" },
      { kind: "unreadable", line: 2, cause: expect.stringContaining('sheet "Second"') },
    ]);
  });

  test("reads an XLS that is really an HTML table", async () => {
    const html =
      "<table><tr><td>Id</td><td>Date</td><td>Amount</td></tr><tr><td>00123</td><td>2026-03-02</td><td>1,450.00</td></tr></table>";
    expect((await readAll(html, plain())).rows).toMatchObject([{ transactionId: "00123", money: { minor: 145000n } }]);
  });
});

describe("refusals", () => {
  test.for([
    ["an unknown header", "Ref,When,Sum\nT1,2026-03-02,5\n", 'Expected the columns "Id", "Date", "Amount"'],
    ["a column that comes twice", "Id,Date,Amount,Amount\n", 'has "Amount" twice'],
    ["an empty file", "", "empty"],
    ["a PDF", "%PDF-1.7\n", "PDF"],
    [
      "noise",
      fc.sample(fc.uint8Array({ minLength: 5000, maxLength: 5000 }), { seed: 1, numRuns: 1 })[0],
      "CSV, XLS or XLSX",
    ],
    ["half a workbook", workbookOf({ S: [["Id"]] }).subarray(0, 900), "cannot be opened"],
    ["an endless line", `Id,Date,Amount\n${",".repeat(200_000)}`, "Line 2 is longer than"],
    ["stray quotes on every line", HEADER + row("T1", '"A" block').repeat(500), "stray quote"],
  ] as const)("%s", async ([, file = "", words]) => {
    await expect(readAll(file, plain())).rejects.toMatchObject(refusal("unreadable_statement", words));
  });

  test("refuses a file that names no currency, when none is given", async () => {
    await expect(readAll(HEADER + row("T1"), { ...noted, currency: null })).rejects.toMatchObject({
      field: "currency",
    });
  });

  test("refuses a file with too many lines", async () => {
    await expect(readAll(HEADER + "\n".repeat(STATEMENT_LIMITS.lines), noted)).rejects.toMatchObject(
      refusal("too_large", "2,000,000 lines"),
    );
  });

  test.for([
    [HEADER, STATEMENT_LIMITS.fileBytes, "512 MiB"],
    ["PK\x03\x04", STATEMENT_LIMITS.workbookBytes, "32 MiB"],
  ] as const)("too many bytes after %j", async ([head, limit, words]) => {
    const folder = await mkdtemp(join(tmpdir(), "statement-"));
    onTestFinished(() => rm(folder, { recursive: true }));
    const path = join(folder, "large");
    await writeFile(path, head);
    await truncate(path, limit + 1);
    await expect(readStatement(path, noted)).rejects.toMatchObject(refusal("too_large", words));
  });

  test("refuses a small workbook that unzips past the limit", async () => {
    const zip = XLSX.CFB.read(workbookOf({ S: [["Id", "Date", "Amount"]] }), { type: "buffer" });
    XLSX.CFB.utils.cfb_add(zip, "/padding", Buffer.alloc(STATEMENT_LIMITS.unpackedBytes));
    const file = XLSX.CFB.write(zip, { type: "buffer", fileType: "zip", compression: true });
    await expect(readAll(file, plain())).rejects.toMatchObject(refusal("too_large", "unpacks to more than"));
  });

  test("refuses a small workbook whose cells repeat one long text past the limit", async () => {
    const file = workbookOf({ S: Array(4500).fill(["x".repeat(32_000)]) });
    await expect(readAll(file, plain())).rejects.toMatchObject(refusal("too_large", "unpacks to more than"));
  });
});
