import { fileURLToPath } from "node:url";
import iconv from "iconv-lite";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { inspectStatement } from "../../src/statements/inspect.ts";
import { readAll, samples, typedCell, workbookOf } from "./samples.ts";

const csv = (cells: string[][], config: Papa.UnparseConfig = {}) => Papa.unparse(cells, { newline: "\n", ...config });
const mapCells = (cells: string[][], change: (cell: string) => string) => cells.map((row) => row.map(change));
const withDecimalCommas = (cell: string) =>
  /^-?[\d,]+(\.\d+)?$/.test(cell) ? cell.replace(",", " ").replace(".", ",") : cell;
const withThousands = (cell: string) => (/^-?\d+\.\d+$/.test(cell) ? cell.replace(/(\d)(\d{3}\.)/, "$1,$2") : cell);
// The header is the first of the fullest rows.
const headerOf = (cells: string[][]) =>
  cells.toSorted((a, b) => b.filter(Boolean).length - a.filter(Boolean).length)[0];

const FORMS: Record<string, (cells: string[][]) => string | Uint8Array> = {
  "Windows line ends": (cells) => csv(cells, { newline: "\r\n" }),
  "old Mac line ends": (cells) => csv(cells, { newline: "\r" }),
  tabs: (cells) => csv(cells, { delimiter: "\t" }),
  "semicolons and decimal commas": (cells) => csv(mapCells(cells, withDecimalCommas), { delimiter: ";" }),
  "thousands commas": (cells) => csv(mapCells(cells, withThousands)),
  "a byte order mark and every cell quoted": (cells) => `\uFEFF${csv(cells, { quotes: true })}`,
  "UTF-16": (cells) => iconv.encode(csv(cells, { delimiter: "\t", newline: "\r\n" }), "utf16le", { addBOM: true }),
  "Windows-1252": (cells) => iconv.encode(csv(cells), "windows-1252"),
  "padded cells": (cells) => csv(mapCells(cells, (cell) => ` ${cell} `)),
  "a space before each opening quote": (cells) => csv(cells, { quotes: true }).replaceAll('","', '", "'),
  "a header in capitals": (cells) =>
    csv(cells.map((row) => (row === headerOf(cells) ? row.map((name) => name.toUpperCase()) : row))),
  "title, empty, total and footer rows": (cells) =>
    `sep=,\nMarch, as exported\n\n${csv(cells).replace(/\n(?=.*$)/, "\n \n,,,\n")}\nTotal,,,99\nGenerated on 03/03/2026 07:00\n`,
  "columns in reverse order": (cells) => {
    const header = cells.indexOf(headerOf(cells) ?? []);
    return csv(cells.map((row, index) => (index >= header ? row.toReversed() : row)));
  },
  "XLSX of text cells": (cells) => workbookOf({ Sheet1: cells }),
  "XLSX of number and date cells": (cells) => workbookOf({ Sheet1: cells.map((row) => row.map(typedCell)) }),
  "XLS of number and date cells": (cells) => workbookOf({ Sheet1: cells.map((row) => row.map(typedCell)) }, "xls"),
};

describe.for(samples)("$name", ({ url, text, cells, options, labels }) => {
  test("reads as labelled", async () => {
    expect(await inspectStatement(fileURLToPath(url), options)).toMatchObject({ ...labels, unreadable: [] });
  });

  test.for(Object.entries(FORMS))("reads the same with %s", async ([, save]) => {
    const [clean, saved] = [await readAll(text, options), await readAll(save(cells), options)];
    for (const row of [...clean.rows, ...saved.rows]) row.line = 0;
    expect(saved).toEqual(clean);
  });
});
