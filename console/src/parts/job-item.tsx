import type { ReactNode } from "react";
import type { JobView } from "../../../src/reports/views.ts";
import { EndDeadLetter } from "../actions/dead-letters.tsx";
import { dotted, time } from "../format.ts";
import { orderWords } from "../words/money.ts";
import { messageWords, storyWords } from "../words/story.ts";
import { Item } from "./item.tsx";
import { Technical } from "./layout.tsx";
import { JOB_TONES, JobBadge } from "./status.tsx";
import { OrderLink, Time } from "./values.tsx";

/** `storyAt` is its time in its order's own story, which needs no link to the order. */
export function JobItem({ job, storyAt }: { job: JobView; storyAt?: string }): ReactNode {
  const { id, state, order, errors, nextTryAt } = job;
  const failed = errors.length > 0;
  const event = messageWords.events[job.event.type];
  const recipient = storyWords.delivery(job.subscriber);
  const title = (
    <>
      {storyAt ? recipient : <strong>{event}</strong>} <JobBadge state={state} />
    </>
  );
  return (
    <Item icon="send" tone={JOB_TONES[state]} title={title} end={<Time at={storyAt ?? job.createdAt} exact />}>
      <p className="aside">
        {order && !storyAt && (
          <>
            <OrderLink reference={order} label={orderWords.title(order)} /> ·{" "}
          </>
        )}
        {dotted(
          storyAt ? event : recipient,
          failed && messageWords.tries(job.tries),
          failed && nextTryAt && messageWords.nextTry(time(nextTryAt)),
        )}
      </p>
      <Technical lines={[job.held, ...errors.map(({ at, message }) => `${at} ${message}`)]} />
      {(state === "dead" || state === "held") && (
        <div className="row">
          <EndDeadLetter id={id} held={state === "held"} />
        </div>
      )}
    </Item>
  );
}
