import type { ReactNode } from "react";
import type { OrderSummary } from "../../../src/domain/views.ts";
import { Filter } from "../parts/filter.tsx";
import { Card, Empty, Page } from "../parts/layout.tsx";
import { Paged } from "../parts/loaded.tsx";
import { OrderTable } from "../parts/money-tables.tsx";
import { useRoute } from "../route.ts";
import { labels, orderWords } from "../words/money.ts";
import { shellWords } from "../words/shell.ts";

export function Orders(): ReactNode {
  const { status } = useRoute().query;
  const empty = status ? { title: shellWords.noneFit } : { title: orderWords.none, hint: orderWords.noneHint };
  const statuses = (
    <Filter
      name="status"
      label={labels.status}
      options={[["", shellWords.all], ...Object.entries(orderWords.statuses)]}
    />
  );
  return (
    <Page title={shellWords.sections.orders} actions={statuses}>
      <Card>
        <Paged<OrderSummary> call="orders" query={{ status }} empty={<Empty icon="order" {...empty} />}>
          {(orders) => <OrderTable rows={orders} />}
        </Paged>
      </Card>
    </Page>
  );
}
