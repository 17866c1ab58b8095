import { insertRow, selectRow } from "./handled-table.ts";
import { type OnceHandler, onceWith, type OnceWork } from "./once.ts";

export type { OnceContext, OnceHandler, OnceOutcome } from "./once.ts";

// Each shop generates its own Prisma client, so there are no types to import.
interface PrismaTransaction {
  $executeRaw(strings: TemplateStringsArray, ...values: string[]): PromiseLike<number>;
  $queryRaw(strings: TemplateStringsArray, ...values: string[]): PromiseLike<unknown>;
}

interface PrismaClient<Tx> {
  $transaction<Result>(body: (tx: Tx) => Promise<Result>): Promise<Result>;
}

/** Makes a handler that runs `work` once for each subscriber and event, in an interactive transaction of `prisma`. */
export function once<Tx extends PrismaTransaction, Event extends { id: string }>(
  prisma: PrismaClient<Tx>,
  work: OnceWork<Tx, Event>,
): OnceHandler<Event> {
  // A private field. If Prisma removes it, MySQL refuses our insert as bad syntax, so nothing is miscounted.
  const mysql = Reflect.get(prisma, "_activeProvider") === "mysql";
  return onceWith<Tx, Event>(
    {
      transact: (body) => prisma.$transaction(body),
      insert: async (tx, row) => await insertRow(tx.$executeRaw.bind(tx), row, { mysql }),
      select: async (tx, row) => (await selectRow(tx.$queryRaw.bind(tx), row)) as unknown[],
      // Prisma itself refuses queries on a transaction that has ended.
      guarded: (_, tx) => tx,
    },
    work,
  );
}
