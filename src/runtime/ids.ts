import { randomInt, randomUUID } from "node:crypto";
import type { Clock } from "./clock.ts";

/** All chance passes through here, so that a simulation can be replayed from its seed. */
export interface Chance {
  below(bound: number): number;
  uuid(): string;
}

export const systemChance: Chance = { below: (bound) => randomInt(bound), uuid: () => randomUUID() };

const PER_MILLISECOND = 36 ** 3;
const TIME_DIGITS = 9;

function base36(value: number, length: number): string {
  return value.toString(36).padStart(length, "0");
}

/** Sorts after the ids that were made before this time, and before the rest. */
export function idsFrom(prefix: string, time: number): string {
  return `${prefix}_${base36(time, TIME_DIGITS)}`;
}

/** Ids that sort by time, so that new rows land together at the end of each index: a random id costs a page a row. */
export function idMaker(clock: Clock, chance: Chance): (prefix: string) => string {
  const node = base36(chance.below(36 ** 8), 8);
  let time = 0;
  let stamp = "";
  let count = 0;
  return (prefix) => {
    const now = clock.now();
    if (now > time || ++count === PER_MILLISECOND) {
      time = Math.max(now, time + 1);
      stamp = base36(time, TIME_DIGITS);
      count = 0;
    }
    return `${prefix}_${stamp}${base36(count, 3)}${node}`;
  };
}
