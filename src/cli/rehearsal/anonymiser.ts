// Replaces the secrets and personal details in a recording. A listing holds other customers' payments, in fields that
// we may never have seen, so a value is replaced unless its field is known to be harmless.
import { isLosslessNumber, LosslessNumber, parse, stringify } from "lossless-json";

// These are tested on a field's name in lower case, without punctuation.
/** Kept even inside a private object, since a customer's `created_at` can equal the payment's. */
const FACT =
  /^(?!.*(birth|balance))(.*amount.*|.*(price|fees?|total|currency|type|status|event|time|timestamp|date|pagecount|records)|count|unit|object|mode|env|domain|created|accept|expand|expiresin|(created|updated|paid|expires)at)$/;
/** Replaced here, in everything below it, and wherever else its value appears. */
const PRIVATE =
  /name|phone|msisdn|mobile|mail|address|birth|customer|client(?!ref)|payer|payee|party|sender|user|subscriber|wallet|account|national|passport|tax|card|billing|shipping|postal|zip|device|metadata|custom|balance|authori|access|token|secret|pass|key|signature|hash|hmac|cookie|otp|qr|^(ip|pin)|(ip|pin)$/;
/** Kept unless it is private, as an address's `state` or a customer's `id` is. */
const ID = /(^state|id|code|receipt|receiptno|receiptnumber)$/;
const MESSAGE = /(message|desc|responsedescription|detail|title|reason|error)$/;

/** Kept in a field that we do not know: a flag, a small number or a time. */
const HARMLESS = /^(true|false|null|-?\d{1,6}(\.\d+)?|\d{4}-\d\d-\d\d([T ][\d:.]+(Z|[+-][\d:]+)?)?)$/;
const EMAIL = /[^\s@"'<>]{1,64}@[\w-]+(\.[\w-]+)+/g;
const URL_OR_PHONE = /https?:\/\/\S+|\+?\d([ -]?\d){7,}/g;
const FORM = /^[\w%.[\]-]+=\S*$/;
/** A shorter value could be part of an id by chance. */
const SHORTEST_EMBEDDED = 8;
/** M-Pesa ends a push's id with this many digits of the phone number. */
const NATIONAL_DIGITS = 9;

/** One value always gets the same stand-in, so ids that agreed still agree. */
export class Anonymiser {
  private readonly standIns = new Map<string, string>();
  /** Values to replace even inside an id or a path. */
  private readonly embedded = new Set<string>();
  /** Words of private values, in lower case, to replace inside messages. */
  private readonly privateWords = new Set<string>();
  private readonly ids = new Set<string>();
  private readonly secrets: readonly string[];
  private readonly kept: readonly string[];

  /** `kept` are the rehearsal's own references, which are never replaced. */
  constructor(secrets: readonly string[], kept: readonly string[]) {
    this.secrets = secrets;
    this.kept = kept;
    for (const secret of secrets) this.embedded.add(secret);
  }

  body(text: string): string {
    if (text === "") return text;
    return (
      this.json(text, []) ?? (FORM.test(text) ? this.form(text) : `(${text.length} characters, not JSON or a form)`)
    );
  }

  path(pathAndQuery: string): string {
    const [path = "", query] = pathAndQuery.split("?");
    const parts = path.split("/").map((part) => encodeURIComponent(this.id(decodeURIComponent(part))));
    return parts.join("/") + (query ? `?${this.form(query)}` : "");
  }

  fields<Fields extends object>(fields: Fields): Fields {
    return this.value(fields, []) as Fields;
  }

  /** Settings are our own fields, so those that are neither secret nor private are kept. */
  settings(settings: Record<string, unknown>): Record<string, unknown> {
    const entries = Object.entries(settings).map(([name, value]) => {
      const isSecret = [value].flat().some((item) => this.secrets.includes(item as string));
      return [name, isSecret || PRIVATE.test(name.toLowerCase()) ? this.value(value, ["secret"]) : value];
    });
    return Object.fromEntries(entries) as Record<string, unknown>;
  }

  message(text: string): string {
    return this.id(text.replace(URL_OR_PHONE, (found) => this.standIn(found))).replace(/\p{L}{3,}/gu, (word) =>
      this.privateWords.has(word.toLowerCase()) ? this.standIn(word) : word,
    );
  }

  private json(text: string, path: string[]): string | undefined {
    if (!/^\s*[{[]/.test(text)) return undefined;
    let parsed: unknown;
    try {
      parsed = parse(text);
    } catch {
      return undefined;
    }
    return stringify(this.value(parsed, path));
  }

  private form(text: string): string {
    const fields = Array.from(new URLSearchParams(text), ([name, value]): [string, string] => [
      this.fieldName(name),
      this.text(value, name.split(/[[\]]+/).filter(Boolean)),
    ]);
    return new URLSearchParams(fields).toString();
  }

  private value(value: unknown, path: string[]): unknown {
    if (typeof value === "string") return this.text(value, path);
    if (isLosslessNumber(value)) {
      const text = this.text(value.value, path);
      return text === value.value || /^[1-9]\d*$/.test(text) ? new LosslessNumber(text) : text;
    }
    if (Array.isArray(value)) return value.map((item) => this.value(item, path));
    if (typeof value !== "object" || value === null) return value;
    // M-Pesa sends fields as `{ Name, Value }` or `{ Key, Value }`.
    const { Name, Key, Value, ...others } = value as Record<string, unknown>;
    const label = Name ?? Key;
    if (typeof label === "string" && Value !== undefined && Object.keys(others).length === 0)
      return { ...value, Value: this.value(Value, [...path, label]) };
    return Object.fromEntries(
      Object.entries(value).map(([name, inner]) => [
        this.fieldName(name),
        this.value(inner, name === "value" ? path : [...path, name]),
      ]),
    );
  }

  private fieldName(name: string): string {
    return name.replace(EMAIL, (found) => this.standIn(found)).replace(URL_OR_PHONE, (found) => this.standIn(found));
  }

  private text(text: string, path: string[]): string {
    if (text === "" || this.kept.includes(text)) return text;
    const nested = this.json(text, path);
    if (nested !== undefined) return nested;
    const names = path.map((name) => name.toLowerCase().replace(/[^a-z]/g, ""));
    const name = names.at(-1) ?? "";
    if (FACT.test(name)) return this.id(text);
    if (names.some((each) => PRIVATE.test(each))) return this.hide(text, name);
    if (MESSAGE.test(name)) return this.message(text);
    if (ID.test(name)) this.ids.add(text);
    return this.ids.has(text) || HARMLESS.test(text) ? this.id(text) : this.standIn(text);
  }

  private hide(text: string, name: string): string {
    if (/^(true|false|null)$/.test(text)) return text;
    if (text.length >= SHORTEST_EMBEDDED && !HARMLESS.test(text)) this.embedded.add(text);
    if (/^\+?\d{10,15}$/.test(text)) this.embedded.add(text.slice(-NATIONAL_DIGITS));
    if (/name|sender/.test(name))
      for (const word of text.toLowerCase().match(/\p{L}{3,}/gu) ?? []) this.privateWords.add(word);
    return this.standIn(text);
  }

  /** Keeps the text, except for any email address or known private value inside it. */
  private id(text: string): string {
    if (this.kept.includes(text)) return text;
    const inside = [...this.embedded].filter((value) => text.includes(value)).sort((a, b) => b.length - a.length);
    const cleaned = inside.reduce((rest, value) => rest.replaceAll(value, this.standIn(value)), text);
    return cleaned.replace(EMAIL, (found) => this.standIn(found));
  }

  private standIn(text: string): string {
    const known = this.standIns.get(text);
    if (known) return known;
    const standIn = shapedLike(text, this.standIns.size + 1);
    this.standIns.set(text, standIn);
    return standIn;
  }
}

/** Keeps what a client reads from a value's form: a phone's country code, or a token's mark of test mode. */
function shapedLike(text: string, number: number): string {
  if (/^https?:\/\//.test(text)) return `https://example.com/${number}`;
  if (text.includes("@")) return `person${number}@example.com`;
  const [, plus, digits] = /^(\+?)(\d+)$/.exec(text) ?? [];
  if (digits) {
    const head = digits.length >= 11 ? digits.slice(0, 3) : "1";
    return plus + head + String(number).padStart(digits.length - head.length, "0");
  }
  return `${/^(test_|FLWSECK_TEST)/.exec(text)?.[0] ?? ""}replaced-${number}`;
}
