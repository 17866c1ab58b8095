import { type Cipher, createCipheriv, createHash } from "node:crypto";

export const CAPITALS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
export const SMALL = CAPITALS.toLowerCase();
const MIXED = CAPITALS + SMALL;
const BLANK = Buffer.alloc(4096);

/** Every id and credential comes from here, so that a seed replays exactly. */
export class Random {
  readonly #stream: Cipher;
  #bytes = Buffer.alloc(0);
  #used = 0;

  constructor(seed: string) {
    this.#stream = createCipheriv("aes-256-ctr", createHash("sha256").update(seed).digest(), Buffer.alloc(16));
  }

  text(length: number, alphabet = MIXED): string {
    const letters = Buffer.allocUnsafe(length);
    for (let index = 0; index < length; index++) letters[index] = alphabet.charCodeAt(this.#byte() % alphabet.length);
    return letters.toString("latin1");
  }

  hex(length: number): string {
    return this.text(length, "0123456789abcdef");
  }

  /** Never begins with a zero, so that it can travel as a JSON number. */
  digits(length: number): string {
    return this.text(1, "123456789") + this.text(length - 1, "0123456789");
  }

  uuid(): string {
    return [this.hex(8), this.hex(4), `4${this.hex(3)}`, this.text(1, "89ab") + this.hex(3), this.hex(12)].join("-");
  }

  #byte(): number {
    if (this.#used === this.#bytes.length) {
      this.#bytes = this.#stream.update(BLANK);
      this.#used = 0;
    }
    return this.#bytes.readUInt8(this.#used++);
  }
}
