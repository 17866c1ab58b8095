import { providerNamed } from "../../config/accounts.ts";
import type { Money } from "../../domain/money.ts";
import type { AttemptView } from "../../domain/views.ts";
import { Body } from "../../providers/shared/body.ts";

/**
 * The usual first handler: when a callback says "paid", add up the money and ship the order. It checks no signature,
 * repeat or amount, and asks the provider nothing. It does read every body correctly, with our own readers.
 */
export class NaiveHandler {
  readonly counted: Money[] = [];
  readonly shipped: string[] = [];
  /** Order references, by reference, attempt id and provider reference. */
  private readonly orders = new Map<string, string>();
  private readonly prompted = new Set<string>();

  noteOrder(reference: string): void {
    this.orders.set(reference, reference);
  }

  noteAttempt({ id, providerRef, order }: AttemptView): void {
    this.prompted.add(id);
    for (const name of [id, providerRef ?? id]) this.orders.set(name, order);
  }

  take(providerId: string, { url, body = "" }: { url: string; body?: string | undefined }): void {
    const provider = providerNamed(providerId);
    const route = provider.routes?.find((each) => url.includes(`/${each}`)) ?? null;
    for (const report of provider.read(new Body(Buffer.from(body), "application/json", route), null)) {
      if (report.kind !== "received" || !report.money) continue;
      // M-Pesa reports a prompted payment on two routes. To be fair to it, this handler listens to one.
      if (route === "c2b-confirmation" && this.prompted.has(report.reference ?? "")) continue;
      this.counted.push(report.money);
      const order = this.orders.get(report.providerRef ?? "") ?? this.orders.get(report.reference ?? "");
      if (order) this.shipped.push(order);
    }
  }
}
