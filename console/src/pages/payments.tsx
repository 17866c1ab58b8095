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

/** Lists show a paired or merged row as part of another payment. */
const STATES = Object.entries(paymentWords.states).filter(([state]) => state !== "paired" && state !== "merged");

export function Payments(): ReactNode {
  const { state, account, receipt } = useRoute().query;
  const accounts = useToday().data?.accounts.map(({ name }): [string, string] => [name, name]) ?? [];
  const empty =
    state || account || receipt
      ? { title: shellWords.noneFit }
      : { title: paymentWords.none, hint: paymentWords.noneHint };
  return (
    <Page title={shellWords.sections.payments} actions={<Book known={{ account }} />}>
      <div className="row spread">
        <Tabs name="state" current={state} options={[["", shellWords.all], ...STATES]} />
        <div className="row">
          <Filter
            name="receipt"
            label={labels.receipt}
            options={[["", paymentWords.anyReceipt], ...Object.entries(paymentWords.receipts)]}
          />
          {accounts.length > 1 && (
            <Filter name="account" label={labels.account} options={[["", labels.allAccounts], ...accounts]} />
          )}
        </div>
      </div>
      <Card>
        <Paged<PaymentView>
          call="payments"
          query={{ state, account, receipt }}
          empty={<Empty icon="payment" {...empty} />}
        >
          {(payments) => <PaymentTable rows={payments} />}
        </Paged>
      </Card>
    </Page>
  );
}
