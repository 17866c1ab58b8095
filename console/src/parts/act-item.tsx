import type { ReactNode } from "react";
import type { ActView } from "../../../src/reports/views.ts";
import { wordsFor } from "../words/in-language.ts";
import { activityWords } from "../words/story.ts";
import { Item } from "./item.tsx";
import { Time, Typed } from "./values.tsx";

export function ActItem({
  act: { actor, action, note, actedAt },
  children,
}: {
  act: ActView;
  children?: ReactNode;
}): ReactNode {
  const title = (
    <>
      <strong>{actor}</strong> {wordsFor(activityWords.acts, action) ?? action}
    </>
  );
  return (
    <Item icon="person" tone="info" title={title} end={<Time at={actedAt} exact />}>
      {note && (
        <p>
          <q>
            <Typed text={note} />
          </q>
        </p>
      )}
      {children}
    </Item>
  );
}
