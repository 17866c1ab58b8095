import { acts, type Acts } from "./acts.ts";
import { attempts, type Attempts } from "./attempts.ts";
import { cases, type Cases } from "./cases.ts";
import { events, type Events } from "./events.ts";
import { exporting, type Exports } from "./exports.ts";
import type { Caller } from "./input.ts";
import { insight, type Insight } from "./insight.ts";
import { jobs, type Jobs } from "./jobs.ts";
import { keys, type Keys } from "./keys.ts";
import { ledger, type Ledger } from "./ledger.ts";
import { notices, type Notices } from "./notices.ts";
import { orders, type Orders } from "./orders.ts";
import { payments, refunds, type Payments, type Refunds } from "./payments.ts";
import { reconciliations, type Reconciliations } from "./reconciliations.ts";
import { subscribers, type Subscribers } from "./subscribers.ts";

export interface Operations {
  orders: Orders;
  attempts: Attempts;
  payments: Payments;
  refunds: Refunds;
  ledger: Ledger;
  events: Events;
  cases: Cases;
  jobs: Jobs;
  subscribers: Subscribers;
  notices: Notices;
  insight: Insight;
  acts: Acts;
  keys: Keys;
  reconciliations: Reconciliations;
  exports: Exports;
}

export function operationsFor(caller: Caller): Operations {
  return {
    orders: orders(caller),
    attempts: attempts(caller),
    payments: payments(caller),
    refunds: refunds(caller),
    ledger: ledger(caller),
    events: events(caller),
    cases: cases(caller),
    jobs: jobs(caller),
    subscribers: subscribers(caller),
    notices: notices(caller),
    insight: insight(caller),
    acts: acts(caller),
    keys: keys(caller),
    reconciliations: reconciliations(caller),
    exports: exporting(caller),
  };
}
