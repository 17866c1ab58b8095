import { startPgBouncer } from "../../scripts/services/pgbouncer.ts";
import { query, startPostgres } from "../../scripts/services/postgres.ts";
import type { Service } from "../../scripts/services/service.ts";
import { startProxy, type Proxy } from "./proxy.ts";
import { killInTurn, openTrial, type Plan, type Trial } from "./trial.ts";
import { until, whenever } from "./until.ts";

const KILLS_FOR_A_ROUND = 70;
// Texts by which the proxy knows a request.
const BOOKING = [`"status":"success"`];
const CLAIMING = ["with due as", "stockroom"];

const finds = async (server: Service, sql: string) => (await query(server.url, sql)).length > 0;

/** Stops the first node at a moment when it holds locks and a job, until another has taken that job over. */
async function freeze(trial: Trial, server: Service) {
  const { child } = trial.nodes[0];
  const holdsLocks = `select from pg_locks join pg_stat_activity using (pid)
    where application_name = 'node0' and locktype = 'advisory' and granted and state = 'idle in transaction'`;
  const delivery = await whenever("the node made a delivery", trial.stockroom.detainNext());
  await until("a node froze with locks", async () => {
    child.kill("SIGSTOP");
    if (await finds(server, holdsLocks)) return true;
    child.kill("SIGCONT");
  });
  await until("another node did its job", () => trial.stockroom.hasActedOn(delivery.id));
  await trial.progress();
  delivery.release();
  child.kill("SIGCONT");
  trial.count("freezes");
}

async function cut(trial: Trial, proxy: Proxy) {
  for (const texts of [BOOKING, CLAIMING]) {
    await whenever("a commit's answer was lost", proxy.loseCommitAnswer(...texts));
    trial.count("lostCommitAnswers");
  }
  await trial.progress();
  proxy.cutAll();
  trial.count("cuts");
}

/** The server is left holding the deliveries' lock for a node that it will never hear from again. */
async function silence(trial: Trial, proxy: Proxy, server: Service) {
  await whenever("the node claimed jobs", proxy.silenceMidStatement(...CLAIMING));
  proxy.silenceAll();
  const stuck =
    "select from pg_stat_activity where state = 'active' and wait_event = 'ClientRead' and query ~ 'with due as'";
  await until("the statement stuck", () => finds(server, stuck));
  await until("the stuck statement's locks were freed", async () => !(await finds(server, stuck)));
  trial.count("halfOpen");
}

async function crash(trial: Trial, server: Service, name: string) {
  await trial.progress();
  await server.crash();
  await server.restart();
  trial.count(name);
  await trial.progress();
}

/** Three nodes on a primary with a synchronous standby. The first is never restarted, so it must recover by itself. */
export async function onPostgres({ kills, pauseMs }: Plan) {
  await using primary = await startPostgres({ fsync: false });
  const settings = { wal_retrieve_retry_interval: "100ms" };
  await using standby = await startPostgres({ fsync: false, standbyOf: primary, settings });
  await query(primary.url, "alter system set synchronous_standby_names = '*'");
  await query(primary.url, "select pg_reload_conf()");
  await until("the standby was synchronous", () =>
    finds(primary, "select from pg_stat_replication where sync_state = 'sync'"),
  );
  using own = await startProxy(primary.port);
  using others = await startProxy(primary.port);
  const databases = [own, others, others].map(({ url }, index) => `${url}?application_name=node${index}`);
  await using trial = await openTrial({ databases, pauseMs });

  // A node cannot start while the database is down, so the kills pause for its crashes.
  const rounds = Math.ceil(kills / KILLS_FOR_A_ROUND);
  const killsBefore = (round: number) => Math.floor(((kills - 1) * round) / rounds);
  for (let round = 0; round < rounds; round++) {
    const troubles = async () => {
      await freeze(trial, primary);
      await cut(trial, own);
      await silence(trial, own, primary);
    };
    await Promise.all([troubles(), killInTurn(trial, [1, 2], killsBefore(round + 1) - killsBefore(round))]);
    await crash(trial, primary, "databaseCrashes");
  }

  await primary.crash();
  // Until it is promoted, the nodes meet a server that only reads.
  for (const proxy of [own, others]) proxy.redirect(standby.port);
  const refused = trial.traffic.counts.unavailable + 50;
  await until("the standby refused writes", () => trial.traffic.counts.unavailable >= refused);
  await query(standby.url, "select pg_promote()");
  trial.count("failovers");
  await killInTurn(trial, [1], 1);
  return await trial.verdict();
}

/** Two nodes behind a pooler in transaction mode, which has fewer servers than they have connections. */
export async function behindPgBouncer({ kills, pauseMs }: Plan) {
  await using server = await startPostgres({ fsync: false });
  await using pooler = await startPgBouncer(server);
  await using trial = await openTrial({ databases: [pooler.url, pooler.url], pauseMs });
  const refusedUnharmed = trial.traffic.counts.unavailable;

  await killInTurn(trial, [1], kills);
  await crash(trial, pooler, "poolerCrashes");
  await crash(trial, server, "databaseCrashes");
  const verdict = await trial.verdict();
  if (refusedUnharmed > 0) verdict.complaints.push(`${refusedUnharmed} were refused before any fault`);
  return verdict;
}
