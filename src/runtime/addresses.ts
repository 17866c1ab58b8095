import { BlockList, isIP } from "node:net";

const CACHE_SIZE = 1000;

export const LOOPBACK = ["127.0.0.0/8", "::1"];

export function isLoopback(url: string): boolean {
  return URL.canParse(url) && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

export function isAddressOrRange(entry: string): boolean {
  const [, address = "", bits = "0"] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(entry) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}

/** Addresses and CIDR ranges. */
export class AddressList {
  readonly entries: readonly string[];
  private readonly list = new BlockList();
  // Callbacks come from a handful of addresses, and a check costs as much as a signature.
  private readonly cache = new Map<string, boolean>();

  constructor(entries: readonly string[]) {
    this.entries = entries;
    for (const entry of entries) {
      const [address = "", bits] = entry.split("/");
      if (bits === undefined) this.list.addAddress(address, familyOf(address));
      else this.list.addSubnet(address, Number(bits), familyOf(address));
    }
  }

  has(address: string): boolean {
    let answer = this.cache.get(address);
    if (answer === undefined) {
      if (this.cache.size >= CACHE_SIZE) this.cache.clear();
      this.cache.set(address, (answer = isIP(address) !== 0 && this.list.check(address, familyOf(address))));
    }
    return answer;
  }
}

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIP(address) === 4 ? "ipv4" : "ipv6";
}

const MAX_HOPS = 10;

/** The addresses that a request passed through, ending with the connection's own. Only that last one is certain. */
export function hopsOf(peer: string, forwardedFor: string | undefined): string[] {
  if (!forwardedFor) return [peer];
  // Some proxies add the port.
  const bare = (hop: string): string =>
    hop
      .trim()
      .replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2")
      .slice(0, 45);
  return [...forwardedFor.split(",").slice(-MAX_HOPS).map(bare), peer];
}

/** The nearest hop that is not our proxy. That hop could have forged any before it. */
export function senderAmong(hops: readonly string[], proxies: AddressList): string {
  return hops.findLast((hop) => !proxies.has(hop)) ?? hops[0] ?? "";
}
