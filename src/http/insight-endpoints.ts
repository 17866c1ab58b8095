import { actsInput } from "../operations/acts.ts";
import { noteOnly } from "../operations/input.ts";
import { insightInputs } from "../operations/insight.ts";
import { keyInput } from "../operations/keys.ts";
import { ROLES, type Endpoint } from "./endpoint.ts";
import * as shapes from "./insight-shapes.ts";
import { page, text } from "./shapes.ts";

export const INSIGHT_ENDPOINTS: Endpoint[] = [
  {
    route: "GET /v1/overview",
    name: "insight.overview",
    summary: "Get money by day, each account's health, and what needs a person",
    roles: ROLES.readers,
    input: insightInputs.overview,
    output: shapes.overview,
    call: ({ insight }, { input }) => insight.overview(input),
  },
  {
    route: "GET /v1/search",
    name: "insight.search",
    summary: "Find payments and orders by receipt, reference, phone number or amount",
    roles: ROLES.readers,
    input: insightInputs.search,
    output: shapes.search,
    call: ({ insight }, { input }) => insight.search(input),
  },
  {
    route: "GET /v1/orders/{reference}/story",
    name: "insight.orderStory",
    summary: "Get all that happened to an order, oldest first",
    roles: ROLES.readers,
    input: insightInputs.story,
    output: shapes.orderStory,
    call: ({ insight }, { parameter, input }) => insight.orderStory(parameter("reference"), input),
  },
  {
    route: "GET /v1/payments/{id}/story",
    name: "insight.paymentStory",
    summary: "Get all that happened to a payment, oldest first",
    roles: ROLES.readers,
    input: insightInputs.story,
    output: shapes.paymentStory,
    call: ({ insight }, { parameter, input }) => insight.paymentStory(parameter("id"), input),
  },
  {
    route: "GET /v1/payments/{id}/suggestions",
    name: "insight.suggestions",
    summary: "List the orders that an unmatched payment may be for, likeliest first",
    roles: ROLES.readers,
    output: page(shapes.suggestion),
    call: ({ insight }, { parameter }) => insight.suggestions(parameter("id")),
  },
  {
    route: "GET /v1/acts",
    name: "acts.list",
    summary: "List what people did, newest first",
    roles: ROLES.readers,
    input: actsInput,
    output: page(shapes.act),
    call: ({ acts }, { input }) => acts.list(input),
  },
  {
    route: "GET /v1/keys",
    name: "keys.list",
    summary: "List named keys",
    roles: ROLES.admins,
    output: page(shapes.key),
    call: ({ keys }) => keys.list(),
  },
  {
    route: "POST /v1/keys",
    name: "keys.create",
    summary: "Make a named key, which is shown only this once",
    roles: ROLES.admins,
    input: keyInput,
    output: shapes.key.extend({ key: text }),
    creates: true,
    call: ({ keys }, { input }) => keys.create(input),
  },
  {
    route: "POST /v1/keys/{name}/revoke",
    name: "keys.revoke",
    summary: "End a key and its sessions",
    roles: ROLES.admins,
    input: noteOnly,
    output: shapes.key,
    call: ({ keys }, { parameter, input }) => keys.revoke(parameter("name"), input),
  },
];
