import { defineConfig } from "vitest/config";

// The tests that mutation testing runs for each mutant. They need no database.
export default defineConfig({
  test: { include: ["test/{domain,authentication}/*.test.ts"], isolate: false, maxWorkers: 1 },
});
