// The place is kept after the "#", so it works under any mount prefix, and a searched number reaches no page log.
import { useSyncExternalStore } from "react";

export type Query = Record<string, string | number | null | undefined>;

export interface Route {
  section: string;
  id: string | undefined;
  query: Partial<Record<string, string>>;
}

export function queryString(query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `?${new URLSearchParams(given).toString()}` : "";
}

export function linkTo(section: string, idOrQuery: string | Query = {}): string {
  return `#/${section}${typeof idOrQuery === "string" ? `/${encodeURIComponent(idOrQuery)}` : queryString(idOrQuery)}`;
}

export function go(link: string): void {
  location.hash = link;
}

function subscribe(changed: () => void): () => void {
  addEventListener("hashchange", changed);
  return () => removeEventListener("hashchange", changed);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  const [, section, id, search] = /^#\/([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/.exec(hash) ?? [];
  return {
    section: section || "overview",
    // Unlike decodeURIComponent, this takes a link that was cut short.
    id: new URLSearchParams(`id=${id ?? ""}`).get("id") || undefined,
    query: Object.fromEntries(new URLSearchParams(search)),
  };
}
