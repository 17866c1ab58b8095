import { Hono, type Context } from "hono";
import type { App } from "../app.ts";
import { ensure } from "../domain/working-set.ts";
import { PaidOnceError } from "../domain/errors.ts";
import { SECOND } from "../domain/time.ts";
import { within } from "../runtime/repeat.ts";
import { databaseUnavailable } from "../store/store.ts";
import type { Metrics } from "./metrics.ts";
import { operationsFor, type Operations } from "../operations/index.ts";
import { wasCreated } from "../operations/input.ts";
import { problemMaker, responseOf } from "./problem.ts";
import { Access } from "./access.ts";
import { CONSOLE_PATH, serveConsole } from "./console.ts";
import { ROLES, type Endpoint } from "./endpoint.ts";
import { ENDPOINTS } from "./endpoints.ts";
import { json, jsonBodyOf } from "./json.ts";
import { openApiDocument } from "./openapi.ts";
import { serveSessions } from "./session.ts";

const READY_LIMIT_MS = 3 * SECOND;

const RESOURCES = [...new Set(ENDPOINTS.map(({ route }) => route.split("/")[2])), "session"];
// Where our part of the path begins, whatever prefix the host has mounted us on.
const OUR_PATH = new RegExp(
  `/(?:v1/(?:${RESOURCES.join("|")})|healthz|readyz|metrics$|openapi\\.json)(?:/.*)?$|${CONSOLE_PATH}`,
);

export function routerFor(app: App): Hono {
  const { store, logger } = app.engine;
  const problem = problemMaker(logger);
  const operations = new Map<string, Operations>();
  const router = new Hono({ getPath: ({ url }) => OUR_PATH.exec(new URL(url).pathname)?.[0] ?? "/" });
  const access = new Access(app);
  let metrics: Promise<Metrics> | undefined;
  let document: object | undefined;
  let readiness: Promise<boolean> | undefined;

  router.get("/healthz", () => json({ status: "ok" }));
  router.get("/readyz", async () => {
    // Anyone may ask, so all who ask at once share one query, and leave the other connections to callbacks.
    readiness ??= within(READY_LIMIT_MS, store.read.selectFrom("meta").select("name").execute()).finally(
      () => (readiness = undefined),
    );
    if (await readiness) return json({ status: "ready" });
    throw databaseUnavailable("it does not answer");
  });
  router.get("/openapi.json", () => json((document ??= openApiDocument(ENDPOINTS))));

  router.get("/metrics", async (context) => {
    await access.authorize(context, ROLES.readers);
    const loaded = await (metrics ??= import("./metrics.ts").then(({ metricsOf }) => metricsOf(app)));
    return context.body(await loaded.read(), 200, { "content-type": loaded.contentType, "cache-control": "no-store" });
  });
  serveSessions(router, app, access);
  serveConsole(router);

  for (const endpoint of ENDPOINTS) {
    const [method = "", path = ""] = endpoint.route.split(" ");
    router.on(method, path.replace(/\{(\w+)\}/g, ":$1"), async (context) => {
      const request = context.req.raw;
      const { name } = await access.authorize(context, endpoint.roles);
      const input = (method === "GET" || endpoint.file ? queryOf(context) : await bodyOf(request, endpoint)) as never;
      const parameter = (key: string): string => context.req.param(key) ?? "";
      const result = await endpoint.call(
        ensure(operations, name, () => operationsFor({ app, name })),
        { parameter, input, request },
      );
      return result instanceof Response ? result : json(result, wasCreated(result) ? 201 : 200);
    });
  }

  router.notFound(() =>
    responseOf(
      problem(new PaidOnceError("not_found", { detail: "There is no such call.", remedy: "See /openapi.json." })),
    ),
  );
  router.onError((error) => responseOf(problem(error)));
  return router;
}

/** An empty value, as a form or a first cursor gives, says nothing. */
function queryOf({ req }: Context): object {
  return Object.fromEntries(Object.entries(req.query()).filter(([, value]) => value !== ""));
}

async function bodyOf(request: Request, { keyed }: Endpoint): Promise<unknown> {
  const body = await jsonBodyOf(request);
  if (!keyed) return body;
  const idempotencyKey = request.headers.get("idempotency-key");
  if (idempotencyKey) return { ...body, idempotencyKey };
  throw new PaidOnceError("invalid_request", {
    detail: "Idempotency-Key: this header is missing.",
    remedy: "Send a value of your own, and the same one if you repeat the request.",
    field: "Idempotency-Key",
  });
}
