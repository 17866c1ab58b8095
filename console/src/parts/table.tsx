import type { MouseEvent, ReactNode } from "react";
import { go } from "../route.ts";

export interface Column<Row> {
  label: string;
  cell: (row: Row) => ReactNode;
  /** A `wide` column is left out on a narrow screen. */
  kind?: "number" | "wide";
}

interface TableProps<Row> {
  rows: Row[];
  /** On a phone, the first two make a row's first line. */
  columns: Column<Row>[];
  link: (row: Row) => string;
}

/** Each row leads to a page: by its first cell's link, or by a click anywhere that is not selecting text. */
export function Table<Row>({ rows, columns, link }: TableProps<Row>): ReactNode {
  const open = (row: Row, { target }: MouseEvent): void => {
    if (!(target as Element).closest("a") && getSelection()?.isCollapsed !== false) go(link(row));
  };
  return (
    <table>
      <thead>
        <tr>
          {columns.map(({ label, kind }) => (
            <th key={label} className={kind}>
              {label}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={link(row)} className="linked" onClick={(event) => open(row, event)}>
            {columns.map(({ label, kind, cell }, index) => (
              <td key={label} className={kind}>
                {index === 0 ? <a href={link(row)}>{cell(row)}</a> : cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
