import { readFile } from "node:fs/promises";
import { messageOf, PaidOnceError } from "../domain/errors.ts";

export function readInput(path: string): Promise<Buffer> {
  return readFile(path).catch((error: unknown) => {
    throw new PaidOnceError("invalid_request", { detail: `The file cannot be read: ${messageOf(error)}.` });
  });
}
