// What the commands on orders, payments, jobs and cases share.
import { userInfo } from "node:os";
import { operationsFor, type Operations } from "../operations/index.ts";
import { identifier, parse, type Page } from "../operations/input.ts";
import type { Caller } from "../operations/operation.ts";
import { PaidOnceError } from "../domain/errors.ts";
import type { ActOptions, GlobalOptions, Printed } from "./command.ts";
import { withApp } from "./open.ts";
import { table } from "./output.ts";

export interface PageOptions {
  limit?: string;
  after?: string;
}

export function operate<T>(
  options: GlobalOptions & ActOptions,
  work: (pay: Operations, caller: Caller) => Promise<T>,
): Promise<T> {
  const name = operatorOf(options);
  return withApp(options, (app) => work(operationsFor({ app, name }), { app, name }));
}

export function operatorOf({ operator }: GlobalOptions & ActOptions): string {
  return parse(identifier, operator ?? systemUser(), "--operator");
}

function systemUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container often runs under a number that has no name.
    return `uid ${process.getuid?.()}`;
  }
}

export function printedPage<Item>(
  page: Page<Item>,
  row: (item: Item) => Parameters<typeof table>[0][number],
  whenEmpty: string,
): Printed {
  const more = page.hasMore ? ["", `There are more: add --after ${page.next}`] : [];
  return { json: page, lines: [...table(page.data.map(row), whenEmpty), ...more] };
}

export function adviseNewKey(error: unknown): never {
  if (!(error instanceof PaidOnceError) || error.code !== "idempotency_key_reused") throw error;
  throw new PaidOnceError(error.code, { detail: error.detail, remedy: "If you mean a further one, give a new --key." });
}
