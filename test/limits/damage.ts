import fc from "fast-check";

/** JSON texts that senders write for "none". */
export const BLANKS = ["null", '""', "0", "-0.0"];

/** JSON texts, none of which is an amount. */
export const JUNK = [
  ...["true", "[]", "{}", '[["1"]]', '{"__proto__":{"length":9}}', "-1", "1e400"],
  ...[" ", "-5", "NaN", "Infinity", "0x10", "1e3", "١٢٣", "1.2.3", "12abc", "\0", "\ud800", "__proto__", "constructor"]
    .concat("9".repeat(40), "x".repeat(300), "界".repeat(3000), "9999-99-99T99:99:99Z", "+275760-09-13T00:00:00.001Z")
    .map((text) => JSON.stringify(text)),
  "9".repeat(400),
  "[".repeat(5000) + "]".repeat(5000),
];

/** Runs that make a careless pattern retry at every position, and then fail. */
export function longRuns(length: number) {
  return ["0", "1", " ", "a", "1.", "1,", "1 ", "-", "a@"].map((unit) => `1${unit.repeat(length / unit.length)}!`);
}

export interface Slot {
  name: string;
  /** The body with this value, given as JSON, in the slot. */
  holding(json: string): string;
}

/** Each plain value in a JSON or form body. The rest of the body keeps its exact text. */
export function slotsOf(body: string): Slot[] {
  const isJson = body.trimStart().startsWith("{");
  const values = isJson ? /("[^"]*")\s*:\s*("(?:[^"\\]|\\.)*"|[-\w.+]+)/dg : /([^&=]+)=([^&]*)/dg;
  const asForm = (json: string) => encodeURIComponent((json.startsWith('"') ? JSON.parse(json) : json).toWellFormed());
  return Array.from(body.matchAll(values), ({ 1: name, indices }) => ({
    name,
    holding: (json) => body.slice(0, indices[2][0]) + (isJson ? json : asForm(json)) + body.slice(indices[2][1]),
  }));
}

/** Bytes that are cut short, or have something that is no digit put in. */
export function torn(bytes: Buffer) {
  const position = fc.noBias(fc.nat(bytes.length));
  const intruder = fc.constantFrom(...['"', "\\", "{", "]", "\0", "\n", "\r", "%", "&", "\xff", "\xc3"]);
  return fc.oneof(
    position.map((end) => bytes.subarray(0, end)),
    fc
      .tuple(position, intruder)
      .map(([at, text]) => Buffer.concat([bytes.subarray(0, at), Buffer.from(text, "latin1"), bytes.subarray(at)])),
  );
}

/** No damage here writes another amount, so an amount that differs from the original's has been misread. */
export function damaged(body: string) {
  const slots = slotsOf(body);
  if (slots.length === 0) return torn(Buffer.from(body));
  const replaced = fc
    .tuple(fc.constantFrom(...slots), fc.constantFrom(...BLANKS, ...JUNK))
    .map(([slot, junk]) => Buffer.from(slot.holding(junk)));
  return fc.noBias(fc.oneof({ arbitrary: replaced, weight: 3 }, { arbitrary: torn(Buffer.from(body)), weight: 1 }));
}
