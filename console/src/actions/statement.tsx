import { useMutation, useQuery, type UseMutationResult } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import type { ReconciliationSummary } from "../../../src/domain/reconciliations.ts";
import { path, refresh, send } from "../api.ts";
import { Booked } from "../parts/comparison.tsx";
import { Field } from "../parts/fields.tsx";
import { Icon } from "../parts/icon.tsx";
import { Card } from "../parts/layout.tsx";
import { Failure, Loaded } from "../parts/loaded.tsx";
import { useCanWrite } from "../queries.ts";
import { go, linkTo, queryString, type Query } from "../route.ts";
import { labels } from "../words/money.ts";
import { reconciliationWords as words } from "../words/reconciliation.ts";
import { Act } from "./act.tsx";

type Compare = (options: Query) => Promise<ReconciliationSummary>;

/** The server keeps no file, so its repair sends it again. By the id of the run. */
const uploads = new Map<string | null, Compare>();

function show({ id }: ReconciliationSummary): void {
  if (id) go(linkTo("reconciliation", id));
}

function useComparison<Input>(
  compare: (input: Input) => Promise<ReconciliationSummary>,
): UseMutationResult<ReconciliationSummary, Error, Input> {
  return useMutation({
    mutationFn: compare,
    onSuccess(run) {
      show(run);
      void refresh();
    },
  });
}

export function Upload({ account, title = words.upload }: { account: string; title?: string }): ReactNode {
  const [over, setOver] = useState(false);
  const [date, setDate] = useState("");
  const [currency, setCurrency] = useState("");
  const { mutate, isPending, error } = useComparison(async (file: File) => {
    const compare: Compare = (options) =>
      send("POST", path`accounts/${account}/statements` + queryString({ date, currency, ...options }), file);
    const run = await compare({});
    uploads.set(run.id, compare);
    return run;
  });
  const take = (files: FileList | null): void => {
    if (files?.[0] && !isPending) mutate(files[0]);
  };
  if (!useCanWrite()) return null;
  return (
    <Card title={title}>
      <label
        className={over ? "drop over" : "drop"}
        onDragOver={(event) => {
          event.preventDefault();
          setOver(true);
        }}
        onDragLeave={() => setOver(false)}
        onDrop={(event) => {
          event.preventDefault();
          setOver(false);
          take(event.dataTransfer.files);
        }}
      >
        <Icon name="upload" />
        <strong aria-live="polite">{isPending ? words.comparing : words.drop}</strong>
        <small className="muted">{words.dropHint}</small>
        <input
          className="unseen"
          type="file"
          onChange={({ target }) => {
            take(target.files);
            // Otherwise choosing the same file again would do nothing.
            target.value = "";
          }}
        />
      </label>
      {error && <Failure error={error} />}
      <details>
        <summary>{words.incomplete}</summary>
        <div className="stack">
          <Field label={words.day} type="date" value={date} onChange={({ target }) => setDate(target.value)} />
          <Field
            label={labels.currency}
            maxLength={3}
            value={currency}
            onChange={({ target }) => setCurrency(target.value.toUpperCase())}
          />
        </div>
      </details>
    </Card>
  );
}

export function FetchListing({ account, date }: { account: string; date: string | undefined }): ReactNode {
  const { mutate, isPending, error } = useComparison((chosen: FormDataEntryValue | null) =>
    send("POST", path`accounts/${account}/reconciliations`, { date: chosen }),
  );
  if (!useCanWrite()) return null;
  return (
    <Card title={words.sources.listing}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (!isPending) mutate(new FormData(event.currentTarget).get("date"));
        }}
      >
        <Field key={date} label={words.day} name="date" type="date" required defaultValue={date} />
        {error && <Failure error={error} />}
        <button className="button" aria-disabled={isPending}>
          {isPending ? words.comparing : words.fetch}
        </button>
      </form>
    </Card>
  );
}

export function Repair({ id, run }: { id: string; run: ReconciliationSummary }): ReactNode {
  const upload = uploads.get(id);
  if (run.source === "file" && !upload) return <Upload account={run.account} title={words.uploadAgain} />;
  const repair = (preview: boolean, note?: string): Promise<ReconciliationSummary> =>
    upload
      ? upload({ repair: "true", preview: String(preview), note })
      : send("POST", path`reconciliations/${id}/repair`, { preview, note });
  return (
    <div className="row">
      <Act words={words.repair} look="primary" perform={({ note }) => repair(false, note).then(show)}>
        <Preview id={id} load={() => repair(true)} />
      </Act>
    </div>
  );
}

function Preview({ id, load }: { id: string; load: () => Promise<ReconciliationSummary> }): ReactNode {
  // "static": a preview sends the whole file, so it is made once each time that the dialog opens.
  const preview = useQuery({
    queryKey: ["preview", id],
    queryFn: load,
    staleTime: "static",
    gcTime: 0,
    refetchInterval: false,
  });
  return (
    <div aria-busy={!preview.data}>
      <h3>{words.wouldBook}</h3>
      <Loaded query={preview}>{(run) => <Booked run={run} />}</Loaded>
    </div>
  );
}
