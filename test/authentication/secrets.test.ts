import { createHmac } from "node:crypto";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import {
  accessToken,
  isDigestOf,
  isOneOf,
  isSecretSchema,
  secrets,
  urlSecret,
} from "../../src/providers/shared/secrets.ts";
import { isSigned, judgeSignature, judgeTimestamped, SHA256_HEX } from "../../src/providers/shared/signatures.ts";
import { AddressList, hopsOf, isAddressOrRange, LOOPBACK, senderAmong } from "../../src/runtime/addresses.ts";

describe("secrets", () => {
  const faults = (schema, value) => schema.safeParse(value).error?.issues.map(({ message }) => message) ?? [];

  test("a secret setting is one value or a list, of plain text with nothing around it", () => {
    expect(["k", ["new key", "ab"]].map((value) => secrets().parse(value))).toEqual([["k"], ["new key", "ab"]]);
    expect(faults(secrets(), "")).toEqual(["is empty"]);
    expect(faults(secrets(), undefined)).toEqual(["must be set, as text"]);
    for (const value of [[], " key", "key ", "key\n", "kеy", ["key", ""]])
      expect(faults(secrets(), value)).toHaveLength(1);
    expect(["a-b_1", "a/b"].map((value) => urlSecret().safeParse(value).success)).toEqual([true, false]);
    expect([() => "token", "token"].map((value) => accessToken().safeParse(value).success)).toEqual([true, false]);
  });

  test("secrets are known by their schema, so that they can be hidden", () => {
    const schemas = [secrets(), urlSecret().optional(), z.string(), z.string().optional()];
    expect(schemas.map(isSecretSchema)).toEqual([true, true, false, false]);
  });

  test("a secret matches only a whole entry of the list", () => {
    const given = ["old", "new", "ne", "NEW", "", undefined];
    expect(given.filter((secret) => isOneOf(secret, ["old", "new", ""]))).toEqual(["old", "new"]);
    // From `printf key | md5sum`.
    const digests = ["3C6E0B8A9C15224A8228B9A98CA1531D", "key", null];
    expect(digests.map((digest) => isDigestOf("md5", digest, ["other", "key"]))).toEqual([true, false, false]);
  });
});

describe("signatures", () => {
  const mac = (text, encoding = "hex") => createHmac("sha256", "key").update(text).digest(encoding);
  const signed = (header) => ({ name: "signature", header, secrets: ["next", "key"], bytes: Buffer.from("body") });
  const NOW = 1_800_000_000;
  const stamped = (seconds) => `t=${seconds},v1=${mac(`${seconds}.body`)}`;

  test.for([
    [`sha256=${mac("body")}`, "proven"],
    [`sha256=${mac("body").toUpperCase()}`, "proven"],
    [`sha512=${mac("body")}`, "rejected"],
    [`sha256=${mac("body")}zz`, "rejected"],
    [`sha256=${mac("other")}`, "rejected"],
    ["sha256=", "rejected"],
    [undefined, "rejected"],
  ])("a signature of the body: %s is %s", ([header, trust]) => {
    expect(judgeSignature(signed(header), SHA256_HEX, "sha256=").trust).toBe(trust);
  });

  test("base64 signatures are case-sensitive", () => {
    const scheme = { hash: "sha256", encoding: "base64" };
    expect(judgeSignature(signed(mac("body", "base64")), scheme).trust).toBe("proven");
    expect(isSigned(scheme, ["key"], ["body"], [mac("body", "base64").toLowerCase()])).toBe(false);
  });

  test.for([
    [stamped(NOW), "proven"],
    [`v1=00, v1=${mac(`${NOW}.body`)} , t=${NOW}`, "proven"],
    [stamped(NOW - 300), "proven"],
    [stamped(NOW - 301), "hint"],
    [stamped(NOW + 301), "hint"],
    [`t=${NOW},v1=${mac(`${NOW - 1}.body`)}`, "rejected", "does not match"],
    [stamped(NOW).replace("v1", "v0"), "rejected", "form"],
    [stamped(`+${NOW}`), "rejected", "form"],
    [stamped(`${NOW}.0`), "rejected", "form"],
    [`v1=${mac(".body")}`, "rejected", "form"],
    [undefined, "rejected", "missing"],
  ])("a signature with a time: %s is %s", ([header, trust, cause = ""]) => {
    const { trust: judged, reason = "" } = judgeTimestamped(signed(header), ".", NOW * 1000);
    expect([judged, reason]).toEqual([trust, expect.stringContaining(cause)]);
  });
});

describe("addresses", () => {
  test("a list takes addresses and ranges, and nothing else", () => {
    const good = ["192.0.2.1", "192.0.2.0/32", "2001:db8::/128"];
    const bad = ["", "host", "192.0.2.0/33", "2001:db8::/129", "192.0.2.0/", "192.0.2.0/8/8", "8/192.0.2.0"];
    expect([...good, ...bad].filter(isAddressOrRange)).toEqual(good);
  });

  test("a list holds its entries in either family's spelling, however much it is asked", () => {
    const list = new AddressList(["192.0.2.1", "2001:db8::/32", ...LOOPBACK]);
    const inside = ["192.0.2.1", "::ffff:192.0.2.1", "2001:db8::7", "127.9.9.9", "::1"];
    const asked = [...inside, "192.0.2.2", "2001:db9::7", "unknown", ""];
    expect(asked.filter((address) => list.has(address))).toEqual(inside);
    for (let count = 0; count < 1000; count++) list.has(`junk-${count}`);
    expect(asked.filter((address) => list.has(address))).toEqual(inside);
  });

  test("forwarded hops lose their ports, and are bounded in number and length", () => {
    const forwarded = "192.0.2.1:4000, [2001:db8::1]:4000,[2001:db8::2],2001:db8::3:80,x[y],[y]x,1.2:3x";
    const hops = ["192.0.2.1", "2001:db8::1", "2001:db8::2", "2001:db8::3:80", "x[y]", "[y]x", "1.2:3x", "peer"];
    expect(hopsOf("peer", forwarded)).toEqual(hops);
    expect(hopsOf("peer", undefined)).toEqual(["peer"]);
    expect(hopsOf("peer", `first${`,${"x".repeat(99)}`.repeat(10)}`)).toEqual([
      ...Array(10).fill("x".repeat(45)),
      "peer",
    ]);
  });

  test.for([
    [["192.0.2.1", "198.51.100.1"], "198.51.100.1"],
    [["192.0.2.1", "198.51.100.1", "10.0.0.2", "10.0.0.1"], "198.51.100.1"],
    [["10.0.0.2", "10.0.0.1"], "10.0.0.2"],
    [[], ""],
  ])("the sender among %j is the nearest that is no proxy of ours", ([hops, sender]) => {
    expect(senderAmong(hops, new AddressList(["10.0.0.0/8"]))).toBe(sender);
  });
});
