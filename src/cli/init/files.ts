import type { Mode } from "../../domain/report.ts";
import { newSecret } from "../../runtime/secrets.ts";
import { accountLines, type NewAccount } from "./accounts.ts";

export interface Plan {
  accounts: NewAccount[];
  mode: Mode;
  simulated: boolean;
  /** The server's port. Simulators take the next ones. */
  port: number;
  publicUrl: string | undefined;
}

export interface Files {
  yaml: string;
  env: string;
  /** The variables that the user must fill in. */
  empty: string[];
}

export async function filesFor({ accounts, mode, simulated, port, publicUrl }: Plan): Promise<Files> {
  const parts = await Promise.all(
    accounts.map((account, index) => accountLines(account, simulated ? `http://127.0.0.1:${port + 1 + index}` : null)),
  );
  const address = publicUrl ?? (mode === "live" ? "" : `http://127.0.0.1:${port}`);
  const variables = [
    ["PAIDONCE_ADMIN_KEY", newSecret("hex")],
    ["PAIDONCE_PUBLIC_URL", address],
    ["SHOP_WEBHOOK_SECRET", `whsec_${newSecret("base64")}`],
    ...parts.flatMap((part) => Object.entries(part.variables)),
  ] as const;
  const yaml = `# paidonce's settings. Each \${NAME} comes from the environment, or from the .env beside this file.

# test or live. A database keeps its mode for life.
mode: ${mode}
# A file for SQLite, or a postgres:// URL for several nodes.
database: ./paidonce.db
listen: 127.0.0.1:${port}
# Where providers reach this server. It must be https in live mode.
publicUrl: "\${PAIDONCE_PUBLIC_URL}"
# The proxies whose X-Forwarded-For is believed. For one on this machine: [127.0.0.1, "::1"]
trustProxy: []
# Opens the API and the console.
adminKey: "\${PAIDONCE_ADMIN_KEY}"

# An account's name is part of its callback URLs, which \`paidonce urls\` prints.
accounts:
${parts.flatMap((part) => part.yaml).join("\n")}

# Who is told when an order is paid.
# subscribers:
#   shop:
#     url: https://shop.example.com/paid
#     secret: "\${SHOP_WEBHOOK_SECRET}"
#     events: [order.paid]
`;
  const lines = variables.map(([name, value]) => `${name}=${value}`);
  return {
    yaml,
    env: `# Keep this file out of version control. Put a value that holds # in single quotes.\n${lines.join("\n")}\n`,
    empty: variables.filter(([, value]) => value === "").map(([name]) => name),
  };
}
