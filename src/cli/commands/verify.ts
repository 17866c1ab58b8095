import { verifyBooks } from "../../store/reports/verify.ts";
import type { Action } from "../command.ts";
import { withStore } from "../open.ts";
import { progress } from "../progress.ts";

export const action: Action = async (options) => {
  progress("Reading all of the books…");
  const violations = await withStore(options, verifyBooks);
  const ok = violations.length === 0;
  const lines = violations.flatMap(({ check, detail, examples }) => [
    `${check}: ${detail}`,
    `  ${examples.join(", ")}`,
  ]);
  return { json: { ok, violations }, lines: ok ? ["The books keep every promise."] : lines, findings: !ok };
};
