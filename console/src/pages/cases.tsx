import type { ReactNode } from "react";
import type { CaseView } from "../../../src/domain/views.ts";
import { dotted, time } from "../format.ts";
import { caseLook, explainCase, textFact } from "../parts/case-facts.ts";
import { Filter, Tabs } from "../parts/filter.tsx";
import { Item } from "../parts/item.tsx";
import { Card, Empty, Page } from "../parts/layout.tsx";
import { Paged } from "../parts/loaded.tsx";
import { Amount } from "../parts/values.tsx";
import { linkTo, useRoute } from "../route.ts";
import { caseWords, kindWords } from "../words/cases.ts";
import { orderWords } from "../words/money.ts";
import { shellWords } from "../words/shell.ts";

const KINDS = Object.entries(kindWords).map(([kind, { title }]): [string, string] => [kind, title]);

export function Cases(): ReactNode {
  const { state = "open", kind } = useRoute().query;
  const empty =
    state === "open" && !kind ? (
      <Empty icon="check" title={caseWords.none} hint={caseWords.noneHint} />
    ) : (
      <Empty icon="inbox" title={shellWords.noneFit} />
    );
  return (
    <Page title={shellWords.sections.cases} about={caseWords.about}>
      <div className="row spread">
        <Tabs
          name="state"
          current={state}
          options={[
            ["open", caseWords.open],
            ["resolved", caseWords.resolved],
          ]}
        />
        <Filter name="kind" label={caseWords.kind} options={[["", caseWords.allKinds], ...KINDS]} />
      </div>
      <Card>
        <Paged<CaseView> call="cases" query={{ state, kind }} empty={empty}>
          {(cases) => <ul className="items">{cases.map(caseItem)}</ul>}
        </Paged>
      </Card>
    </Page>
  );
}

function caseItem(found: CaseView): ReactNode {
  const { id, kind, state, account, order, transactionId, openedAt } = found;
  const title = (
    <a className="whole" href={linkTo("cases", id)}>
      {kindWords[kind].title}
    </a>
  );
  return (
    <Item
      key={id}
      {...(state === "open" ? caseLook(kind) : { icon: "check" })}
      title={title}
      end={<Amount {...found} />}
    >
      {state === "open" && <p>{explainCase(found)}</p>}
      <p className="aside">
        {dotted(
          time(openedAt),
          account,
          textFact(found, "subscriber"),
          order && orderWords.title(order),
          transactionId,
        )}
      </p>
    </Item>
  );
}
