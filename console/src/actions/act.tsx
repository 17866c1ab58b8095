import { useMutation } from "@tanstack/react-query";
import { useEffect, useId, useRef, useState, type ReactNode } from "react";
import type { SimilarRecords } from "../../../src/domain/errors.ts";
import { Problem, refresh } from "../api.ts";
import { Field } from "../parts/fields.tsx";
import { Failure } from "../parts/loaded.tsx";
import { toast } from "../parts/toast.tsx";
import { useCanWrite } from "../queries.ts";
import { actionWords } from "../words/actions.ts";
import { ANSWER, SimilarRecordsQuestion } from "./similar-records.tsx";

/** The form's fields by name, trimmed, without the empty ones. */
type Fields = Partial<Record<string, string>>;

interface ActProps {
  words: Record<"label" | "about" | "confirm" | "done", string>;
  look?: "primary" | "danger";
  /** `once` is the same for every try in one dialog, so a try whose answer was lost can be repeated. */
  perform: (fields: Fields, once: string) => Promise<unknown>;
  children?: ReactNode;
}

/** A button for something that changes the books. It asks why, and a viewer does not see it. */
export function Act(props: ActProps): ReactNode {
  const [open, setOpen] = useState(false);
  if (!useCanWrite()) return null;
  return (
    <>
      <button className={`button ${props.look ?? ""}`} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {props.words.label}
      </button>
      {open && <ActDialog {...props} closed={() => setOpen(false)} />}
    </>
  );
}

function fieldsOf(form: HTMLFormElement): Fields {
  const trimmed = [...new FormData(form)].map(([name, value]) => [name, (value as string).trim()] as const);
  return Object.fromEntries(trimmed.filter(([, value]) => value !== ""));
}

function isQuestion(error: Error): error is Problem {
  return error instanceof Problem && error.records !== undefined;
}

function ActDialog({ words, perform, children, closed }: ActProps & { closed: () => void }): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  // randomUUID exists only on https pages, and a test server may not be one.
  const [once] = useState(() => crypto.getRandomValues(new Uint32Array(4)).join("-"));
  const close = (): void => dialog.current?.close();
  const [similar, setSimilar] = useState<SimilarRecords>();
  const { mutate, isPending, error } = useMutation({
    mutationFn: (fields: Fields) => perform(fields, once),
    async onSuccess() {
      await refresh();
      close();
      toast(words.done);
    },
    onError(failure) {
      if (isQuestion(failure)) setSimilar(failure.records);
    },
  });
  useEffect(() => dialog.current?.showModal(), []);

  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={closed}>
      <form
        className="stack"
        onChange={({ target }) => {
          // An answer holds only for the entry that was asked about.
          if (![ANSWER, "note"].includes((target as Element).getAttribute("name") ?? "")) setSimilar(undefined);
        }}
        onSubmit={(event) => {
          event.preventDefault();
          // Nobody confirms a preview that they have not been shown.
          const waiting = isPending || event.currentTarget.querySelector("[aria-busy=true]");
          if (!waiting) mutate(fieldsOf(event.currentTarget));
        }}
      >
        <div>
          <h2 id={titleId}>{words.label}</h2>
          <p className="muted">{words.about}</p>
        </div>
        {children}
        <Field
          label={actionWords.why}
          hint={actionWords.whyHint}
          name="note"
          required
          pattern=".*\S.*"
          maxLength={1000}
          autoCapitalize="sentences"
          spellCheck
        />
        {similar && <SimilarRecordsQuestion records={similar} />}
        {error && !isQuestion(error) && <Failure error={error} />}
        <div className="row end">
          <button className="button" type="button" onClick={close}>
            {actionWords.cancel}
          </button>
          <button className="button primary" aria-disabled={isPending}>
            {isPending ? actionWords.working : words.confirm}
          </button>
        </div>
      </form>
    </dialog>
  );
}
