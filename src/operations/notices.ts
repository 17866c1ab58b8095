import { z } from "zod";
import { latestRejections, noticeView } from "../reports/views.ts";
import { listNotices } from "../store/records/notices.ts";
import { orderIdOf } from "./find.ts";
import { identifier, numberedPaging, onePage, pageOf } from "./input.ts";
import { operation, ROLES } from "./operation.ts";

export const notices = {
  /** Callbacks and lookups, newest first, each with its outcome. */
  list: operation({
    route: "GET /v1/notices",
    summary: "List callbacks and lookups, newest first",
    roles: ROLES.readers,
    input: z.strictObject({ ...numberedPaging, account: identifier.optional(), order: identifier.optional() }),
    output: "NoticePage",
    async run({ store, input }) {
      const filter = { account: input.account, orderId: await orderIdOf(store, input.order) };
      return pageOf(
        input,
        (slice) => listNotices(store, filter, slice),
        (row) => row.sequence,
        noticeView,
      );
    },
  }),

  /** The last few callbacks that each account rejected, and why. */
  rejections: operation({
    route: "GET /v1/notices/rejections",
    summary: "List the last rejected callbacks",
    roles: ROLES.readers,
    output: "RejectionPage",
    run: async ({ app }) => onePage(await latestRejections(app)),
  }),
};
