interface Window<Row> {
  /** Both ends are included. */
  from: number;
  to: number;
  where?: ((row: Row) => boolean) | undefined;
}

interface Paging<Row> extends Window<Row> {
  limit: number;
  offset?: number;
  /** The last row of the page before. */
  after?: Row | undefined;
  newestFirst?: boolean;
}

/** Rows in order of time, so that a listing reads its window and not all history. */
export class Timeline<Row extends { readonly at: number }> {
  readonly rows: Row[] = [];

  constructor(rows: readonly Row[] = []) {
    for (const row of rows) this.add(row);
  }

  add(row: Row): void {
    this.rows.splice(this.#firstFrom(row.at + 1), 0, row);
  }

  count({ from, to, where }: Window<Row>): number {
    const [start, end] = [this.#firstFrom(from), this.#firstFrom(to + 1)];
    return where ? this.rows.slice(start, end).filter(where).length : Math.max(0, end - start);
  }

  page({ from, to, where, limit, offset = 0, after, newestFirst }: Paging<Row>): { rows: Row[]; more: boolean } {
    const [start, end] = [this.#firstFrom(from), this.#firstFrom(to + 1)];
    const step = newestFirst ? -1 : 1;
    let index = newestFirst ? end - 1 : start;
    if (after) {
      const next = this.rows.indexOf(after, this.#firstFrom(after.at)) + step;
      index = newestFirst ? Math.min(index, next) : Math.max(index, next);
    }
    let toSkip = where ? offset : 0;
    if (!where) index += offset * step;

    const rows: Row[] = [];
    for (; index >= start && index < end; index += step) {
      const row = this.rows[index] as Row;
      if ((where && !where(row)) || toSkip-- > 0) continue;
      if (rows.length === limit) return { rows, more: true };
      rows.push(row);
    }
    return { rows, more: false };
  }

  #firstFrom(time: number): number {
    let [low, high] = [0, this.rows.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.rows[middle] as Row).at < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
