import type { ReactNode } from "react";
import type { Match, SearchView } from "../../../src/reports/views.ts";
import { Callout, Card, Empty, Page } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { OrderTable, PaymentTable } from "../parts/money-tables.tsx";
import type { Column } from "../parts/table.tsx";
import { useGet } from "../queries.ts";
import { searchWords } from "../words/money.ts";
import { shellWords } from "../words/shell.ts";

const MATCHED: Column<{ matched: Match[] }> = {
  label: searchWords.matched,
  cell: ({ matched }) => matched.map((match) => searchWords.matches[match]).join(", "),
};

export function Search({ q }: { q: string }): ReactNode {
  return (
    <Page title={searchWords.title(q)}>
      <Loaded query={useGet<SearchView>("search", { q })}>
        {({ payments, orders, hasMore }) => (
          <>
            {payments.length > 0 && (
              <Card title={shellWords.sections.payments}>
                <PaymentTable rows={payments} more={[MATCHED]} />
              </Card>
            )}
            {orders.length > 0 && (
              <Card title={shellWords.sections.orders}>
                <OrderTable rows={orders} more={[MATCHED]} />
              </Card>
            )}
            {payments.length + orders.length === 0 && (
              <Card>
                <Empty icon="search" title={searchWords.none} hint={searchWords.noneHint} />
              </Card>
            )}
            {hasMore && <Callout tone="info">{searchWords.more}</Callout>}
          </>
        )}
      </Loaded>
    </Page>
  );
}
