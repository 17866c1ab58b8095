import { spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, closeSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { User } from "./programs.ts";

const START_LIMIT_MS = 60_000;
const LOG_TAIL_CHARACTERS = 2000;

// Whatever is still here when the process exits is undone, newest first: servers before their folders.
const leftovers = new Set<() => void>();
process.on("exit", () => [...leftovers].reverse().forEach((undo) => undo()));

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await server[Symbol.asyncDispose]();
  return port;
}

export interface Folder {
  path: string;
  remove(): void;
}

export function temporaryFolder(name: string, owner?: User): Folder {
  const path = mkdtempSync(join(tmpdir(), `paidonce-${name}-`));
  if (owner) chownSync(path, owner.uid, owner.gid);
  const remove = (): void => {
    leftovers.delete(remove);
    rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  };
  leftovers.add(remove);
  return { path, remove };
}

export interface DaemonOptions {
  program: string;
  args: string[];
  /** Its working folder, which also takes its output, as `output.log`. */
  folder: string;
  user?: User;
  env?: NodeJS.ProcessEnv;
  /** Rejects until the daemon answers. */
  probe(): Promise<unknown>;
  /** The signal that ends it, and any children, at once. */
  abortSignal?: NodeJS.Signals;
}

export interface Daemon {
  /** Sends a signal, by default the abort signal, and waits for the exit. */
  end(signal?: NodeJS.Signals): Promise<void>;
}

/** Starts a program and waits until it answers. If it does not, the error carries the end of its output. */
export async function startDaemon(options: DaemonOptions): Promise<Daemon> {
  const { program, args, folder, user, env, probe, abortSignal = "SIGKILL" } = options;
  const logPath = join(folder, "output.log");
  const log = openSync(logPath, "a");
  const child = spawn(program, args, { cwd: folder, env, stdio: ["ignore", log, log], ...user });
  closeSync(log);
  await once(child, "spawn");

  const abort = (): void => void child.kill(abortSignal);
  leftovers.add(abort);
  const exited = once(child, "exit").then(() => leftovers.delete(abort));
  const end = async (signal = abortSignal): Promise<void> => {
    child.kill(signal);
    await exited;
  };

  const deadline = Date.now() + START_LIMIT_MS;
  for (;;) {
    try {
      await probe();
      return { end };
    } catch (cause) {
      if (child.exitCode !== null || child.signalCode !== null || Date.now() > deadline) {
        await end();
        const output = readFileSync(logPath, "utf8").slice(-LOG_TAIL_CHARACTERS);
        throw new Error(`${program} did not start. Its output ends:\n${output}`, { cause });
      }
      await sleep(25);
    }
  }
}
