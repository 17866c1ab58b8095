import { useInfiniteQuery, type UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Page } from "../../../src/operations/input.ts";
import { get, Problem } from "../api.ts";
import type { Query } from "../route.ts";
import { errorWords } from "../words/errors.ts";
import { wordsFor } from "../words/in-language.ts";
import { shellWords } from "../words/shell.ts";
import { Callout, Technical } from "./layout.tsx";

const PAGE_SIZE = 25;

export function explain(error: Error): string {
  return (error instanceof Problem && wordsFor(errorWords, error.code)) || errorWords.internal;
}

export function Failure({ error, retry }: { error: Error; retry?: () => unknown }): ReactNode {
  return (
    <Callout tone="bad" role="alert">
      <p>{explain(error)}</p>
      <Technical lines={[error.message]} />
      {retry && (
        <div>
          <button className="button" type="button" onClick={() => void retry()}>
            {shellWords.tryAgain}
          </button>
        </div>
      )}
    </Callout>
  );
}

interface LoadedProps<Data> {
  query: Pick<UseQueryResult<Data>, "data" | "error"> & { refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** When a refresh fails, what was loaded stays, with a warning. */
export function Loaded<Data>({ query: { data, error, refetch }, children }: LoadedProps<Data>): ReactNode {
  if (data !== undefined) {
    return (
      <div className="stack">
        {error && <Callout tone="warning">{shellWords.stale}</Callout>}
        {children(data)}
      </div>
    );
  }
  if (error) return <Failure error={error} retry={refetch} />;
  return <div className="skeleton" role="progressbar" aria-label={shellWords.loading} />;
}

interface PagedProps<Item> {
  call: string;
  query?: Query;
  empty: ReactNode;
  children: (items: Item[]) => ReactNode;
}

export function Paged<Item>({ call, query, empty, children }: PagedProps<Item>): ReactNode {
  const pages = useInfiniteQuery({
    queryKey: ["pages", call, query],
    queryFn: ({ pageParam }) => get<Page<Item>>(call, { ...query, limit: PAGE_SIZE, after: pageParam }),
    initialPageParam: "",
    getNextPageParam: ({ hasMore, next }) => (hasMore ? next : null),
    select: (loaded) => loaded.pages.flatMap(({ data }) => data),
  });
  return (
    <Loaded query={pages}>
      {(items) => (
        <>
          {items.length > 0 ? children(items) : empty}
          {pages.hasNextPage && (
            <button className="button" onClick={() => void pages.fetchNextPage()}>
              {pages.isFetchingNextPage ? shellWords.loading : shellWords.more}
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}
