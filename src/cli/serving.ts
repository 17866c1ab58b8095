import { once } from "node:events";
import { listen } from "../http/server.ts";
import { openApp } from "../app.ts";
import type { Config } from "../config/config.ts";

export async function serveUntil(
  stopped: Promise<unknown>,
  config: Config,
  announce: (url: string) => void,
): Promise<void> {
  const app = await openApp(config);
  const { logger, store } = app.engine;
  try {
    await app.start();
    const server = await listen(app);
    logger.info({ url: server.url, mode: config.mode, database: store.dialect, workers: config.workers }, "listening");
    announce(server.url);

    await stopped;
    logger.info({}, "stopping");
    await server.close();
  } finally {
    await app.close();
  }
}

/** Under npm, one Ctrl-C arrives twice, so further signals are ignored. The stop has its own time limits. */
export function stopSignal(): Promise<unknown> {
  const signals = ["SIGINT", "SIGTERM"];
  for (const signal of signals) process.on(signal, () => undefined);
  return Promise.race(signals.map((signal) => once(process, signal)));
}
