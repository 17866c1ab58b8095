import { startPostgres } from "../../scripts/services/postgres.ts";

/** Gives the whole run one PostgreSQL. Test workers inherit its address through the environment. */
export default async function setup() {
  if (process.env.PAIDONCE_TEST_POSTGRES) return;
  const server = await startPostgres({ fsync: false });
  process.env.PAIDONCE_TEST_POSTGRES = server.url;
  return () => server.stop();
}
