import { randomInt, randomUUID } from "node:crypto";
import { timeStamp } from "../domain/ids.ts";
import type { Clock } from "./clock.ts";

/** All randomness passes through here, so that a simulation can be replayed from its seed. */
export interface Random {
  below(bound: number): number;
  uuid(): string;
}

export const systemRandom: Random = { below: (bound) => randomInt(bound), uuid: () => randomUUID() };

const PER_MILLISECOND = 36 ** 3;

function base36(value: number, length: number): string {
  return value.toString(36).padStart(length, "0");
}

/** Ids that sort by time, so that new rows land together at the end of each index: a random id costs a page a row. */
export function idMaker(clock: Clock, random: Random): (prefix: string) => string {
  const node = base36(random.below(36 ** 8), 8);
  let time = 0;
  let stamp = "";
  let count = 0;
  return (prefix) => {
    const now = clock.now();
    if (now > time || ++count === PER_MILLISECOND) {
      time = Math.max(now, time + 1);
      stamp = timeStamp(time);
      count = 0;
    }
    return `${prefix}_${stamp}${base36(count, 3)}${node}`;
  };
}
