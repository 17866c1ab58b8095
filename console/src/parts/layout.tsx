import { useEffect, type ReactNode } from "react";
import { linkTo } from "../route.ts";
import { shellWords } from "../words/shell.ts";
import { Icon, type IconName } from "./icon.tsx";
import { Mark, type Tone } from "./status.tsx";

export type Section = keyof typeof shellWords.sections;

interface PageProps {
  title: string;
  badges?: ReactNode;
  about?: string;
  back?: Section;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, badges, about, back, actions, children }: PageProps): ReactNode {
  useEffect(() => {
    document.title = `${title} · paidonce`;
  }, [title]);
  return (
    <div className="stack">
      <div className="heading">
        {back && (
          <a className="back" href={linkTo(back)}>
            <Icon name="left" />
            {shellWords.sections[back]}
          </a>
        )}
        <div className="row spread">
          <div className="row">
            <h1>{title}</h1>
            {badges}
          </div>
          <div className="row">{actions}</div>
        </div>
        {about && <p>{about}</p>}
      </div>
      {children}
    </div>
  );
}

export function Card({
  title,
  aside,
  children,
}: {
  title?: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="card stack">
      {title && (
        <div className="row spread">
          <h2>{title}</h2>
          {aside}
        </div>
      )}
      {children}
    </section>
  );
}

const CALLOUT_ICONS: Record<Tone, IconName> = {
  neutral: "info",
  info: "info",
  good: "check",
  warning: "alert",
  bad: "alert",
};

export function Callout({ tone, role, children }: { tone: Tone; role?: "alert"; children: ReactNode }): ReactNode {
  return (
    <div className={`callout ${tone === "neutral" ? "info" : tone}`} role={role}>
      <Icon name={CALLOUT_ICONS[tone]} />
      <div className="stack">{children}</div>
    </div>
  );
}

export function Empty({ icon, title, hint }: { icon: IconName; title: string; hint?: string }): ReactNode {
  return (
    <div className="empty">
      <Mark tone={icon === "check" ? "good" : "neutral"} icon={icon} />
      <strong>{title}</strong>
      {hint && <p className="muted">{hint}</p>}
    </div>
  );
}

/** A fact with no value is left out. */
export function Facts({ facts }: { facts: [label: string, value: ReactNode][] }): ReactNode {
  const known = facts.filter(([, value]) => Boolean(value));
  return (
    <dl className="facts">
      {known.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Figures({ figures }: { figures: { label: string; value: string; hint?: string }[] }): ReactNode {
  return (
    <dl className="figures">
      {figures.map(({ label, value, hint }) => (
        <div className="card" key={label}>
          <dt>{label}</dt>
          <dd className="figure">{value}</dd>
          {hint && <dd className="muted">{hint}</dd>}
        </div>
      ))}
    </dl>
  );
}

/** The server's or a provider's own words, folded away for a developer. */
export function Technical({ lines }: { lines: (string | null | undefined)[] }): ReactNode {
  const text = lines.filter(Boolean).join("\n\n");
  if (!text) return null;
  return (
    <details>
      <summary>{shellWords.technical}</summary>
      <pre lang="en" tabIndex={0}>
        {text}
      </pre>
    </details>
  );
}
