import type { ReactNode } from "react";
import type { ActView } from "../../../src/reports/views.ts";
import { ActItem } from "../parts/act-item.tsx";
import { Card, Empty, Page } from "../parts/layout.tsx";
import { Paged } from "../parts/loaded.tsx";
import { OrderLink } from "../parts/values.tsx";
import { linkTo } from "../route.ts";
import { labels, orderWords } from "../words/money.ts";
import { shellWords } from "../words/shell.ts";
import { activityWords } from "../words/story.ts";

/** The page of an act's target, by the first part of its action. */
const TARGETS: Partial<Record<string, string>> = {
  payment: "payments",
  refund: "payments",
  case: "cases",
};

export function Activity(): ReactNode {
  return (
    <Page title={shellWords.sections.activity} about={activityWords.about}>
      <Card>
        <Paged<ActView>
          call="acts"
          empty={<Empty icon="person" title={activityWords.none} hint={activityWords.noneHint} />}
        >
          {(acts) => <ul className="items">{acts.map(actItem)}</ul>}
        </Paged>
      </Card>
    </Page>
  );
}

function actItem(act: ActView): ReactNode {
  const { id, action, target, order } = act;
  const section = TARGETS[action.split(".")[0] ?? ""];
  return (
    <ActItem key={id} act={act}>
      <p className="row aside">
        {section ? <a href={linkTo(section, target)}>{labels.details}</a> : target !== order && <span>{target}</span>}
        {order && <OrderLink reference={order} label={orderWords.title(order)} />}
      </p>
    </ActItem>
  );
}
