import { hash } from "node:crypto";

/** False only if `shown`, which may be masked or hashed, cannot be this number in international digits. */
export function couldBePayer(shown: string | null, phone: string | null): boolean {
  if (shown === null || phone === null) return true;
  if (/^[0-9a-f]{64}$/i.test(shown)) return shown.toLowerCase() === hash("sha256", phone, "hex");
  const [, head, mask, tail = ""] = /^(\d*)(\**)(\d*)$/.exec(shown.replace(/[\s+]/g, "")) ?? [];
  if (head === undefined) return true;
  if (!mask) return head.length < 9 || phone.endsWith(head.slice(-9));
  const national = phone.slice(-9);
  return phone.endsWith(tail) && (phone.startsWith(head) || national.startsWith(head.replace(/^0/, "")));
}
