import { setTimeout as sleep } from "node:timers/promises";
import { confirm } from "@clack/prompts";
import { systemClock } from "../../runtime/clock.ts";
import { networkTransport } from "../../runtime/transport.ts";
import type { Action } from "../command.ts";
import { printable } from "../output.ts";
import { rehearse, type RehearseOptions } from "../rehearsal/rehearse.ts";

// Standard output is for results.
const output = process.stderr;

export const action: Action<RehearseOptions> = async (options, account) => {
  const transport = networkTransport();
  const ask = async (message: string): Promise<boolean> =>
    (await confirm({ message, initialValue: false, output })) === true;
  try {
    return await rehearse(options, account, {
      clock: systemClock,
      transport,
      sleep,
      tell: (lines) => void output.write(`${lines.map(printable).join("\n")}\n\n`),
      ask: process.stdin.isTTY && output.isTTY ? ask : null,
    });
  } finally {
    await transport.close();
  }
};
