// What the common inputs will ask for, so that it can be loaded in one trip. This is only for speed: `decide` asks for
// whatever is left out.
import { attemptCodeIn } from "./attempt-code.ts";
import type { Input } from "./decide.ts";
import type { AccountRules } from "./draft.ts";
import { entryKeysIn, paymentKeysIn } from "./keys.ts";
import { need, token, type Need } from "./needs.ts";
import type { Reading } from "./report.ts";
import { MAX_ID_LENGTH, normalise } from "./text.ts";

export function addLikelyNeeds(needs: Need[], input: Input, accounts: ReadonlyMap<string, AccountRules>): void {
  if (input.type === "notice" && Array.isArray(input.contents)) {
    for (const reading of input.contents) addForReading(needs, accounts.get(input.arrival.account), reading);
  } else if (input.type === "row" || input.type === "knownRow" || input.type === "rehearseRow") {
    addForReading(needs, accounts.get(input.account), input.reading);
  } else if (input.type === "createOrder") {
    const normalised = normalise(input.terms.reference);
    needs.push(need.ordersByReference(normalised), need.paymentsWaiting(normalised));
  } else if (input.type === "openCase") {
    needs.push(need.caseBySubject(input.terms.subject));
  }
}

function addForReading(needs: Need[], account: AccountRules | undefined, reading: Reading): void {
  if (!account || reading.kind === "alert") return;
  const { name } = account;
  const { reference, providerRef } = reading;
  for (const key of entryKeysIn(reading)) needs.push(need.paymentByKey(name, key));
  for (const key of paymentKeysIn(reading)) {
    const payment = need.paymentByKey(name, key);
    needs.push(payment, need.holdsByToken(payment.token));
  }
  const code = reading.attemptId ?? attemptCodeIn(reference);
  if (code) {
    needs.push(need.attemptById(code), need.holdsByToken(token.id(code)));
  } else {
    const request = providerRef ?? (reading.typed ? null : reference);
    if (request) needs.push(need.attemptByProviderRef(name, request));
    if (reference && reference.length <= MAX_ID_LENGTH) needs.push(need.ordersByReference(normalise(reference)));
  }
}
