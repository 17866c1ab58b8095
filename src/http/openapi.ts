import { z } from "zod";
import { OPERATIONS } from "../operations/index.ts";
import { pathParameters } from "../operations/operation.ts";
import * as schemas from "../reports/schemas.ts";
import { VERSION } from "../runtime/version.ts";

const JSON_TYPE = "application/json";
const BYTES_TYPE = "application/octet-stream";
// For answers too. Zod's "output" mode forbids unknown fields, so a later version's new field would break a client.
const CONVERSION = { io: "input", unrepresentable: "any" } as const;

/** Each event's schema is named after its type: `order.paid` is `OrderPaidEvent`. */
const EVENTS = schemas.Event.options.map((schema) => {
  const type = schema.shape.type.value;
  return { type, schema, name: `${type.replace(/(?:^|[._])(.)/g, (_, first: string) => first.toUpperCase())}Event` };
});

export function openApiDocument(): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const operation of OPERATIONS) {
    const [method = "", path = ""] = operation.route.split(" ");
    (paths[path] ??= {})[method.toLowerCase()] = describeOperation(operation);
  }
  return {
    openapi: "3.1.0",
    info: {
      title: "paidonce",
      version: VERSION,
      description: "Amounts are decimal strings in major units. Every POST is safe to repeat.",
    },
    security: [{ key: [] }],
    paths,
    webhooks: Object.fromEntries(EVENTS.map(({ type, name }) => [type, { post: describeWebhook(type, name) }])),
    components: { securitySchemes: { key: { type: "http", scheme: "bearer" } }, schemas: namedSchemas() },
  };
}

function namedSchemas(): object {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(schemas)) registry.add(schema, { id });
  for (const { name, schema } of EVENTS) registry.add(schema, { id: name });
  const converted = z.toJSONSchema(registry, { ...CONVERSION, uri: (id) => `#/components/schemas/${id}` }).schemas;
  return Object.fromEntries(Object.entries(converted).map(([name, { $schema, $id, ...schema }]) => [name, schema]));
}

function content(mediaType: string, schemaName: string): object {
  return { [mediaType]: { schema: { $ref: `#/components/schemas/${schemaName}` } } };
}

function requiredString(name: string, place: "path" | "header"): object {
  return { name, in: place, required: true, schema: { type: "string" } };
}

function describeOperation(operation: (typeof OPERATIONS)[number]): object {
  const { resource, method, route, summary, roles, input, output, creates, upload } = operation;
  const { idempotencyKey, ...fields }: z.ZodRawShape = input?.shape ?? {};
  const { $schema, ...schema } = z.toJSONSchema(z.strictObject(fields), { ...CONVERSION, override: dropDefault });
  const inQuery = route.startsWith("GET") || upload;
  const query = Object.entries((inQuery && schema.properties) || {});
  const jsonBody = { required: schema.required !== undefined, content: { [JSON_TYPE]: { schema } } };
  const answer = content(output === "Download" ? BYTES_TYPE : JSON_TYPE, output);
  return {
    operationId: `${resource}.${method}`,
    summary,
    description: `Roles: ${roles.join(", ")}.`,
    tags: [resource],
    parameters: [
      ...pathParameters(route).map((name) => requiredString(name, "path")),
      ...(idempotencyKey ? [requiredString("Idempotency-Key", "header")] : []),
      ...query.map(([name, field]) => ({
        name,
        in: "query",
        required: schema.required?.includes(name),
        schema: field,
      })),
    ],
    requestBody: upload ? { required: true, content: { [BYTES_TYPE]: {} } } : input && !inQuery ? jsonBody : undefined,
    responses: {
      200: { description: creates ? "It was there already." : "Done.", content: answer },
      201: creates ? { description: "Created.", content: answer } : undefined,
      default: { description: "A problem.", content: content("application/problem+json", "Problem") },
    },
  };
}

/** openapi-typescript makes a body's field required if it has a `default`, so the default is given in words. */
function dropDefault({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.default === undefined) return;
  jsonSchema.description = `${jsonSchema.description ?? ""} Default: ${JSON.stringify(jsonSchema.default)}.`.trim();
  delete jsonSchema.default;
}

function describeWebhook(type: string, schemaName: string): object {
  return {
    summary: `The ${type} event`,
    description: "Signed as Standard Webhooks specifies. It is delivered at least once, always under the same `id`.",
    security: [],
    parameters: ["webhook-id", "webhook-timestamp", "webhook-signature"].map((name) => requiredString(name, "header")),
    requestBody: { required: true, content: content(JSON_TYPE, schemaName) },
    responses: { "2XX": { description: "The event was received." } },
  };
}
