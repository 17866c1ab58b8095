import { expect, test, vi } from "vitest";
import { program } from "../../src/cli/program.ts";
import { openProject } from "./project.ts";

const groups = program()
  .commands.filter(({ commands }) => commands.length > 0)
  .map((group) => [group.name(), group.commands.at(-1).name()]);

test.for(groups)("a mistyped subcommand of %s is named, with a suggestion", async ([group, subcommand]) => {
  using project = openProject();
  using stderr = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const { code } = await project.run(group, subcommand.slice(0, -1), "1042", "--limit", "5");
  expect(code).toBe(2);
  expect(stderr.mock.calls.join("")).toBe(
    `error: unknown command '${subcommand.slice(0, -1)}'\n(Did you mean ${subcommand}?)\n`,
  );
});

test("a group with no subcommand lists, and takes the options of list", async () => {
  using project = openProject({ mode: "test" });
  await project.run("orders", "create", "1042", "100", "KES");
  expect((await project.run("orders", "--status", "pending", "--json")).json.data).toHaveLength(1);
  expect((await project.run("orders", "list", "--status", "paid", "--json")).json.data).toEqual([]);
});
