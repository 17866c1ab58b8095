/** The built package, as users get it. */
export const { createPaidOnce } = (await import(
  new URL("../../dist/index.js", import.meta.url).href
)) as typeof import("../../src/index.ts");
