import { messageOf } from "../domain/errors.ts";
import type { Contents } from "../domain/rules/notices.ts";
import { routesOf, redactReading, type Account } from "../providers/account.ts";
import { Body } from "../providers/shared/body.ts";
import { senderAmong, type AddressList } from "../runtime/addresses.ts";
import type { Engine } from "../booking/engine.ts";
import { storedAccount, updateAccount } from "../store/records/accounts.ts";
import { listNotices } from "../store/records/notices.ts";

const SLICE = 50;

/** Why this sender makes a callback only a hint, or null if it does not. */
export function doubtSender({ allowIps }: Account, sender: string): string | null {
  if (!allowIps || allowIps.has(sender)) return null;
  return `It came from ${sender}, which is not on the account's address list. Check allowIps and trustProxy.`;
}

export function contentsOf(account: Account, body: Body, attemptId: string | null): Contents {
  if (body.route !== null && !routesOf(account.provider).includes(body.route)) {
    return { unreadable: `Its URL names none of the routes ${routesOf(account.provider).join(", ")}.` };
  }
  try {
    const readings = account.provider.read(body, account.settings).map((reading) => redactReading(account, reading));
    return attemptId === null ? readings : readings.map((reading) => ({ ...reading, attemptId }));
  } catch (error) {
    return { unreadable: account.redact(messageOf(error)) };
  }
}

/** After the account's settings change, a held or unreadable callback may be bookable. */
export async function rereadHeldNotices(
  { store, booker }: Engine,
  account: Account,
  proxies: AddressList,
): Promise<void> {
  if ((await storedAccount(store, account.name))?.judgedUnder === account.fingerprint) return;
  let allBooked = true;
  for (let after: number | undefined; ;) {
    const held = await listNotices(store, { account: account.name, waiting: true }, { after, limit: SLICE });
    const again = held
      .filter(({ source, doubt, outcome }) => source === "callback" && (doubt !== null || outcome === "unreadable"))
      .map((notice) => {
        const sender = senderAmong(notice.addresses?.split(",") ?? [], proxies);
        const doubt = notice.doubt === "sender" && doubtSender(account, sender) === null ? null : notice.doubt;
        const body = new Body(Buffer.from(notice.body), notice.contentType ?? "", notice.route);
        return {
          type: "noticeAgain",
          notice: { ...notice, doubt },
          contents: contentsOf(account, body, notice.attemptId),
        } as const;
      });
    // A callback that still fails stays held, and must not stop the others or the start-up.
    const results = await Promise.allSettled(again.map((input) => booker.book(input)));
    allBooked &&= results.every(({ status }) => status === "fulfilled");
    if (held.length < SLICE) break;
    after = held.at(-1)?.sequence;
  }
  if (!allBooked) return;
  await store.write((transaction) => updateAccount(transaction, account.name, { judgedUnder: account.fingerprint }));
}
