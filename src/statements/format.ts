import { EXPORT_AGAIN, quoted, unreadableStatement } from "./errors.ts";

/** How many rows are searched for proof before the fallback is used. Later proof against it is still an error. */
const SEARCHED_ROWS = 10_000;

interface Example {
  line: number;
  text: string;
}

/** A fact of the format that one cell leaves ambiguous (03/04) and another can prove (13/04). */
class Question<Answer> {
  private readonly format: FileFormat;
  private readonly problem: string;
  private readonly remedy: string;
  private readonly proofs = new Map<Answer, Example>();
  private ambiguous: (Example & { fallback: () => Answer | undefined }) | undefined;
  private answer: Answer | undefined;

  constructor(format: FileFormat, problem: string, remedy: string) {
    this.format = format;
    this.problem = problem;
    this.remedy = remedy;
  }

  get open(): boolean {
    return this.ambiguous !== undefined && this.answer === undefined;
  }

  prove(answer: Answer, text: string): void {
    if (this.proofs.has(answer)) return;
    this.proofs.set(answer, { line: this.format.currentLine, text });
    if (this.answer !== undefined && this.answer !== answer) this.refuse();
  }

  /** Undefined while the question is open. The caller's rows are then discarded, and read again once it is resolved. */
  ask(text: string, fallback: () => Answer | undefined): Answer | undefined {
    this.ambiguous ??= { line: this.format.currentLine, text, fallback };
    return this.answer;
  }

  resolve(rowsSearched: number): void {
    if (!this.open) return;
    if (this.proofs.size > 1) this.refuse();
    const [proven] = this.proofs.keys();
    this.answer = proven ?? (rowsSearched >= SEARCHED_ROWS ? this.ambiguous?.fallback() : undefined);
    if (this.answer === undefined && rowsSearched === Infinity) this.refuse();
  }

  private refuse(): never {
    const proofs = [...this.proofs.values()].map(({ line, text }) => `line ${line} has ${quoted(text)}`);
    const why =
      proofs.length > 0 ? `the file is not consistent: ${proofs.join(", and ")}` : "nothing in the file tells which";
    throw unreadableStatement(
      `Line ${this.ambiguous?.line}: ${quoted(this.ambiguous?.text ?? "")} ${this.problem}, and ${why}.`,
      `${EXPORT_AGAIN}${this.remedy}`,
    );
  }
}

/** How one file writes its dates, amounts and ids, as far as is known. It is shared by every pass. */
export class FileFormat {
  currentLine = 0;
  readonly dayFirst = new Question<boolean>(
    this,
    "is an ambiguous date: it could have the day or the month first",
    " Or give the statement's date (--date), or set dateOrder in the layout.",
  );
  readonly decimalMark = new Question<string>(
    this,
    "is an ambiguous amount: its mark could part thousands or decimals",
    " Or set decimalMark in the layout.",
  );
  readonly idsRounded = new Question<boolean>(this, "could be a whole id, or one rounded to 15 digits", "");
  private readonly questions = [this.dayFirst, this.decimalMark, this.idsRounded];

  get isAmbiguous(): boolean {
    return this.questions.some(({ open }) => open);
  }

  /** Give `Infinity` at the end of the file: a question that is still open is then an error. */
  resolve(rowsSearched: number): void {
    for (const question of this.questions) question.resolve(rowsSearched);
  }
}
