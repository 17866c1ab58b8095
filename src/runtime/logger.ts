type Log = (facts: object, message: string) => void;

/** The part of pino's interface that we use. */
export interface Logger {
  debug: Log;
  info: Log;
  warn: Log;
  error: Log;
}

export const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"] as const;

/** JSON lines on standard error, which leaves standard output to results. */
export async function createLogger(level: (typeof LOG_LEVELS)[number]): Promise<Logger> {
  const { pino, destination, stdTimeFunctions } = await import("pino");
  const formatters = { level: (label: string) => ({ level: label }) };
  // A line that cannot be written, as on a full disk, must neither end the process nor pile up in the stream.
  const open = (): ReturnType<typeof destination> =>
    destination({ dest: 2, sync: true }).on("error", () => (lines = open()));
  let lines = open();
  const write = (line: string): void => void lines.write(line);
  const logger: Logger = pino({ level, formatters, timestamp: stdTimeFunctions.isoTime }, { write });
  return logger;
}
