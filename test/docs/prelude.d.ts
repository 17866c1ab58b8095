// The names that a block of the docs may use without importing or defining them.
declare const createPaidOnce: typeof import("paidonce").createPaidOnce;
declare const pay: import("paidonce").PaidOnce;
declare const expect: typeof import("vitest").expect;

// The reader's own.
declare const app: import("express").Express;
declare const checkoutRequestId: string;
declare const samplePay: typeof import("./adding-a-provider.md.1.ts").samplePay;
declare const pool: import("pg").Pool;
declare const db: import("kysely").Kysely<object>;

/** The shape of a client that Prisma generates for a model `Order`. */
interface PrismaTransaction {
  $executeRaw(strings: TemplateStringsArray, ...values: unknown[]): Promise<number>;
  $queryRaw(strings: TemplateStringsArray, ...values: unknown[]): Promise<unknown>;
  order: { update(change: { where: { id: string }; data: { paid: boolean } }): Promise<unknown> };
}
declare const prisma: { $transaction<Result>(body: (tx: PrismaTransaction) => Promise<Result>): Promise<Result> };
