import { PaidOnceError } from "../domain/errors.ts";
import { clip } from "../domain/text.ts";
import type { Cell } from "./table.ts";

/** One row cannot be read. It is reported, and the rest of the file is read. */
export class RowError extends Error {}

export function unreadableStatement(detail: string, remedy: string): PaidOnceError {
  return new PaidOnceError("unreadable_statement", { detail, remedy });
}

export function tooLarge(detail: string, remedy = "Export a shorter period."): PaidOnceError {
  return new PaidOnceError("too_large", { detail, remedy });
}

export const EXPORT_AGAIN = "Use the file as the portal gave it, without saving it from a spreadsheet.";

export function quoted(cell: Cell): string {
  return JSON.stringify(clip(String(cell), 60));
}
