import type { ReactNode } from "react";
import { JobList } from "../parts/job-list.tsx";
import { Card, Page, Tabs } from "../parts/layout.tsx";
import { useRoute } from "../route.ts";
import { shellWords } from "../words/shell.ts";
import { messageWords } from "../words/story.ts";

export function Messages(): ReactNode {
  const { state } = useRoute().query;
  const states = Object.entries(messageWords.states).filter(([name]) => name !== "running");
  return (
    <Page title={shellWords.sections.messages} about={messageWords.about}>
      <Tabs name="state" current={state} tabs={[["", shellWords.all], ...states]} />
      <Card>
        <JobList query={{ state }} />
      </Card>
    </Page>
  );
}
