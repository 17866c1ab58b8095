// The first run: a configuration that works as it is, and lines to paste that show a payment counted once.
import { createHmac, randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import type { Config } from "../config/config.ts";
import { shellQuoted } from "./invocation.ts";
import { newSecret } from "../runtime/secrets.ts";

export function writeStarter(path: string): void {
  const text = `# A starter configuration. It holds secrets, so keep it out of version control.
mode: test
database: ./paidonce.db
listen: 127.0.0.1:8080
adminKey: "${newSecret("hex")}"
accounts:
  starter: { provider: hmac, secret: "${newSecret("hex")}" }
`;
  writeFileSync(path, text, { mode: 0o600, flag: "wx" });
}

/** Empty unless the starter's account is there. The key is read from the file by the shell, so it is never printed. */
export function starterLines({ mode, accounts }: Config, path: string, url: string): string[] {
  const [secret] = accounts.find(({ name, provider }) => name === "starter" && provider.id === "hmac")?.secrets ?? [];
  if (mode !== "test" || secret === undefined) return [];
  const reference = `order-${randomBytes(3).toString("hex")}`;
  const terms = { reference, amount: "1450.00", currency: "KES" };
  const callback = JSON.stringify({ transactionId: `TX-${reference}`, ...terms, status: "success" });
  const signature = createHmac("sha256", secret).update(callback).digest("hex");
  const curl = "curl -sS -w '\\n'";
  const send = `${curl} ${url}/hooks/starter -H 'x-signature: ${signature}' -d '${callback}'`;
  return [
    "",
    "Paste these into another terminal. They create an order, send its callback twice, and show it paid once.",
    "",
    `KEY=$(sed -n 's/^adminKey: "\\(.*\\)"/\\1/p' ${shellQuoted(path)})`,
    `${curl} ${url}/v1/orders -H "Authorization: Bearer $KEY" -d '${JSON.stringify(terms)}'`,
    send,
    send,
    `${curl} ${url}/v1/orders/${reference} -H "Authorization: Bearer $KEY"`,
    "",
  ];
}
