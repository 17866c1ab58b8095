import { defineConfig } from "vitest/config";

// The tests that mutation testing runs for each mutant. They need no database, and none takes seconds.
export default defineConfig({
  test: {
    include: ["test/{domain,authentication}/*.test.ts"],
    exclude: ["test/domain/{arrival-orders,mixed-acts}.test.ts"],
    isolate: false,
    maxWorkers: 1,
  },
});
