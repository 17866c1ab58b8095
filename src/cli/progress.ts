const CLEAR_LINE = "\r\x1b[K";
let shown = false;

/** One line that replaces the last, on standard error. A log file or a pipe gets none. */
export function progress(text: string): void {
  if (!process.stderr.isTTY) return;
  process.stderr.write(CLEAR_LINE + text.slice(0, (process.stderr.columns || 80) - 1));
  shown = true;
}

export function endProgress(): void {
  if (shown) process.stderr.write(CLEAR_LINE);
  shown = false;
}
