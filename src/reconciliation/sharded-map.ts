const SHARDS = 256;

/** A Map for a million keys. A single Map of that size blocks the event loop for tens of milliseconds as it grows. */
export class ShardedMap<Value> {
  private readonly shards: Map<string, Value>[] = [];

  get(key: string): Value | undefined {
    return this.shardOf(key).get(key);
  }

  set(key: string, value: Value): void {
    this.shardOf(key).set(key, value);
  }

  remove(key: string): Value | undefined {
    const value = this.get(key);
    this.shardOf(key).delete(key);
    return value;
  }

  private shardOf(key: string): Map<string, Value> {
    let hash = 0;
    for (let index = 0; index < key.length; index++) hash = (hash * 31 + key.charCodeAt(index)) % SHARDS;
    return (this.shards[hash] ??= new Map());
  }
}
