import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { OrderSummary } from "../../../src/domain/views.ts";
import { path, refresh, send } from "../api.ts";
import { Icon } from "../parts/icon.tsx";
import { explain } from "../parts/loaded.tsx";
import { toast } from "../parts/toast.tsx";
import { useCanWrite } from "../queries.ts";
import { orderWords } from "../words/money.ts";

export function AskProvider({ order }: { order: OrderSummary }): ReactNode {
  const { mutate, isPending } = useMutation({
    mutationFn: (before: OrderSummary) => send<OrderSummary>("POST", path`orders/${before.reference}/check`),
    async onSuccess(after, before) {
      await refresh();
      toast(after.amountPaid === before.amountPaid ? orderWords.nothingNew : orderWords.found);
    },
    onError: (error) => toast(explain(error)),
  });
  if (!useCanWrite()) return null;
  return (
    <button className="button primary" aria-disabled={isPending} onClick={() => isPending || mutate(order)}>
      <Icon name="refresh" />
      {isPending ? orderWords.asking : orderWords.ask}
    </button>
  );
}
