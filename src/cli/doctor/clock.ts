import { SECOND } from "../../domain/time.ts";
import type { Transport } from "../../runtime/transport.ts";
import type { Store } from "../../store/store.ts";
import { databaseTime } from "../../store/time.ts";
import type { Finding } from "./finding.ts";

// Well inside the five minutes after which a signed callback is stale.
const TOLERATED_MS = 30 * SECOND;

/** How far our clock is from PostgreSQL's and each provider's. */
export class ClockSkew {
  private readonly aheadMs = new Map<string, number>();

  /** The same transport, noting the `Date` header of each answer. */
  watching(transport: Transport): Transport {
    return {
      close: () => transport.close(),
      send: async (request) => {
        const askedAt = Date.now();
        const answer = await transport.send(request);
        this.note(new URL(request.url).host, askedAt, Date.parse(answer.header("date") ?? ""));
        return answer;
      },
    };
  }

  async check(store: Store): Promise<Finding> {
    const check = "clock";
    this.note("PostgreSQL", Date.now(), (await databaseTime(store)) ?? NaN);
    const all = [...this.aheadMs];
    if (all.length === 0)
      return { check, status: "unchecked", detail: "No provider or database server told its time." };
    const apart = all
      .filter(([, ahead]) => Math.abs(ahead) > TOLERATED_MS)
      .map(
        ([other, ahead]) => `${Math.round(Math.abs(ahead) / SECOND)} s ${ahead > 0 ? "ahead of" : "behind"} ${other}`,
      );
    if (apart.length === 0)
      return { check, status: "ok", detail: `It agrees with ${all.map(([other]) => other).join(", ")}.` };
    return {
      check,
      status: "problem",
      detail: `This machine is ${apart.join(", and ")}.`,
      remedy: "Turn on time synchronisation (`timedatectl set-ntp true`) on whichever is wrong.",
    };
  }

  /** Any time between `askedAt` and now counts as agreeing, so that a slow answer is not taken for skew. */
  private note(other: string, askedAt: number, theirs: number): void {
    if (!Number.isNaN(theirs)) this.aheadMs.set(other, Math.min(Math.max(theirs, askedAt), Date.now()) - theirs);
  }
}
