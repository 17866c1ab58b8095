import type { z } from "zod";
import { PaidOnceError } from "../domain/errors.ts";
import { check, type Fault } from "./values.ts";

export function invalidConfiguration(path: string, message: string, remedy?: string): PaidOnceError {
  return new PaidOnceError("invalid_configuration", { detail: `${path}: ${message}.`, remedy, field: path });
}

/** Parses a part of the configuration, or throws with all its faults. The remedy lists the `known` keys. */
export function settingsFrom<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  under: string[],
  known: string[],
): z.output<Schema> {
  const result = check(schema, value, under);
  if ("data" in result) return result.data;
  const remedyFor = ({ path, message }: Fault): string => {
    if (message === "is missing" || message === "is empty")
      return " Set it, or the environment variable that it reads.";
    if (message !== "is not a known key") return "";
    const here = path.split(".").length === under.length + 1;
    return here ? ` Remove it, or use one of: ${known.join(", ")}.` : " Remove it, or check its spelling.";
  };
  const lines = result.faults.map(
    (fault) => `${fault.path || "The configuration"}: ${fault.message}.${remedyFor(fault)}`,
  );
  throw new PaidOnceError("invalid_configuration", { detail: lines.join("\n"), field: result.faults[0]?.path });
}
