const SHARDS = 256;
/** A slot is three words: two of the key's hash, then its flags. A slot with no flags is free. */
const WIDTH = 3;

/**
 * A hash table of a few flags for each of millions of keys. It uses typed arrays, because V8 lets its heap grow to
 * several times what it holds. Keys are 72-bit hashes: two million collide less than once in a billion files.
 */
export class SeenFlags {
  private readonly shards = Array.from({ length: SHARDS }, () => ({ slots: new Int32Array(4 * WIDTH), used: 0 }));

  /** Sets `bits`, and returns the key's previous flags. With no `bits` it only reads. */
  add(key: string, bits = 0): number {
    let [first, second, third] = [1, 2, 3];
    for (let index = 0; index < key.length; index++) {
      const code = key.charCodeAt(index);
      first = mix(first ^ code, 0x85ebca6b);
      second = mix(second ^ code, 0xc2b2ae35);
      third = mix(third ^ code, 0x9e3779b1);
    }
    const shard = this.shards[(third >>> 0) % SHARDS] as (typeof this.shards)[number];
    const at = slotFor(shard.slots, first, second);
    const before = shard.slots[at + 2] as number;
    if (bits === 0) return before;
    shard.slots[at] = first;
    shard.slots[at + 1] = second;
    shard.slots[at + 2] = before | bits;
    if (before === 0 && ++shard.used * WIDTH * 2 > shard.slots.length) shard.slots = doubled(shard.slots);
    return before;
  }
}

function mix(hash: number, multiplier: number): number {
  const product = Math.imul(hash, multiplier);
  return product ^ (product >>> 15);
}

/** The key's own slot, or the free one that it would take. */
function slotFor(slots: Int32Array, first: number, second: number): number {
  let at = ((first >>> 0) % (slots.length / WIDTH)) * WIDTH;
  while (slots[at + 2] !== 0 && (slots[at] !== first || slots[at + 1] !== second)) at = (at + WIDTH) % slots.length;
  return at;
}

function doubled(slots: Int32Array): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(slots.length * 2);
  for (let at = 0; at < slots.length; at += WIDTH) {
    if (slots[at + 2] === 0) continue;
    larger.set(slots.subarray(at, at + WIDTH), slotFor(larger, slots[at] as number, slots[at + 1] as number));
  }
  return larger;
}
