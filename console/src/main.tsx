import { QueryClientProvider } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { client } from "./api.ts";
import { SignIn } from "./pages/sign-in.tsx";
import { Loaded } from "./parts/loaded.tsx";
import { language, storedTheme } from "./preferences.ts";
import { useSession } from "./queries.ts";
import { Shell } from "./shell.tsx";
import "uplot/dist/uPlot.min.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/content.css";
import "./styles/shell.css";

function Console(): ReactNode {
  const session = useSession();
  if (session.data) return <Shell session={session.data} />;
  return (
    <main className="entrance">
      <Loaded query={session}>{() => <SignIn />}</Loaded>
    </main>
  );
}

document.documentElement.lang = language;
document.documentElement.dataset.theme = storedTheme();
createRoot(document.querySelector("#root") as HTMLElement).render(
  <QueryClientProvider client={client}>
    <Console />
  </QueryClientProvider>,
);
