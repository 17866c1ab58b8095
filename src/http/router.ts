import { Hono } from "hono";
import type { App } from "../app.ts";
import { PaidOnceError } from "../domain/errors.ts";
import { SECOND } from "../domain/time.ts";
import { resolvesWithin } from "../runtime/repeat.ts";
import { databaseUnavailable } from "../store/store.ts";
import type { Metrics } from "./metrics.ts";
import { OPERATIONS } from "../operations/index.ts";
import { ROLES } from "../operations/operation.ts";
import { problemMaker, responseOf } from "./problem.ts";
import { Access } from "./access.ts";
import { serveOperations } from "./api.ts";
import { CONSOLE_PATH, serveConsole } from "./console.ts";
import { json } from "./json.ts";
import { serveSessions } from "./session.ts";

const READY_LIMIT_MS = 3 * SECOND;

const RESOURCES = [...new Set(OPERATIONS.map(({ route }) => route.split("/")[2])), "session"];
// Where our part of the path begins, whatever prefix the host has mounted us on.
const OUR_PATH = new RegExp(
  `/(?:v1/(?:${RESOURCES.join("|")})|healthz|readyz|metrics$|openapi\\.json)(?:/.*)?$|${CONSOLE_PATH}`,
);

export function routerFor(app: App): Hono {
  const { store, logger } = app.engine;
  const problem = problemMaker(logger);
  const router = new Hono({ getPath: ({ url }) => OUR_PATH.exec(new URL(url).pathname)?.[0] ?? "/" });
  const access = new Access(app);
  let metrics: Promise<Metrics> | undefined;
  let document: object | undefined;
  let readiness: Promise<boolean> | undefined;

  router.get("/healthz", () => json({ status: "ok" }));
  router.get("/readyz", async () => {
    // This route needs no key. Concurrent requests share one query, so that they cannot use up the connection pool.
    readiness ??= resolvesWithin(READY_LIMIT_MS, store.read.selectFrom("meta").select("name").execute()).finally(
      () => (readiness = undefined),
    );
    if (await readiness) return json({ status: "ready" });
    throw databaseUnavailable("it does not answer");
  });
  router.get("/openapi.json", async () => json((document ??= (await import("./openapi.ts")).openApiDocument())));

  router.get("/metrics", async (context) => {
    await access.authorize(context, ROLES.readers);
    const loaded = await (metrics ??= import("./metrics.ts").then(({ metricsOf }) => metricsOf(app)));
    return context.body(await loaded.read(), 200, { "content-type": loaded.contentType, "cache-control": "no-store" });
  });
  serveSessions(router, app, access);
  serveConsole(router);
  serveOperations(router, app, access);

  router.notFound(() =>
    responseOf(
      problem(new PaidOnceError("not_found", { detail: "There is no such call.", remedy: "See /openapi.json." })),
    ),
  );
  router.onError((error) => responseOf(problem(error)));
  return router;
}
