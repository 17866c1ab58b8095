import { z } from "zod";
import type { App } from "../app.ts";
import type { Notice, Outcome } from "../domain/records.ts";
import { isoTime, optionalIsoTime } from "../domain/time.ts";
import { listNotices, listRejections } from "../store/records/notices.ts";
import { requireOrder } from "./find.ts";
import { identifier, numberedPaging, onePage, pageOf, parse, type Caller, type Page } from "./input.ts";

// A body can be a mebibyte, and a page has up to a thousand.
const MAX_BODY_SHOWN = 8192;

export const noticesInput = z.strictObject({
  ...numberedPaging,
  account: identifier.optional(),
  order: identifier.optional(),
});

export interface NoticeView {
  id: string;
  account: string;
  source: Notice["source"];
  route: string | null;
  outcome: Outcome;
  detail: string | null;
  attempt: string | null;
  payment: string | null;
  /** With credentials cut out. */
  body: string;
  receivedAt: string;
  dealtAt: string | null;
}

export interface RejectionView {
  account: string;
  reason: string;
  address: string | null;
  bytes: number;
  rejectedAt: string;
}

export interface Notices {
  /** Callbacks and lookups, newest first, each with what became of it. */
  list(filter?: z.input<typeof noticesInput>): Promise<Page<NoticeView>>;
  /** The last few callbacks that each account refused, and why. */
  rejections(): Promise<Page<RejectionView>>;
}

export function notices({ app }: Caller): Notices {
  const { store } = app.engine;
  return {
    async list(given = {}) {
      const { account, order, ...slice } = parse(noticesInput, given);
      const orderId = order && (await requireOrder(app, order)).id;
      return pageOf(
        slice,
        (rows) => listNotices(store, { account, orderId }, rows),
        ({ sequence }) => sequence,
        noticeView,
      );
    },
    rejections: async () => onePage(await latestRejections(app)),
  };
}

export async function latestRejections({ engine, intake }: App): Promise<RejectionView[]> {
  await intake.rejections.flush();
  const rows = await listRejections(engine.store);
  return rows.map(({ slot, rejectedAt, ...rest }) => ({ ...rest, rejectedAt: isoTime(rejectedAt) }));
}

export function noticeView(notice: Notice & { sequence: number }): NoticeView {
  return {
    id: String(notice.sequence),
    account: notice.account,
    source: notice.source,
    route: notice.route,
    outcome: notice.outcome,
    detail: notice.detail,
    attempt: notice.attemptId,
    payment: notice.paymentId,
    body: notice.body.slice(0, MAX_BODY_SHOWN),
    receivedAt: isoTime(notice.receivedAt),
    dealtAt: optionalIsoTime(notice.dealtAt),
  };
}
