// Ids that a person types or pastes, when they book a payment or record a refund.
import { attemptCodeIn } from "../domain/attempt-code.ts";
import { PaidOnceError } from "../domain/errors.ts";
import { normalise } from "../domain/text.ts";
import { inCase } from "../statements/ids.ts";
import type { Provider } from "./provider.ts";

const SPACES_AND_INVISIBLE_MARKS = /[\s\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;
const FIRST_TO_LAST_LETTER_OR_DIGIT = /[\p{L}\p{N}](?:.*[\p{L}\p{N}])?/u;

/** The id as the provider writes it. Throws if the provider has no id like it. A retired account has no `provider`. */
export function cleanTypedId(provider: Provider | undefined, typed: string): string {
  const visible = typed.normalize("NFKC").replace(SPACES_AND_INVISIBLE_MARKS, "");
  const id = FIRST_TO_LAST_LETTER_OR_DIGIT.exec(visible)?.[0];
  if (id === undefined) throw invalidId("has no letter or digit.");
  const attemptCode = attemptCodeIn(normalise(id));
  if (attemptCode !== null) return attemptCode;
  if (!provider?.idFormats) return inCase(id, provider?.statements?.find(({ idCase }) => idCase)?.idCase);

  for (const { pattern, letterCase, alphanumeric } of provider.idFormats) {
    const spelled = inCase(alphanumeric ? id.replace(/[^\p{L}\p{N}]/gu, "") : id, letterCase);
    if (pattern.test(spelled)) return spelled;
  }
  const formats = provider.idFormats.map(({ description }) => description).join(", or ");
  throw invalidId(`${provider.name} has no id like ${JSON.stringify(id)}.`, `Give ${formats}.`);
}

function invalidId(fault: string, remedy?: string): PaidOnceError {
  return new PaidOnceError("invalid_request", { detail: `transactionId: ${fault}`, remedy, field: "transactionId" });
}
