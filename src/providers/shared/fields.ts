import { parse as parseLossless } from "lossless-json";
import { PaidOnceError } from "../../domain/errors.ts";
import { storable } from "../../domain/text.ts";

// Up to 15 digits, a double gives back the digits that it was read from. The exact parser is several times slower.
const LONG_NUMBER = /[:,[]\s*-?[\d.]{16}/;

/** A JSON value from outside. Numbers are read as their text, and a wrong shape throws an error that names the path. */
export class Fields {
  readonly value: unknown;
  private readonly path: string;

  constructor(value: unknown, path = "") {
    this.value = value;
    this.path = path;
  }

  static parse(text: string): Fields {
    let value: unknown;
    try {
      value = LONG_NUMBER.test(text) ? parseLossless(text, null, (digits) => digits) : JSON.parse(text);
    } catch {
      throw unreadable("The body is not JSON.");
    }
    if (!isContainer(value)) throw unreadable("The body is not a JSON object.");
    return new Fields(value);
  }

  /** Whether the field is there and not null. */
  has(name: string): boolean {
    return this.raw(name) !== undefined;
  }

  /** A string, number or boolean as text; null if it is absent, null or empty. */
  optionalText(name: string): string | null {
    const value = this.raw(name);
    if (typeof value === "string") return value === "" ? null : storable(value);
    if (typeof value === "number" || typeof value === "boolean") return String(value);
    if (value === undefined) return null;
    throw unreadable(`${this.pathOf(name)} is not text or a number.`);
  }

  text(name: string): string {
    return this.optionalText(name) ?? this.missing(name);
  }

  /** For a field that must never make a payment unreadable, such as a name: null unless it is text or a number. */
  looseText(name: string): string | null {
    return isContainer(this.raw(name)) ? null : this.optionalText(name);
  }

  optionalObject(name: string): Fields | null {
    const value = this.raw(name);
    return isContainer(value) && !Array.isArray(value) ? new Fields(value, this.pathOf(name)) : null;
  }

  object(name: string): Fields {
    return this.optionalObject(name) ?? this.missing(name);
  }

  /** The field whatever its shape. If it is absent, so is everything in it. */
  child(name: string): Fields {
    return new Fields(this.raw(name), this.pathOf(name));
  }

  /** The items of a list field, or of this value itself. */
  list(name?: string): Fields[] {
    const [value, path] = name === undefined ? [this.value, this.path] : [this.raw(name), this.pathOf(name)];
    if (!Array.isArray(value)) throw unreadable(`${path || "The body"} is not a list.`);
    return value.map((item, index) => new Fields(item, `${path}[${index}]`));
  }

  private raw(name: string): unknown {
    return isContainer(this.value) && Object.hasOwn(this.value, name) ? (this.value[name] ?? undefined) : undefined;
  }

  private pathOf(name: string): string {
    return this.path ? `${this.path}.${name}` : name;
  }

  private missing(name: string): never {
    throw unreadable(`${this.pathOf(name)} is missing.`);
  }
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

export function unreadable(detail: string): PaidOnceError {
  return new PaidOnceError("unreadable", { detail });
}

/** For `authenticate`, which must reject an unreadable body instead of throwing. */
export function unlessUnreadable<Value>(read: () => Value): Value | null {
  try {
    return read();
  } catch {
    return null;
  }
}
