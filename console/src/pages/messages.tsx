import type { ReactNode } from "react";
import { Tabs } from "../parts/filter.tsx";
import { JobList } from "../parts/job-list.tsx";
import { Card, Page } from "../parts/layout.tsx";
import { useRoute } from "../route.ts";
import { shellWords } from "../words/shell.ts";
import { messageWords } from "../words/story.ts";

export function Messages(): ReactNode {
  const { state } = useRoute().query;
  const states = Object.entries(messageWords.states).filter(([name]) => name !== "running");
  return (
    <Page title={shellWords.sections.messages} about={messageWords.about}>
      <Tabs name="state" current={state} options={[["", shellWords.all], ...states]} />
      <Card>
        <JobList query={{ state }} />
      </Card>
    </Page>
  );
}
