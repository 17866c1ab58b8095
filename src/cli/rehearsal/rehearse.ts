// The go-live check: one small payment, made beside the shop's running server, and looked for in every source.
import { open, type FileHandle } from "node:fs/promises";
import { openApp, type App } from "../../app.ts";
import { duration } from "../../config/values.ts";
import { messageOf, PaidOnceError } from "../../domain/errors.ts";
import { describeMoney, formatAmount } from "../../domain/money.ts";
import { DAY, isoTime } from "../../domain/time.ts";
import { operationsFor } from "../../operations/index.ts";
import { parse } from "../../operations/input.ts";
import type { Account } from "../../providers/account.ts";
import { isLoopback } from "../../runtime/addresses.ts";
import type { Clock } from "../../runtime/clock.ts";
import type { Transport } from "../../runtime/transport.ts";
import { usageError, type GlobalOptions, type Printed } from "../command.ts";
import type { Finding } from "../doctor/finding.ts";
import { commandLine, shellQuoted } from "../invocation.ts";
import { checkedConfig, requireDatabase } from "../open.ts";
import { counted, facts } from "../output.ts";
import { judge } from "./checks.ts";
import { planPayment, type PaymentOptions, type Plan } from "./plan.ts";
import { Recorder } from "./recorder.ts";
import { readStatementFile, readStored } from "./sources.ts";
import { watch } from "./watch.ts";

export interface RehearseOptions extends PaymentOptions {
  wait: string;
  lag: string;
  yes?: boolean;
  order?: string;
  statement?: string;
  record?: string;
}

/** Time, the network and the person at the terminal. */
export interface Surroundings {
  clock: Clock;
  transport: Transport;
  sleep: (delayMs: number) => Promise<void>;
  tell: (lines: string[]) => void;
  /** Null if there is no terminal. */
  ask: ((question: string) => Promise<boolean>) | null;
}

export async function rehearse(
  options: RehearseOptions & GlobalOptions,
  name: string,
  surroundings: Surroundings,
): Promise<Printed> {
  const { clock, transport, sleep } = surroundings;
  const times = { waitMs: parse(duration, options.wait, "--wait"), lagMs: parse(duration, options.lag, "--lag") };
  if (options.statement !== undefined && options.order === undefined) {
    throw usageError(
      "--statement: needs --order, since no statement can hold a payment that is still to be made.",
      "Rehearse first. Then export the statement, and give the rehearsal's order.",
    );
  }
  const config = await checkedConfig(options);
  requireDatabase(config);
  const recorder = new Recorder(clock);
  const app = await openApp({ ...config, migrate: false }, { clock, transport: recorder.watching(transport) });
  let file: FileHandle | undefined;
  try {
    const { account } = app.client(name);
    const plan = options.order === undefined ? planPayment(app, account, options) : undefined;
    const reference = plan?.reference ?? (await readStored(app, account, options.order ?? "")).order.reference;
    if (plan && !options.yes) await getConsent(app, account, plan, surroundings);
    // Opened before any money moves, so that a bad path does not waste a payment.
    if (options.record !== undefined) file = await createFile(options.record);

    const refusal = plan && (await recorder.during("start", () => startPayment(app, account, plan, surroundings)));
    let findings = refusal ? [refusal] : [];
    if (!refusal) {
      const waits = plan ? times : { waitMs: 0, lagMs: 0 };
      const evidence = await watch({ app, account, reference, recorder, sleep, ...waits });
      const { stored, lookup } = evidence;
      const { statement } = options;
      findings = judge(
        evidence,
        statement === undefined ? undefined : await readStatementFile(stored, statement, lookup),
      );
    }
    if (file) {
      const recording = recorder.recording(await readStored(app, account, reference), findings, plan);
      await file.writeFile(`${JSON.stringify(recording, null, 2)}\n`);
    }
    return printed(options, name, reference, findings);
  } finally {
    await file?.close();
    await app.close();
  }
}

/** Test mode does not prove that the money is not real: some providers have no sandbox. Only a simulator is exempt. */
async function getConsent({ config }: App, account: Account, plan: Plan, { ask }: Surroundings): Promise<void> {
  const { mode, baseUrl, provider } = account;
  if (mode === "test" && baseUrl !== null && isLoopback(baseUrl)) return;
  const money = mode === "live" ? "real money" : "real money unless the keys are a sandbox's";
  const names = config.subscribers.map(({ name }) => name).join(", ");
  const events = names && ` Your subscribers (${names}) get the events of order ${plan.reference}.`;
  const warning = `This takes ${describeMoney(plan.money)} through ${provider.name}, which is ${money}.${events}`;
  if (!ask) throw usageError(`${warning} There is no terminal to ask at.`, "Add --yes to go ahead.");
  if (!(await ask(`${warning} Go ahead?`))) throw usageError("Nothing was started.");
}

function createFile(path: string): Promise<FileHandle> {
  return open(path, "wx", 0o600).catch((error: unknown) => {
    throw usageError(`--record: ${messageOf(error)}`, "Name a new file, in a folder that exists.");
  });
}

/** Creates the order and its attempt, and tells the person how to pay. Gives a finding if the start failed. */
async function startPayment(
  app: App,
  account: Account,
  { reference, money, request, options }: Plan,
  { tell }: Surroundings,
): Promise<Finding | undefined> {
  const pay = operationsFor({ app, name: "rehearse" });
  await pay.orders.create({
    reference,
    amount: formatAmount(money.minor, money.currency),
    currency: money.currency,
    expiresAt: isoTime(account.now() + DAY),
    metadata: { rehearsal: account.name },
  });
  const order = { order: reference, amount: describeMoney(money) };
  if (!request) {
    tell([...facts(order), `Pay exactly this amount to "${account.name}", with the order as its reference.`]);
    return undefined;
  }
  try {
    const terms = { ...request, options, account: account.name, idempotencyKey: "rehearse" };
    const { id, prompt, redirectUrl } = await pay.attempts.create(reference, terms);
    tell([...facts({ ...order, attempt: id, prompt, "pay at": redirectUrl }), "Pay it now."]);
    return undefined;
  } catch (error) {
    if (!(error instanceof PaidOnceError)) throw error;
    await pay.orders.cancel(reference, { note: "The rehearsal's payment could not be started." });
    if (error.code !== "provider_refused" && error.code !== "provider_unavailable") throw error;
    const remedy = "If the amount is too small, give --amount. Otherwise run `paidonce doctor`.";
    return { check: "start", status: "problem", detail: error.detail, remedy };
  }
}

function printed(options: RehearseOptions & GlobalOptions, account: string, order: string, checks: Finding[]): Printed {
  const problems = checks.filter(({ status }) => status === "problem").length;
  const again = commandLine(options, `rehearse ${shellQuoted(account)} --order ${shellQuoted(order)}`);
  const lines = [
    ...checks.flatMap(({ check, status, detail, remedy }) => [
      `${(status === "problem" ? "PROBLEM" : status).padEnd(11)}${check}: ${detail}`,
      ...(remedy ? [`${" ".repeat(11)}${remedy}`] : []),
    ]),
    "",
    problems === 0 ? "Found no problem." : `Found ${counted(problems, "problem")}.`,
    ...(checks[0]?.check === "start" ? [] : [`To check again with no new payment: ${again} [--statement FILE]`]),
    ...(options.record === undefined ? [] : [`Saved ${options.record}. Read it before you share it.`]),
  ];
  return { json: { ok: problems === 0, account, order, checks }, lines, findings: problems > 0 };
}
