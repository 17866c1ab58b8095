import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { client, Problem, send, SESSION } from "../api.ts";
import { Brand } from "../parts/brand.tsx";
import { Field } from "../parts/fields.tsx";
import { Callout } from "../parts/layout.tsx";
import { explain } from "../parts/loaded.tsx";
import { Preferences } from "../parts/preferences.tsx";
import { currentSession } from "../queries.ts";
import { actionWords } from "../words/actions.ts";
import { wordsFor } from "../words/in-language.ts";
import { shellWords } from "../words/shell.ts";

const REFUSALS = { unauthorized: shellWords.wrongKey, forbidden: shellWords.shopKey, no_cookie: shellWords.noCookie };

async function signIn(key: string): Promise<void> {
  await send("POST", "session", { key });
  const session = await currentSession();
  if (!session) throw new Problem("no_cookie", 401);
  client.setQueryData(SESSION, session);
}

export function SignIn(): ReactNode {
  // With no gcTime the key would stay in the cache of mutations.
  const { mutate, isPending, error } = useMutation({ mutationFn: signIn, gcTime: 0 });
  return (
    <>
      <Brand />
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (!isPending) mutate((new FormData(event.currentTarget).get("key") as string).trim());
        }}
      >
        <h1>{shellWords.signIn}</h1>
        <Field
          label={shellWords.key}
          hint={shellWords.keyHint}
          name="key"
          type="password"
          autoComplete="current-password"
          required
          autoFocus
        />
        {error && (
          <Callout tone="bad" role="alert">
            {(error instanceof Problem && wordsFor(REFUSALS, error.code)) || explain(error)}
          </Callout>
        )}
        <button className="button primary" aria-disabled={isPending}>
          {isPending ? actionWords.working : shellWords.signIn}
        </button>
      </form>
      <Preferences />
    </>
  );
}
