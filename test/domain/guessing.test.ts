// A few like pushes and strangers at one till or paybill, told of in any order. However the guesses fall, the books are not over.
import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/domain/time.ts";
import { Dice } from "../simulation/dice.ts";
import { Desk, received, refunded, refusal, START } from "./desk.ts";

const SEEDS = Number(process.env.GUESSING_SEEDS ?? 500);

interface Step {
  at: number;
  what: string;
  run(): unknown;
}

function sale(desk: Desk, dice: Dice, number: number, paybill: boolean): Step[] {
  const [id, order, phone] = [`T${number}`, `A${number}`, `25470000000${dice.below(3)}`];
  const startedAt = START + dice.pick([0, 0, 10 * MINUTE, 2 * HOUR, 9 * DAY]) + dice.below(10 * MINUTE);
  const paidAt = startedAt + 1 + dice.below(2 * MINUTE);
  const after = (time: number) => time + 1 + dice.below(dice.pick([MINUTE, 20 * MINUTE, 4 * HOUR, 20 * DAY]));
  const kind = dice.pick(["own", "own", "followed", "followed", "stranger"]);
  const code = desk.attemptTerms(order).id;
  const codeTravels = paybill && kind === "own";
  const reference = codeTravels ? code : kind === "followed" && dice.chance(0.2) ? order : paybill ? "other" : null;
  const receipt = received(id, 100, reference, {
    occurredAt: paidAt,
    payer: { phone: dice.chance(0.7) ? phone : null },
  });
  const steps: Step[] = [];
  const maybe = (chance: number, what: string, at: number, run: Step["run"]) => {
    if (dice.chance(chance)) steps.push({ at, what: `${what} ${number}`, run });
  };
  maybe(0.6, `confirmation from ${receipt.payer.phone} for ${reference}`, after(paidAt), () => desk.callback(receipt));
  maybe(0.4, `row from ${receipt.payer.phone} for ${reference}`, after(paidAt), () => desk.row(receipt));
  maybe(0.2, "reversal", after(paidAt), () => desk.callback(refunded(`R${number}`, 100, id)));
  steps.push({ at: paidAt, what: `paid ${number}`, run: () => undefined });
  if (kind === "stranger") return steps;

  const providerRef = dice.chance(0.7) ? `P${number}@${startedAt}` : `P${number}`;
  const toldAt = kind === "own" || dice.chance(0.4) ? startedAt : after(startedAt);
  const terms = {
    id: code,
    codeTravels,
    providerRef,
    followed: kind !== "own",
    phone: kind === "own" || dice.chance(0.5) ? phone : null,
  };
  const orderedAt = dice.chance(0.8) ? startedAt : toldAt;
  maybe(1, "order", orderedAt, () => desk.order(order));
  maybe(1, `${kind} ${providerRef} to ${terms.phone}`, toldAt, () => desk.attempt(order, terms));
  const lookedUpAt = after(Math.max(paidAt, toldAt));
  maybe(0.9, "lookup", lookedUpAt, () => desk.lookup(received(null, null, null, { providerRef })));
  maybe(0.3, "stk", after(paidAt), () => desk.callback({ ...receipt, reference: null, providerRef }));
  const timing = { paidAt: dice.chance(0.5) ? paidAt : null };
  const chosen = dice.chance(0.5) ? order : null;
  maybe(0.3, `by hand for ${chosen} at ${timing.paidAt}`, after(Math.max(paidAt, orderedAt)), () =>
    refusal(() => desk.book(id, 100, chosen, timing)),
  );
  return steps;
}

/** The story up to the step that left the books wrong, if one did. */
function faultIn(seed: number): string | undefined {
  const [desk, dice] = [new Desk("till"), new Dice(`guessing ${seed}`)];
  const steps = Array.from({ length: 2 + dice.below(3) }, (_none, number) =>
    sale(desk, dice, number, seed % 2 === 0),
  ).flat();
  const story = [`seed ${seed}`];
  let paid = 0;
  for (const { at, what, run } of steps.sort((left, right) => left.at - right.at)) {
    desk.now = at;
    const result = run();
    if (what.startsWith("paid")) paid++;
    story.push(`${((at - START) / MINUTE).toFixed(1)} ${what} ${typeof result === "string" ? result : ""}`);
    const over = desk.all("orders").filter(({ id }) => desk.payments.filter((each) => each.orderId === id).length > 1);
    if (desk.payments.length > paid) return `doubled: ${story.join("\n")}`;
    if (over.length > 0 && !story.some((line) => line.includes("by hand for A"))) return `over: ${story.join("\n")}`;
  }
  const told = (what: string, number: string) =>
    steps.some((step) => new RegExp(`^(${what}).* ${number}$`).test(step.what));
  for (const { reference, status } of desk.all("orders")) {
    const number = reference.slice(1);
    if (status !== "paid" && !told("reversal", number) && told("lookup|stk", number) && desk.cases.length === 0)
      return `lost: ${story.join("\n")}`;
  }
  return undefined;
}

test("no order of reports books a payment twice, pays an order twice, or loses a proven push without a case", () => {
  const faults = Array.from({ length: SEEDS }, (_none, seed) => faultIn(seed)).filter(Boolean);
  expect(faults).toEqual([]);
});
