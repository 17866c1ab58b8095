import type { ReactNode } from "react";
import logo from "../logo.svg";
import { linkTo } from "../route.ts";

export function Brand(): ReactNode {
  return (
    <a className="brand" href={linkTo("overview")}>
      <img src={logo} alt="" width={26} height={26} />
      paidonce
    </a>
  );
}
