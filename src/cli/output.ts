type Cell = string | number | boolean | null | undefined;

/** What a customer typed must not move the cursor, retitle the terminal or reverse a line. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\uFFFD");
}

/** Rows under their headings, in columns. */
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
  return lines.map((line) =>
    line
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}
