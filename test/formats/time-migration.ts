// Times the migration of a large till from format 1, on each database:
//   npx tsx test/formats/time-migration.ts [PAYMENTS]
import { loadavg } from "node:os";
import { sql } from "kysely";
import { startPostgres } from "../../scripts/services/postgres.ts";
import { runPairing } from "../../src/booking/pairing-job.ts";
import { migrate } from "../../src/store/migrations/migrate.ts";
import { openStore } from "../../src/store/open.ts";
import { verifyBooks } from "../../src/store/reports/verify.ts";
import { databases } from "../support/databases.ts";
import { Shop } from "../support/shop.ts";
import { GUESSED_LINKS_SHOP } from "./books.ts";
import { filledFrom } from "./dumps.ts";

const PAYMENTS = Number(process.argv[2] ?? 1_000_000);

// Of each thousand payments, 50 are guessed links, 10 have only a lookup, and 2 were booked by hand.
const GUESSED = "n % 1000 < 50";
const LOOKUP_ONLY = "n % 1000 between 50 and 59";
const BY_HAND = "n % 1000 between 60 and 61";
const id = (prefix: string) => `'${prefix}' || (10000000000000000 + n)`;
const [ORDER, ATTEMPT, PAYMENT, REFERENCE, RECEIPT, REQUEST] = ["ord_", "ZP", "pay_", "SALE", "T", "ws_CO_"].map(id);
const AT = "1770000000000 + n * 30000";
const unless = (condition: string, value: string) => `case when not (${condition}) then ${value} end`;

const FILL = [
  `orders (id, reference, normalised, amount_minor, currency, status, version, paid_minor, refunded_minor, forgiven_minor,
      late, entered, created_at)
    select ${ORDER}, ${REFERENCE}, ${REFERENCE}, 10000, 'KES', 'paid', 2, 10000, 0, 0, 0, '{"paid":1}', ${AT} from numbers`,
  `attempts (id, order_id, order_reference, account, amount_minor, currency, status, idempotency_key, request_digest, followed,
      code_travels, phone, provider_ref, starting, asking, payment_id, created_at)
    select ${ATTEMPT}, ${ORDER}, ${REFERENCE}, 'till', 10000, 'KES', 'succeeded', 'k', ${id("digest")}, 0, 0,
      '2547' || (10000000 + n), ${REQUEST}, 0, 0, ${PAYMENT}, ${AT} from numbers where not (${BY_HAND})`,
  `payments (id, account, identity, transaction_id, provider_ref, amount_minor, currency, refunded_minor, typed, payer_phone,
      state, order_id, order_reference, attempt_id, pinned, late, unassignments, source, paid_at, time_assumed, seen_at,
      guessed, created_at)
    select ${PAYMENT}, 'till', case when n % 1000 < 60 then 'request:' || ${REQUEST} else 'transaction:' || ${RECEIPT} end,
      ${unless(LOOKUP_ONLY, RECEIPT)}, ${unless(BY_HAND, REQUEST)}, 10000, 'KES', 0, 0,
      ${unless(`${LOOKUP_ONLY} or ${BY_HAND}`, "'2547' || (10000000 + n)")}, 'applied', ${ORDER}, ${REFERENCE},
      ${unless(BY_HAND, ATTEMPT)}, 0, 0, 0, case when n % 1000 < 60 then 'lookup' when ${BY_HAND} then 'operator' else 'callback' end,
      ${AT}, 0, ${AT}, case when ${GUESSED} then 1 else 0 end, ${AT} from numbers`,
  `keys select 'till', 'transaction', ${RECEIPT}, ${PAYMENT} from numbers where not (${LOOKUP_ONLY})`,
  `keys select 'till', 'request', ${REQUEST}, ${PAYMENT} from numbers where not (${BY_HAND})`,
  `postings (kind, debit, credit, amount_minor, currency, payment_id, order_id, posted_at)
    select 'payment', 'provider:till', 'sales', 10000, 'KES', ${PAYMENT}, ${ORDER}, ${AT} from numbers`,
  ...["payment.applied", "order.paid"].map(
    (type) =>
      `events (id, type, order_id, data, created_at) select ${id(type)}, '${type}', ${ORDER}, '{}', ${AT} from numbers`,
  ),
  `notices (account, source, outcome, payment_id, order_id, received_at, dealt_at, body)
    select 'till', 'callback', 'booked', ${PAYMENT}, ${ORDER}, ${AT}, ${AT}, '{}' from numbers where n > ${PAYMENTS * 0.9}`,
];
const NUMBERS = `with recursive numbers (n) as (select cast(1 as bigint) union all select n + 1 from numbers where n < ${PAYMENTS})`;

async function timed<T>(what: string, work: () => Promise<T>) {
  const started = performance.now();
  const result = await work();
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  console.log(`${what}: ${seconds} s, at a load of ${loadavg()[0].toFixed(1)}`, result ?? "");
}

await using server = await startPostgres({ fsync: true });
process.env.PAIDONCE_TEST_POSTGRES = server.url;

for (const kind of databases) {
  await using database = await filledFrom("guessed-links", kind).create();
  const store = await openStore(database.settings.database, database.settings.schema ?? "");
  await timed(`${kind.name}, filling`, () =>
    store.migration(async (transaction) => {
      for (const rows of FILL) await sql.raw(`${NUMBERS} insert into "${store.schema}".${rows}`).execute(transaction);
      if (store.dialect === "postgres") await sql`analyze`.execute(transaction);
    }),
  );
  await timed(`${kind.name}, migrating`, () => migrate(store, "test"));
  await timed(`${kind.name}, verifying`, () => verifyBooks(store));
  await store.close();

  await using shop = new Shop(database);
  await timed(`${kind.name}, starting`, () => shop.open(GUESSED_LINKS_SHOP));
  await timed(`${kind.name}, pairing`, async () => void (await runPairing(shop.app.engine)));
}
