import { z } from "zod";
import { PaidOnceError } from "../domain/errors.ts";
import { CASE_KINDS } from "../domain/records.ts";
import { caseView } from "../domain/views.ts";
import { listCases } from "../store/records/cases.ts";
import { identifier, noteOnly, pageOf, paging } from "./input.ts";
import { operation, ROLES } from "./operation.ts";

export const cases = {
  list: operation({
    route: "GET /v1/cases",
    summary: "List cases, newest first",
    roles: ROLES.readers,
    input: z.strictObject({
      ...paging,
      state: z.enum(["open", "resolved"]).optional(),
      kind: z.enum(CASE_KINDS).optional(),
      account: identifier.optional(),
    }),
    output: "CasePage",
    run: ({ store, input: { after, limit, ...filter } }) =>
      pageOf(
        { after, limit },
        (slice) => listCases(store, filter, slice),
        (row) => row.id,
        caseView,
      ),
  }),

  get: operation({
    route: "GET /v1/cases/{id}",
    summary: "Get a case",
    roles: ROLES.readers,
    output: "Case",
    async run({ store }, id: string) {
      const [found] = await listCases(store, { id }, { limit: 1 });
      if (found) return caseView(found);
      throw new PaidOnceError("case_not_found", { detail: "No case has this id." });
    },
  }),

  /** Records that a person has dealt with the case. It moves no money. */
  resolve: operation({
    route: "POST /v1/cases/{id}/resolve",
    summary: "Resolve a case",
    roles: ROLES.operators,
    input: noteOnly,
    output: "Case",
    run: async ({ booker, actor }, id: string) => caseView(await booker.book({ type: "resolveCase", id, actor })),
  }),
};
