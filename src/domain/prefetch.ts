// The queries that common inputs make, so that a batch loads them in one round trip. `decide` asks for any others.
import { attemptCodeIn } from "./attempt-code.ts";
import type { Input } from "./decide.ts";
import type { AccountRules } from "./unit-of-work.ts";
import { entryKeysIn, paymentKeysIn } from "./keys.ts";
import { query, lockKey, type RowQuery } from "./row-queries.ts";
import type { Reading } from "./report.ts";
import { MAX_ID_LENGTH, normalise } from "./text.ts";

export function addPrefetchQueries(
  queries: RowQuery[],
  input: Input,
  accounts: ReadonlyMap<string, AccountRules>,
): void {
  if (input.type === "notice" && Array.isArray(input.contents)) {
    for (const reading of input.contents) addForReading(queries, accounts.get(input.arrival.account), reading);
  } else if (input.type === "row" || input.type === "knownRow" || input.type === "dryRunRow") {
    addForReading(queries, accounts.get(input.account), input.reading);
  } else if (input.type === "createOrder") {
    const normalised = normalise(input.terms.reference);
    queries.push(query.ordersByReference(normalised), query.paymentsWaiting(normalised));
  } else if (input.type === "openCase") {
    queries.push(query.caseBySubject(input.terms.subject));
  }
}

function addForReading(queries: RowQuery[], account: AccountRules | undefined, reading: Reading): void {
  if (!account || reading.kind === "alert") return;
  const { name } = account;
  const { reference, providerRef } = reading;
  for (const key of entryKeysIn(reading)) queries.push(query.paymentByKey(name, key));
  for (const key of paymentKeysIn(reading)) {
    const payment = query.paymentByKey(name, key);
    queries.push(payment, query.holdsWaitingFor(payment.lockKey));
  }
  const code = reading.attemptId ?? attemptCodeIn(reference);
  if (code) {
    queries.push(query.attemptById(code), query.holdsWaitingFor(lockKey.id(code)));
  } else {
    const request = providerRef ?? (reading.typed ? null : reference);
    if (request) queries.push(query.attemptByProviderRef(name, request));
    if (reference && reference.length <= MAX_ID_LENGTH) queries.push(query.ordersByReference(normalise(reference)));
  }
}
