import type { ReactNode } from "react";
import type { ReconciliationSummary } from "../../../src/domain/reconciliations.ts";
import { isPositive } from "../amounts.ts";
import { urlOf } from "../api.ts";
import { dotted, money } from "../format.ts";
import { locale } from "../preferences.ts";
import type { Query } from "../route.ts";
import { paymentWords } from "../words/money.ts";
import { overviewWords } from "../words/overview.ts";
import { reconciliationWords as words } from "../words/reconciliation.ts";
import { shellWords } from "../words/shell.ts";
import { Facts } from "./layout.tsx";

/** What a repair booked, or would book. */
export function Booked({ run: { booked } }: { run: ReconciliationSummary }): ReactNode {
  if (!booked) return null;
  const line = (name: "payments" | "fees" | "refunds"): string =>
    dotted(
      booked[name].toLocaleString(locale),
      ...booked.totals.map((sums) => isPositive(sums[name]) && money(sums[name], sums.currency)),
    );
  return (
    <Facts
      facts={[
        [shellWords.sections.payments, line("payments")],
        [overviewWords.fees, line("fees")],
        [paymentWords.refunds, line("refunds")],
        [words.heldBack, booked.heldBack],
      ]}
    />
  );
}

/** The statement beside the books. A null side has nothing. */
export function Sides({ statement, books }: Record<"statement" | "books", ReactNode>): ReactNode {
  const side = (label: string, content: ReactNode): ReactNode => (
    <div className={content ? undefined : "absent"}>
      <dt>{label}</dt>
      <dd>{content ?? words.absent}</dd>
    </div>
  );
  return (
    <dl className="sides">
      {side(words.statement, statement)}
      {side(words.books, books)}
    </dl>
  );
}

export function Downloads({ kind, query }: { kind: keyof typeof words.exports; query: Query }): ReactNode {
  const link = (format: string, name: string): ReactNode => (
    <a href={urlOf(`exports/${kind}`, { ...query, format })} download aria-label={dotted(words.exports[kind], name)}>
      {name}
    </a>
  );
  return (
    <span>
      {link("xlsx", "Excel")} · {link("csv", "CSV")}
    </span>
  );
}
