import { verifyBooks, type Violation } from "../store/reports/verify.ts";
import { acts } from "./acts.ts";
import { attempts } from "./attempts.ts";
import { cases } from "./cases.ts";
import { events } from "./events.ts";
import { exportFiles } from "./exports.ts";
import { insight } from "./insight.ts";
import { jobs } from "./jobs.ts";
import { keys } from "./keys.ts";
import { ledger } from "./ledger.ts";
import { notices } from "./notices.ts";
import type { Caller, Methods, Operation } from "./operation.ts";
import { orders } from "./orders.ts";
import { payments } from "./payments.ts";
import { reconciliations } from "./reconciliations.ts";
import { refunds } from "./refunds.ts";
import { subscribers } from "./subscribers.ts";

const RESOURCES = {
  orders,
  attempts,
  payments,
  refunds,
  ledger,
  events,
  cases,
  jobs,
  subscribers,
  notices,
  reconciliations,
  exports: exportFiles,
  insight,
  acts,
  keys,
};

/** Every operation, with the names of its library method: `pay[resource][method]`. */
export const OPERATIONS = Object.entries<Record<string, Operation>>(RESOURCES).flatMap(([resource, operations]) =>
  Object.entries(operations).map(([method, operation]) => ({ ...operation, resource, method })),
);

export type Operations = { [Name in keyof typeof RESOURCES]: Methods<(typeof RESOURCES)[Name]> } & {
  ledger: {
    /** Checks the invariants against every stored row, and returns the violations. It has no HTTP route. */
    verify(): Promise<Violation[]>;
  };
};

export function operationsFor(caller: Caller): Operations {
  const methods: Record<string, Record<string, unknown>> = {
    ledger: { verify: () => verifyBooks(caller.app.engine.store) },
  };
  for (const operation of OPERATIONS) {
    (methods[operation.resource] ??= {})[operation.method] = async (...given: unknown[]) =>
      (await operation.perform(caller, ...given)).result;
  }
  return methods as Operations;
}
