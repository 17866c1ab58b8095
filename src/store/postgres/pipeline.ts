import type pg from "pg";

export interface Statement {
  /** Empty for one that is planned anew each time. */
  name: string;
  text: string;
  values: Buffer[];
}

export type TextRow = (string | null)[];

const preparedOn = new WeakMap<pg.Connection, Set<string>>();

/**
 * Several statements in one packet, answered in one. `pg`'s own queries would each ask for their columns' names and for
 * a packet of their own, which costs more than running them. The first to fail ends the pipeline, and its connection must
 * then be dropped.
 */
export class Pipeline implements pg.Submittable {
  private readonly statements: Statement[];
  private readonly resolve: (answers: TextRow[][]) => void;
  private readonly answers: TextRow[][] = [];
  private rows: TextRow[] = [];
  readonly handleError: (error: unknown) => void;

  constructor(statements: Statement[], resolve: (answers: TextRow[][]) => void, reject: (error: unknown) => void) {
    this.statements = statements;
    this.resolve = resolve;
    this.handleError = reject;
  }

  submit(connection: pg.Connection): void {
    const prepared = preparedOn.get(connection) ?? new Set();
    preparedOn.set(connection, prepared);
    connection.stream.cork();
    for (const { name, text, values } of this.statements) {
      if (!prepared.has(name)) connection.parse({ name, text, types: [] }, true);
      if (name) prepared.add(name);
      connection.bind({ statement: name, values }, true);
      connection.execute(null, true);
    }
    connection.sync();
    connection.stream.uncork();
  }

  handleDataRow({ fields }: { fields: TextRow }): void {
    this.rows.push(fields);
  }

  handleCommandComplete(): void {
    this.answers.push(this.rows);
    this.rows = [];
  }

  handleReadyForQuery(): void {
    this.resolve(this.answers);
  }
}
