import { expect, test } from "vitest";
import { readPhone } from "../../src/providers/shared/phone.ts";
import { msisdn } from "../../src/providers/shared/setting-types.ts";
import { maskingsOf, spellingsOf } from "../../src/reports/phones.ts";
import { phoneOf } from "../../src/statements/ids.ts";

test.for([
  ["direction marks", "\u202d+254 700 000001\u202c"],
  ["isolates and a zero-width space", "\u2066+254\u200b700000001\u2069\n"],
  ["a bracketed country code", "(+254) 700 000 001"],
  ["a bracketed zero", "+254 (0)700 000 001"],
  ["both brackets", "(+254) (0) 700 000 001"],
  ["no-break spaces and hyphens", "+254\u00a0700\u202f000\u2011001"],
  ["full-width digits", "＋２５４７０００００００１"],
  ["Arabic digits", "+٢٥٤٧٠٠٠٠٠٠٠١"],
  ["Persian digits", "+۲۵۴۷۰۰۰۰۰۰۰۱"],
  ["a tel: link", "tel:+254-700-000-001"],
  ["an encoded tel: link", "tel:%2B254%20700000001"],
  ["a spreadsheet's apostrophe", "'254700000001"],
])("a number pasted with %s is the same in an attempt, a search, a setting and a statement", ([, pasted]) => {
  expect(readPhone(pasted, "KE")).toBe("254700000001");
  expect(spellingsOf(pasted)).toContain("254700000001");
  expect(msisdn.parse(pasted)).toBe("254700000001");
  expect(phoneOf(pasted)).toBe("254700000001");
});

test("a pasted national number is read in the account's country", () => {
  expect(readPhone("\u202a0700 000002\u202c", "KE")).toBe("254700000002");
  expect(readPhone("(0)700 000002", "KE")).toBe("254700000002");
});

test("a bracketed zero stays where it is part of the international number", () => {
  expect(readPhone("+225 (0)7 00 00 00 01", null)).toBe("2250700000001");
  expect(msisdn.parse("+225 (0)7 00 00 00 01")).toBe("2250700000001");
});

test("a pasted masked number can be searched for", () => {
  expect(maskingsOf("\u202d+25470****107\u202c", [])).toEqual(["25470****107"]);
});

test.for(["", "call 0700000001", "07000O0001", "0700000001 / 0700000002", "25470****107", "0700+000001"])(
  "%j is refused as a phone number",
  (text) => {
    expect(() => readPhone(text, "KE")).toThrow("not a phone number");
    expect(msisdn.safeParse(text).success).toBe(false);
  },
);
