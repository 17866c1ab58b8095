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
  const logger: Logger = pino(
    { level, formatters, timestamp: stdTimeFunctions.isoTime },
    destination({ dest: 2, sync: true }),
  );
  return logger;
}
