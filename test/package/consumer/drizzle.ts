import { once } from "paidonce/drizzle";

// @ts-expect-error A database is needed.
export const mistake = () => once({}, () => undefined);

console.log(typeof once);
