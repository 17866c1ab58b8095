import { skipToken, useQuery, type UseQueryResult } from "@tanstack/react-query";
import type { SessionView } from "../../src/http/session.ts";
import type { OverviewView } from "../../src/reports/views.ts";
import type { PaymentView, RefundView } from "../../src/domain/views.ts";
import { get, path, Problem, SESSION } from "./api.ts";
import type { Query } from "./route.ts";

/** A null call waits. */
export function useGet<Result>(call: string | null, query: Query = {}): UseQueryResult<Result> {
  return useQuery({
    queryKey: ["get", call, query],
    queryFn: call === null ? skipToken : () => get<Result>(call, query),
  });
}

/** Null if nobody is signed in. */
export async function currentSession(): Promise<SessionView | null> {
  try {
    return await get<SessionView>("session");
  } catch (error) {
    if (error instanceof Problem && error.status === 401) return null;
    throw error;
  }
}

export function useSession(): UseQueryResult<SessionView | null> {
  return useQuery({ queryKey: SESSION, queryFn: currentSession, refetchInterval: false, refetchOnMount: false });
}

/** This only hides controls. The server checks the role itself. */
export function useCanWrite(): boolean {
  const role = useSession().data?.role;
  return role === "operator" || role === "admin";
}

/** The accounts and the open cases, which every page shares. */
export function useToday(): UseQueryResult<OverviewView> {
  return useGet("overview", { days: 1 });
}

export function usePayment(id: string | null): UseQueryResult<PaymentView & { refunds: RefundView[] }> {
  return useGet(id && path`payments/${id}`);
}
