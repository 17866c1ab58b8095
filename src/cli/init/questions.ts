import { isCancel, multiselect, select } from "@clack/prompts";
import { PaidOnceError } from "../../domain/errors.ts";
import { BUILT_IN_PROVIDERS } from "../../providers/index.ts";

export type Use = "simulated" | "test" | "live";

// Standard output is for results.
const output = process.stderr;

export async function askProviders(): Promise<string[]> {
  const options = BUILT_IN_PROVIDERS.map(({ id, name, experimental }) => ({
    value: id,
    label: experimental ? `${name} (experimental)` : name,
  }));
  return answered(
    await multiselect({ message: "Which providers? Space picks one, and Enter goes on.", options, output }),
  );
}

export async function askUse(): Promise<Use> {
  const options: { value: Use; label: string; hint: string }[] = [
    { value: "simulated", label: "Simulators on this machine", hint: "needs no keys" },
    { value: "test", label: "The providers' sandboxes", hint: "needs your test keys" },
    { value: "live", label: "Real money", hint: "needs your live keys, and an https address" },
  ];
  return answered(await select({ message: "What should it talk to?", options, output }));
}

function answered<Answer>(answer: Answer): Exclude<Answer, symbol> {
  if (isCancel(answer)) throw new PaidOnceError("invalid_request", { detail: "Nothing was written." });
  return answer as Exclude<Answer, symbol>;
}
