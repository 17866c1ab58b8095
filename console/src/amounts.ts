// Amounts stay decimal text or bigint from the API to the screen and back. A float would lose cents.

export function decimalsIn(amount: string): number {
  return amount.split(".")[1]?.length ?? 0;
}

/** The API gives every amount of a currency with the same decimals. */
function minorOf(amount: string): bigint {
  return BigInt(amount.replace(".", ""));
}

export function isPositive(amount: string): boolean {
  return minorOf(amount) > 0n;
}

export function sum(amounts: string[]): string {
  const decimals = Math.max(0, ...amounts.map(decimalsIn));
  const minor = amounts.reduce((total, amount) => total + minorOf(amount), 0n);
  const digits = (minor < 0n ? -minor : minor).toString().padStart(decimals + 1, "0");
  return (
    (minor < 0n ? "-" : "") + (decimals === 0 ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`)
  );
}

export function subtract(from: string, ...amounts: string[]): string {
  return sum([from, ...amounts.map((amount) => (amount.startsWith("-") ? amount.slice(1) : `-${amount}`))]);
}

/**
 * Reads an amount as people write it: "1,450.50", "1 450,50", and in Dakar "5.000" for five thousand, which the API
 * would take for five. Null if it is not an amount above zero that the currency can hold.
 */
export function readAmount(typed: string, decimals: number): string | null {
  const text = typed.replace(/\s/g, "");
  const plain = /^(\d+)(?:[.,](\d+))?$/.exec(text);
  const grouped =
    /^([1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d+))?$/.exec(text) ?? /^([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?$/.exec(text);
  for (const match of [plain, grouped]) {
    const [, whole, part = ""] = match ?? [];
    if (whole === undefined || part.length > decimals) continue;
    const amount = sum([whole.replace(/\D/g, "") + (decimals > 0 ? `.${part.padEnd(decimals, "0")}` : "")]);
    return isPositive(amount) ? amount : null;
  }
  return null;
}
