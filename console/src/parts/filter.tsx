import type { ReactNode } from "react";
import { go, linkTo, useRoute } from "../route.ts";

interface FilterProps {
  /** The part of the page's query that it sets. */
  name: string;
  label: string;
  options: [value: string, label: string][];
}

export function Filter({ name, label, options }: FilterProps): ReactNode {
  const { section, query } = useRoute();
  return (
    <select
      aria-label={label}
      value={query[name] ?? ""}
      onChange={({ target }) => go(linkTo(section, { ...query, [name]: target.value }))}
    >
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}
