import { PaidOnceError } from "../../domain/errors.ts";
import { SECOND } from "../../domain/time.ts";
import type { Answer, Market } from "../../testing/index.ts";
import type { GlobalOptions } from "../command.ts";
import { commandLine } from "../invocation.ts";
import { loadSimulation, type SimulatedAccount } from "./simulated-accounts.ts";

export interface Step {
  transactionId?: string;
  amount?: string;
  currency?: string;
  callbacks: { name: string; answers: Answer[] }[];
}

/** An account's simulator, which runs in another process. */
export interface Remote {
  account: string;
  market: Market;
  get<Reply>(path: string): Promise<Reply>;
  step(path: string[], body: object): Promise<Step>;
}

export async function findSimulator(options: GlobalOptions & { account?: string }): Promise<Remote> {
  return findSimulatorIn((await loadSimulation(options)).accounts, options);
}

export async function findSimulatorIn(
  accounts: SimulatedAccount[],
  options: GlobalOptions & { account?: string },
): Promise<Remote> {
  const { name, url } = chosen(accounts, options.account);
  async function call<Reply>(path: string, body?: object): Promise<Reply> {
    const request = { method: body ? "POST" : "GET", body: body && JSON.stringify(body) };
    const { ok, reply } = await fetch(`${url}/_simulator${path}`, {
      ...request,
      redirect: "error",
      signal: AbortSignal.timeout(60 * SECOND),
    })
      .then(async (response) => ({ ok: response.ok, reply: (await response.json()) as Reply & { error?: string } }))
      .catch(() => {
        throw new PaidOnceError("provider_unavailable", {
          detail: `No simulator answers for "${name}" at ${url}.`,
          remedy: `Run \`${commandLine(options, "simulate serve")}\` in another terminal.`,
        });
      });
    if (ok) return reply;
    throw new PaidOnceError("provider_refused", { detail: reply.error ?? `${url} is not a simulator.` });
  }
  const { market } = await call<{ market: Market }>("");
  return {
    account: name,
    market,
    get: call,
    step: (path, body) => call(`/${path.map(encodeURIComponent).join("/")}`, body),
  };
}

function chosen(accounts: SimulatedAccount[], name: string | undefined): SimulatedAccount {
  const account = accounts.find((each) => name === undefined || each.name === name);
  if (account) return account;
  throw new PaidOnceError("account_not_found", {
    detail: `No simulated account is named "${name}".`,
    remedy: `Use one of: ${accounts.map((each) => each.name).join(", ")}.`,
  });
}
