import { openApp } from "../../app.ts";
import type { Config } from "../../config/config.ts";
import { PaidOnceError } from "../../domain/errors.ts";
import { networkTransport } from "../../runtime/transport.ts";
import type { Action } from "../command.ts";
import { checkProxy, checkPublicUrl, checkRejections } from "../doctor/callbacks.ts";
import { ClockSkew } from "../doctor/clock.ts";
import { checkCredentials } from "../doctor/credentials.ts";
import { checkDatabase } from "../doctor/database.ts";
import type { Finding } from "../doctor/finding.ts";
import { checkedConfig, requireDatabase } from "../open.ts";
import { counted } from "../output.ts";
import { progress } from "../progress.ts";

export const action: Action = async (options) => {
  const checks = await runChecks(await checkedConfig(options)).catch(databaseFinding);
  const problems = checks.filter(({ status }) => status === "problem").length;
  const lines = checks.flatMap(({ check, account, status, detail, remedy }) => [
    `${(status === "problem" ? "PROBLEM" : status).padEnd(11)}${account ? `${check}, ${account}` : check}: ${detail}`,
    ...(remedy ? [`${" ".repeat(11)}${remedy}`] : []),
  ]);
  return {
    json: { ok: problems === 0, checks },
    lines: [...lines, "", problems === 0 ? "Found no problem." : `Found ${counted(problems, "problem")}.`],
    findings: problems > 0,
  };
};

async function runChecks(config: Config): Promise<Finding[]> {
  progress("Checking the database…");
  requireDatabase(config);
  const clocks = new ClockSkew();
  const network = networkTransport();
  const app = await openApp({ ...config, migrate: false }, { transport: clocks.watching(network) });
  try {
    const database = await checkDatabase(app);
    progress("Asking the providers…");
    const credentials = await Promise.all([...app.clients.values()].map(({ account }) => checkCredentials(account)));
    // Before the public URL is called, or our own server would count as a second clock.
    const clock = await clocks.check(app.engine.store);
    progress("Calling the public URL…");
    return [
      database,
      clock,
      ...credentials,
      await checkPublicUrl(app),
      ...(await checkProxy(app)),
      ...(await checkRejections(app)),
    ];
  } finally {
    await app.close();
    await network.close();
  }
}

function databaseFinding(error: unknown): Finding[] {
  if (!(error instanceof PaidOnceError)) throw error;
  const {
    detail,
    remedy = "Check `database` in the configuration, that its server is up, and that the disk has room.",
  } = error;
  return [
    { check: "database", status: "problem", detail, remedy },
    { check: "the rest", status: "unchecked", detail: "The other checks need the database." },
  ];
}
