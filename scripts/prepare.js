// Builds after `npm ci`, before `npm pack`, and when paidonce is installed from git.
import { spawnSync } from "node:child_process";
import { env, exit } from "node:process";

// In a clone, `npx paidonce` links the folder, which runs this too. A build then would slow every command, and
// empty dist/ under a running server.
if (env.npm_command !== "exec") exit(spawnSync("npm run build", { shell: true, stdio: "inherit" }).status ?? 1);
