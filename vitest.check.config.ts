import { mergeConfig } from "vitest/config";
import quick from "./vitest.quick.config.ts";

// The tests of `npm run check`: the quick ones, and a few that go through HTTP and SQLite.
export default mergeConfig(quick, {
  test: {
    include: ["test/{config,testing}/*.test.ts", "test/docs/{links,configuration}.test.ts"],
    testNamePattern: /^(?!.*PostgreSQL)/,
    testTimeout: 60_000,
  },
});
