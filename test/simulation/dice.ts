import { createHash } from "node:crypto";
import type { Random } from "../../src/runtime/ids.ts";

/** Seeded chance (sfc32). Each part of the simulation has its own. */
export class Dice implements Random {
  readonly #state: Uint32Array;

  constructor(seed: string) {
    const bytes = createHash("sha256").update(seed).digest();
    this.#state = Uint32Array.from([0, 4, 8, 12], (offset) => bytes.readUInt32LE(offset));
  }

  below(bound: number): number {
    return Math.floor(((this.#word() * 2 ** 21 + (this.#word() >>> 11)) / 2 ** 53) * bound);
  }

  chance(probability: number): boolean {
    return this.#word() < probability * 2 ** 32;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)]!;
  }

  uuid(): string {
    const hex = Array.from({ length: 4 }, () => this.#word().toString(16).padStart(8, "0")).join("");
    return hex.replace(/(.{8})(.{4}).(.{3}).(.{3})(.{12})/, "$1-$2-4$3-a$4-$5");
  }

  #word(): number {
    const state = this.#state;
    const sum = (state[0]! + state[1]! + state[3]!++) >>> 0;
    state[0] = state[1]! ^ (state[1]! >>> 9);
    state[1] = state[2]! + (state[2]! << 3);
    state[2] = ((state[2]! << 21) | (state[2]! >>> 11)) + sum;
    return sum;
  }
}
