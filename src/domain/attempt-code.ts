const PREFIX = "ZP";
// No vowel but A, and no L, M or Q: M-Pesa refuses URLs that spell "exe", "cmd" or "sql". 29 is prime, so the check
// character catches every single slip and every swap of neighbours.
const ALPHABET = "0123456789ABCDFGHJKNPRSTVWXYZ";
const RANDOM_LENGTH = 9;
const SHAPE = new RegExp(`^${PREFIX}[${ALPHABET}]{${RANDOM_LENGTH + 1}}$`);

/** Twelve letters and digits, which is what M-Pesa's account reference can hold. */
export function newAttemptCode(randomBelow: (bound: number) => number): string {
  const body = Array.from({ length: RANDOM_LENGTH }, () => ALPHABET.charAt(randomBelow(ALPHABET.length))).join("");
  return PREFIX + body + checkCharacter(body);
}

/** The attempt code that a reference spells, in any letter case, or null. */
export function attemptCodeIn(reference: string | null | undefined): string | null {
  const code = reference?.trim().toUpperCase();
  if (code === undefined || !SHAPE.test(code)) return null;
  return code.endsWith(checkCharacter(code.slice(PREFIX.length, -1))) ? code : null;
}

function checkCharacter(body: string): string {
  let sum = 0;
  for (let index = 0; index < body.length; index++) sum += (index + 2) * ALPHABET.indexOf(body.charAt(index));
  return ALPHABET.charAt(sum % ALPHABET.length);
}
