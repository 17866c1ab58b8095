export interface Finding {
  /** Such as `clock` or `credentials`. */
  check: string;
  account?: string;
  /** `unchecked` says that nothing could be learnt. */
  status: "ok" | "problem" | "unchecked";
  detail: string;
  remedy?: string;
}
