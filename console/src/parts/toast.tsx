import { useSyncExternalStore, type ReactNode } from "react";

const SHOWN_MS = 6000;
const changes = new EventTarget();
let shown = "";
let timer = 0;

/** It outlives the control that caused it, which an act often removes from the page. */
export function toast(text: string): void {
  shown = text;
  clearTimeout(timer);
  if (text) timer = window.setTimeout(() => toast(""), SHOWN_MS);
  changes.dispatchEvent(new Event("change"));
}

function subscribe(changed: () => void): () => void {
  changes.addEventListener("change", changed);
  return () => changes.removeEventListener("change", changed);
}

export function Toast(): ReactNode {
  return (
    <div className="toast" role="status">
      {useSyncExternalStore(subscribe, () => shown)}
    </div>
  );
}
