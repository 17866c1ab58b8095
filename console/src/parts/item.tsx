import type { ReactNode } from "react";
import type { IconName } from "./icon.tsx";
import { Mark, type Tone } from "./status.tsx";

interface ItemProps {
  icon: IconName;
  tone?: Tone;
  title: ReactNode;
  /** At the end of the title's line. */
  end?: ReactNode;
  children?: ReactNode;
}

/** One entry of a list with the class `items`. */
export function Item({ icon, tone = "neutral", title, end, children }: ItemProps): ReactNode {
  return (
    <li>
      <Mark tone={tone} icon={icon} />
      <div>
        <div className="lead">
          <span>{title}</span>
          {end}
        </div>
        {children}
      </div>
    </li>
  );
}
