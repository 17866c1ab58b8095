type Cell = string | number | boolean | null | undefined;

const FIGURE = /^(-|[\d,.]+( [A-Z]{3})?)$/;

/** What a customer typed must not move the cursor, retitle the terminal or reverse a line. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\uFFFD");
}

/** Also escapes the control characters that `JSON.stringify` leaves. The parsed value is the same. */
export function printableJson(value: unknown, indent = 0): string {
  return JSON.stringify(value, null, indent).replace(
    /[\x7f-\x9f\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A `label  value` line for each field that has a value. */
export function facts(record: Record<string, Cell>): string[] {
  const known = Object.entries(record).filter(([, value]) => value !== null && value !== undefined);
  const width = Math.max(...known.map(([label]) => label.length));
  return known.map(([label, value]) => `${label.padEnd(width)}  ${String(value)}`);
}

/** A titled table, or nothing if there are no rows. */
export function section(title: string, rows: Record<string, Cell>[]): string[] {
  return rows.length === 0 ? [] : ["", title, ...table(rows, "")];
}

export function money(amount: string | null, currency: string | null): string | null {
  return amount === null ? null : `${amount} ${currency}`;
}

/** To the second, in UTC. */
export function when(time: string | null): string | null {
  return time && `${time.slice(0, 19)}Z`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function table(rows: Record<string, Cell>[], whenEmpty: string): string[] {
  const headings = Object.keys(rows[0] ?? {});
  if (headings.length === 0) return [whenEmpty];
  const lines = [
    headings.map((heading) => heading.toUpperCase()),
    ...rows.map((row) => headings.map((heading) => printable(String(row[heading] ?? "-")))),
  ];
  const widths = headings.map((_heading, column) =>
    lines.reduce((width, line) => Math.max(width, line[column]?.length ?? 0), 0),
  );
  const numeric = headings.map((_heading, column) => lines.slice(1).every((line) => FIGURE.test(line[column] ?? "")));
  return lines.map((line) =>
    line
      .map((cell, column) => cell[numeric[column] ? "padStart" : "padEnd"](widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}
