import { Component, type ReactNode } from "react";
import { Callout, Page, Technical } from "../parts/layout.tsx";
import { useRoute } from "../route.ts";
import { shellWords } from "../words/shell.ts";
import { Activity } from "./activity.tsx";
import { CasePage } from "./case.tsx";
import { Cases } from "./cases.tsx";
import { Messages } from "./messages.tsx";
import { OrderPage } from "./order.tsx";
import { Orders } from "./orders.tsx";
import { Overview } from "./overview.tsx";
import { PaymentPage } from "./payment.tsx";
import { Payments } from "./payments.tsx";
import { ReconciliationPage } from "./reconciliation.tsx";
import { Reconciliations } from "./reconciliations.tsx";
import { Search } from "./search.tsx";

function Routed(): ReactNode {
  const { section, id, query } = useRoute();
  switch (section) {
    case "overview":
      return <Overview />;
    case "search":
      return query.q ? <Search q={query.q} /> : <Overview />;
    case "cases":
      return id ? <CasePage id={id} /> : <Cases />;
    case "payments":
      return id ? <PaymentPage id={id} /> : <Payments />;
    case "orders":
      return id ? <OrderPage reference={id} /> : <Orders />;
    case "reconciliation":
      return id ? <ReconciliationPage id={id} /> : <Reconciliations />;
    case "messages":
      return <Messages />;
    case "activity":
      return <Activity />;
    default:
      return <Page title={shellWords.noPage} back="overview" />;
  }
}

/** A page that throws leaves the menu and the search box standing. */
export class CurrentPage extends Component<object, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return <Routed />;
    return (
      <Callout tone="bad" role="alert">
        {shellWords.crashed}
        <Technical lines={[this.state.error.message]} />
      </Callout>
    );
  }
}
