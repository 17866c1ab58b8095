// What tsc cannot do: make the command runnable, and write the files that `require` is led to.
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

const { bin, exports } = JSON.parse(readFileSync("package.json", "utf8"));

chmodSync(bin.paidonce, 0o755);

// Each hands on its ES module, so that `require` and `import` share one copy of every class.
for (const entry of Object.values(exports).filter((each) => each.require)) {
  const module = `./${basename(entry.default)}`;
  writeFileSync(entry.require, `module.exports = require("${module}");\n`);
  writeFileSync(
    entry.require.replace(/\.cjs$/, ".d.cts"),
    `// @ts-ignore Under "module": "node16", TypeScript does not know that Node.js can require an ES module.
export * from "${module}";\n`,
  );
}
