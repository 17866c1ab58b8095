import type { Service } from "../scripts/services/service.ts";

/** What every scenario is given. */
export interface Bench {
  /** Has fsync on. */
  postgres: Service;
  redis: Service;
  /** How many times each contender is measured. */
  runs: number;
  /** Scales a scenario's usual amount of work by `--scale`. */
  sized(usual: number): number;
  /** False for a contender that `--only` leaves out. */
  includes(contender: { id: string }): boolean;
}

/** A table to print: one object for each row, with the columns as its keys. */
export type Table = Record<string, string>[];

/** One named measurement. It throws if the work that it timed was not done right. */
export interface Scenario {
  name: string;
  about: string;
  run(bench: Bench): Promise<Table>;
}
