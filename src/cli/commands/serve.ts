import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { print, type Action } from "../command.ts";
import { checkedConfig } from "../open.ts";
import { serveUntil, stopSignal } from "../serving.ts";
import { starterLines, writeStarter } from "../starter.ts";

export const action: Action<{ starter?: boolean }> = async (options) => {
  const stopped = stopSignal();
  if (options.starter && !existsSync(options.config)) writeStarter(options.config);
  const config = await checkedConfig(options);
  await serveUntil(stopped, config, (url) => {
    const lines = [`paidonce is listening on ${url}, in ${config.mode} mode.`];
    if (options.starter) lines.push(...starterLines(config, resolve(options.config), url));
    print(options, { json: { url }, lines }, 0);
  });
};
