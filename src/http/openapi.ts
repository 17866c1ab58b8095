import { z } from "zod";
import { VERSION } from "../runtime/version.ts";
import type { Endpoint } from "./endpoint.ts";
import { problem } from "./shapes.ts";

const BYTES = "application/octet-stream";

function schemaOf(schema: z.ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
  const { $schema, ...converted } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return converted;
}

export function openApiDocument(endpoints: Endpoint[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const endpoint of endpoints) {
    const [method = "", path = ""] = endpoint.route.split(" ");
    (paths[path] ??= {})[method.toLowerCase()] = operationOf(endpoint, method, path);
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
    components: {
      securitySchemes: { key: { type: "http", scheme: "bearer" } },
      schemas: { Problem: schemaOf(problem, "output") },
    },
  };
}

function operationOf(
  { name, summary, roles, input, output, creates, keyed, file }: Endpoint,
  method: string,
  path: string,
): object {
  const given = input && schemaOf(input, "input");
  const required = { required: true, schema: { type: "string" } };
  const content = { [file === "download" ? BYTES : "application/json"]: { schema: schemaOf(output, "output") } };
  return {
    operationId: name,
    summary,
    description: `Roles: ${roles.join(", ")}.`,
    tags: [name.split(".")[0]],
    parameters: [
      ...Array.from(path.matchAll(/\{(\w+)\}/g), ([, parameter]) => ({ name: parameter, in: "path", ...required })),
      ...(keyed ? [{ name: "Idempotency-Key", in: "header", ...required }] : []),
      ...Object.entries(((method === "GET" || file) && given?.properties) || {}).map(([key, schema]) => ({
        name: key,
        in: "query",
        schema,
      })),
    ],
    requestBody:
      file === "upload"
        ? { required: true, content: { [BYTES]: {} } }
        : method === "POST" && given
          ? { required: given.required !== undefined, content: { "application/json": { schema: given } } }
          : undefined,
    responses: {
      200: { description: creates ? "It was there already." : "Done.", content },
      201: creates ? { description: "Created.", content } : undefined,
      default: {
        description: "A problem.",
        content: { "application/problem+json": { schema: { $ref: "#/components/schemas/Problem" } } },
      },
    },
  };
}
