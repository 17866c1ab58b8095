import { date, parse } from "../../operations/input.ts";
import { providerNamed } from "../../config/accounts.ts";
import { inspectStatement } from "../../statements/inspect.ts";
import type { Action } from "../command.ts";
import { counted, money, section } from "../output.ts";

export const action: Action<{ provider: string; currency?: string; date?: string }> = async (options, file) => {
  const json = await inspectStatement(file, {
    layouts: providerNamed(options.provider, "--provider").statements ?? [],
    currency: options.currency,
    date: parse(date.optional(), options.date, "--date"),
  });
  const { payments, fees, refunds, unreadable } = json;
  const shown = (row: (typeof payments)[number]): Record<string, string | null> => ({
    transaction: row.transactionId,
    amount: money(row.amount, row.currency),
    reference: row.reference,
  });
  const lines = [
    `${counted(payments.length, "payment")}, ${counted(fees.length, "fee")} and ${counted(refunds.length, "refund")}.`,
    ...section("Payments", payments.map(shown)),
    ...section("Fees", fees.map(shown)),
    ...section(
      "Refunds",
      refunds.map((refund) => ({ ...shown(refund), undoes: refund.originalTransactionId })),
    ),
    ...section(
      "Rows that cannot be read",
      unreadable.map(({ line, transactionId, cause }) => ({ line, transaction: transactionId, cause })),
    ),
  ];
  return { json, lines, findings: unreadable.length > 0 };
};
