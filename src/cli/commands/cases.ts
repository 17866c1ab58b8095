import type { CaseKind } from "../../domain/records.ts";
import type { CaseView } from "../../domain/views.ts";
import type { Action, ActOptions, Printed } from "../command.ts";
import { operate, printedPage, type PageOptions } from "../operate.ts";
import { facts, money, when } from "../output.ts";

type Filter = PageOptions & { state: CaseView["state"] | "all"; kind?: CaseKind; account?: string };

export const list: Action<Filter> = async (options) => {
  const { kind, account, limit, after } = options;
  const state = options.state === "all" ? undefined : options.state;
  const page = await operate(options, (pay) => pay.cases.list({ state, kind, account, limit, after }));
  return {
    ...printedPage(page, caseRow, state ? `No ${state} cases.` : "No cases."),
    findings: page.data.some((found) => found.state === "open"),
  };
};

export const show: Action = async (options, id) => printedCase(await operate(options, (pay) => pay.cases.get(id)));

export const resolve: Action<ActOptions> = async (options, id) =>
  printedCase(await operate(options, (pay) => pay.cases.resolve(id, { note: options.note })));

function caseRow(found: CaseView): Record<string, string | null> {
  return {
    id: found.id,
    kind: found.kind,
    state: found.state,
    account: found.account,
    receipt: found.transactionId,
    amount: money(found.amount, found.currency),
    order: found.order,
    opened: when(found.openedAt),
  };
}

function printedCase(found: CaseView): Printed {
  const lines = facts({
    ...caseRow(found),
    payment: found.payment,
    facts: found.facts && JSON.stringify(found.facts),
    resolved: when(found.resolvedAt),
    "resolved by": found.resolvedBy,
    note: found.note,
  });
  return { json: found, lines: [found.detail, "", ...lines] };
}
