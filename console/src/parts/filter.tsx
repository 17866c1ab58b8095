// Controls that each set one part of the page's query.
import type { ReactNode } from "react";
import { go, linkTo, useRoute } from "../route.ts";
import { shellWords } from "../words/shell.ts";

interface Choice {
  name: string;
  options: [value: string, label: string][];
}

function useLinkWith(name: string): (value: string) => string {
  const { section, query } = useRoute();
  return (value) => linkTo(section, { ...query, [name]: value });
}

export function Filter({ name, label, options }: Choice & { label: string }): ReactNode {
  const linkWith = useLinkWith(name);
  return (
    <select
      aria-label={label}
      value={useRoute().query[name] ?? ""}
      onChange={({ target }) => go(linkWith(target.value))}
    >
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Tabs({ name, current = "", options }: Choice & { current?: string }): ReactNode {
  const linkWith = useLinkWith(name);
  return (
    <nav className="tabs" aria-label={shellWords.filter}>
      {options.map(([value, label]) => (
        <a key={value} href={linkWith(value)} aria-current={value === current || undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}
