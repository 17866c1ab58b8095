import { z } from "zod";
import { PaidOnceError } from "../domain/errors.ts";
import { CASE_KINDS } from "../domain/records.ts";
import { caseView, type CaseView } from "../domain/views.ts";
import { listCases } from "../store/records/cases.ts";
import {
  actorOf,
  identifier,
  idIn,
  noteOnly,
  pageOf,
  paging,
  parse,
  type Caller,
  type Noted,
  type Page,
} from "./input.ts";

export const casesInput = z.strictObject({
  ...paging,
  state: z.enum(["open", "resolved"]).optional(),
  kind: z.enum(CASE_KINDS).optional(),
  account: identifier.optional(),
});

export interface Cases {
  list(filter?: z.input<typeof casesInput>): Promise<Page<CaseView>>;
  get(id: string): Promise<CaseView>;
  /** Says that a person has dealt with it. It moves no money. */
  resolve(id: string, why?: Noted): Promise<CaseView>;
}

export function cases(caller: Caller): Cases {
  const { store, booker } = caller.app.engine;
  return {
    async list(given = {}) {
      const { after, limit, ...filter } = parse(casesInput, given);
      return pageOf(
        { after, limit },
        (rows) => listCases(store, filter, rows),
        ({ id }) => id,
        caseView,
      );
    },
    async get(id) {
      const [found] = await listCases(store, { id: idIn(id) }, { limit: 1 });
      if (found) return caseView(found);
      throw new PaidOnceError("case_not_found", { detail: "No case has this id." });
    },
    async resolve(id, given = {}) {
      const actor = actorOf(caller, parse(noteOnly, given).note);
      return caseView(await booker.book({ type: "resolveCase", id: idIn(id), actor }));
    },
  };
}
