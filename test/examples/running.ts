import { readJson } from "../package/install.ts";
import { startProcess } from "../support/processes.ts";

/** Runs a project's `node …` script without npm, which would leave it running when killed. */
export function startScript(project: string, name: string, env: Record<string, string>) {
  const [, ...args] = readJson(project, "package.json").scripts[name].split(" ");
  return startProcess(args, { cwd: project, env: { ...process.env, ...env } });
}

export async function post(url: string, body: object) {
  const headers = { "content-type": "application/json" };
  return await (await fetch(url, { method: "POST", headers, body: JSON.stringify(body) })).json();
}
