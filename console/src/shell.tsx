import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState, type ReactNode } from "react";
import type { SessionView } from "../../src/http/session.ts";
import { forgetSession, send } from "./api.ts";
import { CurrentPage } from "./pages/index.tsx";
import { Brand } from "./parts/brand.tsx";
import { Icon, type IconName } from "./parts/icon.tsx";
import type { Section } from "./parts/layout.tsx";
import { explain } from "./parts/loaded.tsx";
import { Preferences } from "./parts/preferences.tsx";
import { SearchBox } from "./parts/search-box.tsx";
import { Badge } from "./parts/status.tsx";
import { Toast, toast } from "./parts/toast.tsx";
import { useToday } from "./queries.ts";
import { linkTo, useRoute } from "./route.ts";
import { shellWords } from "./words/shell.ts";

const SECTIONS: [Section, IconName][] = [
  ["overview", "overview"],
  ["cases", "inbox"],
  ["payments", "payment"],
  ["orders", "order"],
  ["reconciliation", "calendar"],
  ["messages", "send"],
  ["activity", "person"],
];

export function Shell({ session }: { session: SessionView }): ReactNode {
  const { section, id, query } = useRoute();
  const main = useRef<HTMLElement>(null);
  const [menuOpen, setMenuOpen] = useState(false);
  const signOut = useMutation({
    mutationFn: () => send("DELETE", "session"),
    onSuccess: forgetSession,
    onError: (error) => toast(explain(error)),
  });
  const openCases = useToday().data?.attention.cases.reduce((total, { count }) => total + count, 0) ?? 0;

  // A new page starts at its top, for the eye and the keyboard alike. A new filter leaves both where they are.
  const place = `${section}/${id ?? query.q ?? ""}`;
  const shown = useRef(place);
  useEffect(() => {
    if (shown.current === place) return;
    shown.current = place;
    setMenuOpen(false);
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);

  return (
    <div className="shell">
      <header className="top">
        <button className="button skip" onClick={() => main.current?.focus()}>
          {shellWords.skip}
        </button>
        <Brand />
        <SearchBox key={query.q} asked={query.q} />
        {session.mode === "test" && <Badge tone="warning">{shellWords.testMode}</Badge>}
        <button
          className="button menu-button"
          aria-label={shellWords.menu}
          aria-expanded={menuOpen}
          onClick={() => setMenuOpen(!menuOpen)}
        >
          <Icon name={menuOpen ? "cross" : "menu"} />
        </button>
      </header>
      <aside className={menuOpen ? "menu open" : "menu"}>
        <nav aria-label={shellWords.menu}>
          {SECTIONS.map(([name, icon]) => (
            <a
              key={name}
              href={linkTo(name)}
              aria-current={name === section ? "page" : undefined}
              onClick={() => setMenuOpen(false)}
            >
              <Icon name={icon} />
              {shellWords.sections[name]}
              {name === "cases" && openCases > 0 && <Badge tone="warning">{openCases}</Badge>}
            </a>
          ))}
        </nav>
        <div className="stack">
          <p className="row spread">
            <strong>{session.name}</strong>
            <Badge tone="neutral">{shellWords.roles[session.role]}</Badge>
          </p>
          <Preferences />
          <button className="button" onClick={() => signOut.mutate()}>
            {shellWords.signOut}
          </button>
        </div>
      </aside>
      <main ref={main} tabIndex={-1}>
        <CurrentPage key={place} />
      </main>
      <Toast />
    </div>
  );
}
