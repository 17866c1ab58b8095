import { Fields } from "./fields.ts";

const decoder = new TextDecoder();

/** A callback's body, parsed on first use. */
export class Body {
  readonly bytes: Buffer;
  readonly contentType: string;
  /** The route in the URL, for a provider that has routes. */
  readonly route: string | null;
  private decoded: string | undefined;
  private parsed: Fields | undefined;
  private parsedForm: Fields | undefined;

  constructor(bytes: Buffer, contentType = "", route: string | null = null) {
    this.bytes = bytes;
    this.contentType = contentType;
    this.route = route;
  }

  get text(): string {
    return (this.decoded ??= decoder.decode(this.bytes));
  }

  get json(): Fields {
    return (this.parsed ??= Fields.parse(this.text));
  }

  /** A URL-encoded form, flat: bracket keys stay plain names. */
  get form(): Fields {
    return (this.parsedForm ??= new Fields(Object.fromEntries(new URLSearchParams(this.text))));
  }
}

/** For a provider that may send either. Its content type does not always say which. */
export function jsonOrForm(body: Body): Fields {
  return body.text.trimStart().startsWith("{") ? body.json : body.form;
}
