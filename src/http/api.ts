// Serves each operation at its route.
import { Readable } from "node:stream";
import type { Context, Hono } from "hono";
import type { App } from "../app.ts";
import { PaidOnceError } from "../domain/errors.ts";
import { OPERATIONS } from "../operations/index.ts";
import { pathParameters, type Operation } from "../operations/operation.ts";
import type { View } from "../reports/views.ts";
import { refuseLargeFile } from "../statements/file.ts";
import type { Access } from "./access.ts";
import { json, jsonBodyOf, PRIVATE_HEADERS } from "./json.ts";

export function serveOperations(router: Hono, app: App, access: Access): void {
  for (const operation of OPERATIONS) {
    const [method = "", path = ""] = operation.route.split(" ");
    const parameters = pathParameters(path);
    router.on(method, path.replace(/\{(\w+)\}/g, ":$1"), async (context) => {
      const request = context.req.raw;
      const { name } = await access.authorize(context, operation.roles);
      const { result, created } = await operation.perform(
        { app, name },
        ...parameters.map((parameter) => context.req.param(parameter)),
        ...(operation.upload ? [uploadedFile(request)] : []),
        method === "GET" || operation.upload ? queryOf(context) : await bodyOf(request, operation),
        operation.abortable ? request.signal : undefined,
      );
      return operation.output === "Download" ? download(result as View<"Download">) : json(result, created ? 201 : 200);
    });
  }
}

/** An empty value, such as a blank form field or `after=` on a first page, counts as left out. */
function queryOf({ req }: Context): object {
  return Object.fromEntries(Object.entries(req.query()).filter(([, value]) => value !== ""));
}

async function bodyOf(request: Request, { input }: Operation): Promise<object> {
  const body = await jsonBodyOf(request);
  if (!input?.shape.idempotencyKey) return body;
  const idempotencyKey = request.headers.get("idempotency-key");
  if (idempotencyKey) return { ...body, idempotencyKey };
  throw new PaidOnceError("invalid_request", {
    detail: "Idempotency-Key: this header is missing.",
    remedy: "Send a value of your own, and the same one if you repeat the request.",
    field: "Idempotency-Key",
  });
}

function uploadedFile(request: Request): ReadableStream | Uint8Array {
  refuseLargeFile(Number(request.headers.get("content-length")));
  if (!request.headers.get("content-type")?.startsWith("multipart/")) return request.body ?? new Uint8Array();
  const remedy = "Send the file itself as the body, as `curl --data-binary @FILE` does.";
  throw new PaidOnceError("invalid_request", { detail: "The body is a form.", remedy });
}

function download({ filename, contentType, body }: View<"Download">): Response {
  const disposition = `attachment; filename="${filename}"`;
  const headers = { "content-type": contentType, "content-disposition": disposition, ...PRIVATE_HEADERS };
  return new Response(Readable.toWeb(Readable.from(body, { objectMode: false })) as ReadableStream, { headers });
}
