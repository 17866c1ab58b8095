import { PaidOnceError } from "../domain/errors.ts";
import type { StatementLayout } from "./layout.ts";
import { quoted, unreadableStatement } from "./errors.ts";
import { type Cell, keyOf, listOf, type Position, type Table, type TableRow } from "./table.ts";

const MAX_PREAMBLE_ROWS = 200;

export type Role = keyof StatementLayout["columns"];
type Column = Exclude<NonNullable<StatementLayout["columns"][Role]>, string | string[]>;

/** A layout's columns, as found in one header row. */
export interface Columns {
  layout: StatementLayout;
  width: number;
  /** Each gives its trimmed cell of a row. Absent for an optional column that the file lacks. */
  cell: Partial<Record<Role, (cells: Cell[]) => Cell>>;
  /** A CSV row with fewer cells was cut off before its status, which differs from an empty status. */
  cellsToStatus: number;
}

export interface Header extends Position {
  table: Table;
  columns: Columns;
  preamble: TableRow[];
}

interface Match {
  columns: Columns;
  /** The columns found, less those that are lacking or must not be there. */
  score: number;
  /** Why the row is not this layout's header. */
  faults: string[];
}

/** The first row, under any delimiter and on any sheet, that has the columns of one of the layouts. */
export async function findHeader(tables: Table[], layouts: readonly StatementLayout[]): Promise<Header> {
  let nearest: (Match & { line: number }) | undefined;
  let failure: PaidOnceError | undefined;
  for (const table of tables) {
    try {
      for await (const { sheet, row, preamble } of leadingRows(table)) {
        const names = row.cells.map(keyOf);
        const matches = layouts.map((layout) => matchLayout(names, layout));
        const columns = matches.find(({ faults }) => faults.length === 0)?.columns;
        if (columns) return { table, sheet, line: row.line, columns, preamble };
        for (const match of matches) if (match.score > (nearest?.score ?? 0)) nearest = { ...match, line: row.line };
      }
    } catch (error) {
      // Under the wrong delimiter, good quotes can look unclosed.
      if (!(error instanceof PaidOnceError)) throw error;
      failure ??= error;
    }
  }
  const hint = nearest
    ? ` Line ${nearest.line} is nearest to ${nearest.columns.layout.name}, but ${nearest.faults.join(", and ")}.`
    : "";
  throw unreadableStatement(
    `No known header was found.${hint || (failure ? ` ${failure.detail}` : "")} Expected the columns ${layouts.map(describe).join("; or ")}.`,
    "Check that the file is this provider's statement, as CSV, XLS or XLSX, or describe its layout in the configuration.",
  );
}

/** The columns of a header that comes again further down, or null if the row is none. */
export function repeatedHeader(cells: Cell[], { layout }: Columns): Columns | null {
  const { faults, columns } = matchLayout(cells.map(keyOf), layout);
  return faults.length === 0 ? columns : null;
}

async function* leadingRows(
  table: Table,
): AsyncIterable<{ sheet: string | null; row: TableRow; preamble: TableRow[] }> {
  let preamble: TableRow[] = [];
  let current: string | null = null;
  for await (const { sheet, rows } of table.batches()) {
    if (sheet !== current) [current, preamble] = [sheet, []];
    for (const row of rows.slice(0, MAX_PREAMBLE_ROWS - preamble.length)) {
      yield { sheet, row, preamble };
      preamble.push(row);
    }
    if (sheet === null && preamble.length === MAX_PREAMBLE_ROWS) return;
  }
}

function matchLayout(names: string[], layout: StatementLayout): Match {
  const columns: Columns = { layout, width: names.length, cell: {}, cellsToStatus: 0 };
  const has = (name: string): boolean => names.includes(keyOf(name));
  const missing = new Set(layout.with?.filter((name) => !has(name)));
  const faults = (layout.without ?? []).filter(has).map((name) => `has ${quoted(name)}`);
  let found = (layout.with?.length ?? 0) - missing.size;

  for (const [role, column] of columnsOf(layout)) {
    const indexes = indexesOf(names, column);
    if (indexes.length === 0) {
      if (isRequired(role, layout)) missing.add(nameOf(column));
      continue;
    }
    found++;
    const twice = new Set(indexes.map((index) => names[index])).size < indexes.length;
    if (twice && !column.beside && (role === "amount" || role === "transactionId")) {
      faults.push(`has ${quoted(nameOf(column))} twice`);
    }
    columns.cell[role] = cellReader(indexes, column);
    if (role === "status") columns.cellsToStatus = Math.min(...indexes) + 1;
  }
  const score = found - missing.size - faults.length;
  if (missing.size > 0) faults.unshift(`lacks ${[...missing].map(quoted).join(", ")}`);
  return { columns, score, faults };
}

function indexesOf(names: string[], { name, beside }: Column): number[] {
  const indexes = listOf(name)
    .map(keyOf)
    .flatMap((key) => names.flatMap((other, index) => (other === key ? [index] : [])));
  if (beside === undefined || indexes.length === 1) return indexes;
  const anchor = names.indexOf(keyOf(beside));
  return anchor < 0 ? [] : [anchor + 1, anchor - 1].filter((index) => indexes.includes(index));
}

function cellReader(indexes: number[], { after, before }: Column): (cells: Cell[]) => Cell {
  const whole = (cells: Cell[]): Cell => {
    for (const index of indexes) {
      const cell = cells[index] ?? "";
      const value = typeof cell === "string" ? cell.trim() : cell;
      if (value !== "") return value;
    }
    return "";
  };
  if (after === undefined && before === undefined) return whole;

  const [start, end] = [after, before].map((texts) => texts && patternOf(listOf(texts)));
  return (cells) => {
    let text = String(whole(cells));
    if (start) {
      const match = start.exec(text);
      if (!match) return "";
      text = text.slice(match.index + match[0].length);
    }
    const stop = end ? text.search(end) : -1;
    return (stop < 0 ? text : text.slice(0, stop)).trim();
  };
}

/** Any of the texts, in any case, with whatever space or dash a word processor has put in them. */
function patternOf(texts: string[]): RegExp {
  const escaped = texts.map((text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  return new RegExp(escaped.join("|").replaceAll(" ", "\\s").replaceAll("-", "[-\u2010-\u2015]"), "i");
}

function columnsOf(layout: StatementLayout): [Role, Column][] {
  return Object.entries(layout.columns).flatMap(([role, column]) => (column ? [[role as Role, columnOf(column)]] : []));
}

function columnOf(column: Column | string | string[]): Column {
  return typeof column === "string" || Array.isArray(column) ? { name: column } : column;
}

function isRequired(role: Role, layout: StatementLayout): boolean {
  return !layout.optional?.some((optional) => optional === role);
}

function nameOf(column: Column): string {
  return listOf(column.name).join(" or ");
}

function describe(layout: StatementLayout): string {
  const required = columnsOf(layout).flatMap(([role, column]) => (isRequired(role, layout) ? [nameOf(column)] : []));
  return `${[...new Set([...required, ...(layout.with ?? [])])].map(quoted).join(", ")} (${layout.name})`;
}
