import { EXPORT_AGAIN, quoted, unreadableStatement } from "./faults.ts";

/** How many rows are searched for proof before a presumption is accepted. Later proof against it is still an error. */
const SEARCHED_ROWS = 10_000;

interface Example {
  line: number;
  text: string;
}

/** Something that one cell can leave in doubt and another can prove, such as whether the day comes first. */
class Question<Answer> {
  private readonly spelling: Spelling;
  private readonly trouble: string;
  private readonly remedy: string;
  private readonly proofs = new Map<Answer, Example>();
  private doubt: (Example & { presume: () => Answer | undefined }) | undefined;
  private answer: Answer | undefined;

  constructor(spelling: Spelling, trouble: string, remedy: string) {
    this.spelling = spelling;
    this.trouble = trouble;
    this.remedy = remedy;
  }

  get open(): boolean {
    return this.doubt !== undefined && this.answer === undefined;
  }

  prove(answer: Answer, text: string): void {
    if (this.proofs.has(answer)) return;
    this.proofs.set(answer, { line: this.spelling.line, text });
    if (this.answer !== undefined && this.answer !== answer) this.refuse();
  }

  /** Undefined leaves the question open: what is read from here on is thrown away, until it is settled. */
  ask(text: string, presume: () => Answer | undefined): Answer | undefined {
    this.doubt ??= { line: this.spelling.line, text, presume };
    return this.answer;
  }

  settle(rowsSearched: number): void {
    if (!this.open) return;
    if (this.proofs.size > 1) this.refuse();
    const [proven] = this.proofs.keys();
    this.answer = proven ?? (rowsSearched >= SEARCHED_ROWS ? this.doubt?.presume() : undefined);
    if (this.answer === undefined && rowsSearched === Infinity) this.refuse();
  }

  private refuse(): never {
    const proofs = [...this.proofs.values()].map(({ line, text }) => `line ${line} has ${quoted(text)}`);
    const why =
      proofs.length > 0 ? `the file is not consistent: ${proofs.join(", and ")}` : "nothing in the file tells which";
    throw unreadableStatement(
      `Line ${this.doubt?.line}: ${quoted(this.doubt?.text ?? "")} ${this.trouble}, and ${why}.`,
      `${EXPORT_AGAIN}${this.remedy}`,
    );
  }
}

/** What is known of how one file spells its dates, amounts and ids. It outlasts a pass over the rows. */
export class Spelling {
  /** The line being read. */
  line = 0;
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

  get inDoubt(): boolean {
    return this.questions.some(({ open }) => open);
  }

  /** Answers what can be answered. At the end of the file, give `Infinity`: what is still open is then an error. */
  settle(rowsSearched: number): void {
    for (const question of this.questions) question.settle(rowsSearched);
  }
}
