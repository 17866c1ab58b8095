import { useEffect, useRef, type ReactNode } from "react";
import { go, linkTo } from "../route.ts";
import { shellWords } from "../words/shell.ts";
import { Icon } from "./icon.tsx";

export function SearchBox({ asked = "" }: { asked: string | undefined }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent): void => {
      if (event.key !== "/" || (event.target as Element).closest("input, select, dialog")) return;
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    };
    addEventListener("keydown", focusOnSlash);
    return () => removeEventListener("keydown", focusOnSlash);
  }, []);
  return (
    <form
      className="search"
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        const q = input.current?.value.trim();
        if (q) go(linkTo("search", { q }));
      }}
    >
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label={shellWords.search}
        aria-keyshortcuts="/"
        placeholder={shellWords.searchHint}
        defaultValue={asked}
        maxLength={200}
        autoCapitalize="off"
        autoCorrect="off"
        spellCheck={false}
      />
    </form>
  );
}
