import type { ReactNode } from "react";
import type { JobView } from "../../../src/reports/views.ts";
import type { Query } from "../route.ts";
import { messageWords } from "../words/story.ts";
import { JobItem } from "./job-item.tsx";
import { Empty } from "./layout.tsx";
import { Paged } from "./loaded.tsx";

export function JobList({ query }: { query: Query }): ReactNode {
  const empty = <Empty icon="send" title={messageWords.none} hint={query.state ? undefined : messageWords.noneHint} />;
  return (
    <Paged<JobView> call="jobs" query={query} empty={empty}>
      {(jobs) => (
        <ul className="items">
          {jobs.map((job) => (
            <JobItem key={job.id} job={job} />
          ))}
        </ul>
      )}
    </Paged>
  );
}
