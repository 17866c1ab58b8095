import { formatAmount } from "../../domain/money.ts";
import type { Report } from "../../domain/report.ts";
import type { Provider } from "../provider.ts";
import type { Body } from "./body.ts";

export interface InspectedReport {
  kind: Report["kind"];
  transactionId: string | null;
  originalTransactionId: string | null;
  reference: string | null;
  amount: string | null;
  currency: string | null;
}

/** How a callback would be read, with no configuration and no authentication. Throws if it cannot be read. */
export function inspectCallback(provider: Pick<Provider, "read">, body: Body): { reports: InspectedReport[] } {
  const reports = provider.read(body, null).filter((reading) => reading.kind !== "alert");
  return {
    reports: reports.map(({ kind, transactionId, originalTransactionId, reference, money }) => ({
      kind,
      transactionId: transactionId ?? null,
      originalTransactionId: originalTransactionId ?? null,
      reference: reference ?? null,
      amount: money ? formatAmount(money.minor, money.currency) : null,
      currency: money?.currency ?? null,
    })),
  };
}
