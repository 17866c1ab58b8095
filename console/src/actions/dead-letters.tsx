import type { ReactNode } from "react";
import { path, send } from "../api.ts";
import { actionWords } from "../words/actions.ts";
import { Act } from "./act.tsx";

const { retry, discard, retryAll, discardAll } = actionWords;

export function EndDeadLetter({ id, held }: { id: string; held: boolean }): ReactNode {
  return (
    <>
      <Act
        words={held ? actionWords.release : retry}
        perform={(fields) => send("POST", path`jobs/${id}/retry`, fields)}
      />
      <Act words={discard} look="danger" perform={(fields) => send("POST", path`jobs/${id}/discard`, fields)} />
    </>
  );
}

export function EndDeadLetters({ subscriber }: { subscriber: string }): ReactNode {
  return (
    <>
      <Act
        words={{ ...retry, label: retryAll }}
        look="primary"
        perform={({ note }) => send("POST", "jobs/retry", { subscriber, note })}
      />
      <Act
        words={{ ...discard, label: discardAll }}
        look="danger"
        perform={({ note }) => send("POST", "jobs/discard", { subscriber, note })}
      />
    </>
  );
}
