import type { ReactNode } from "react";
import type { PaymentView } from "../../../src/domain/views.ts";
import { Book } from "../actions/book.tsx";
import { Filter, Tabs } from "../parts/filter.tsx";
import { Card, Empty, Page } from "../parts/layout.tsx";
import { Paged } from "../parts/loaded.tsx";
import { PaymentTable } from "../parts/money-tables.tsx";
import { useToday } from "../queries.ts";
import { useRoute } from "../route.ts";
import { labels, paymentWords } from "../words/money.ts";
import { shellWords } from "../words/shell.ts";

export function Payments(): ReactNode {
  const { state, account } = useRoute().query;
  const accounts = useToday().data?.accounts.map(({ name }): [string, string] => [name, name]) ?? [];
  const empty =
    state || account ? { title: shellWords.noneFit } : { title: paymentWords.none, hint: paymentWords.noneHint };
  return (
    <Page title={shellWords.sections.payments} actions={<Book known={{ account }} />}>
      <div className="row spread">
        <Tabs name="state" current={state} options={[["", shellWords.all], ...Object.entries(paymentWords.states)]} />
        {accounts.length > 1 && (
          <Filter name="account" label={labels.account} options={[["", labels.allAccounts], ...accounts]} />
        )}
      </div>
      <Card>
        <Paged<PaymentView> call="payments" query={{ state, account }} empty={<Empty icon="payment" {...empty} />}>
          {(payments) => <PaymentTable rows={payments} />}
        </Paged>
      </Card>
    </Page>
  );
}
