// An account's lines in a new configuration. The keys come from its provider's schema.
import { z } from "zod";
import type { Provider } from "../../providers/provider.ts";
import { isSecretSchema } from "../../providers/shared/secrets.ts";
import { simulate } from "../../testing/index.ts";
import { newSecret } from "../../runtime/secrets.ts";

export interface NewAccount {
  name: string;
  provider: Provider;
}

export interface Lines {
  yaml: string[];
  /** Empty where the user must fill it in. */
  variables: Record<string, string>;
}

/** The secrets that we choose, and the provider does not issue. */
const GENERATED = new Set(["urlSecret", "secret", "secretHash"]);

export function variableFor(account: string, key: string): string {
  return `${account}_${key.replace(/[A-Z]/g, "_$&")}`.replaceAll("-", "_").toUpperCase();
}

/** `simulatorUrl` is null for a real account. */
export async function accountLines({ name, provider }: NewAccount, simulatorUrl: string | null): Promise<Lines> {
  // API keys are optional in the schema, but lookups need them. The simulator's account shows which to ask for.
  const simulator = await simulate(provider.id, { listen: false, seed: newSecret("hex") });
  const complete = simulator.account;
  await simulator.close();

  const shape: Record<string, z.ZodType> = provider.settings instanceof z.ZodObject ? provider.settings.shape : {};
  const variables: Lines["variables"] = {};
  const set = [`provider: ${provider.id}`, ...(simulatorUrl ? [`baseUrl: ${simulatorUrl} # its simulator`] : [])];
  const optional: string[] = [];
  // Only the library can give accessToken, which is a function.
  for (const [key, schema] of Object.entries(shape).filter(([each]) => each !== "accessToken")) {
    const variable = variableFor(name, key);
    const unset = schema.safeParse(undefined);
    if (unset.success && !(key in complete)) {
      optional.push(`# ${key}: ${JSON.stringify(unset.data ?? `\${${variable}}`)}`);
    } else if (simulatorUrl && !isSecretSchema(schema)) {
      set.push(`${key}: ${JSON.stringify(complete[key])}`);
    } else {
      set.push(`${key}: "\${${variable}}"`);
      // A URL secret must be short for WebPay, and hex cannot spell a word that M-Pesa bans from URLs.
      variables[variable] = GENERATED.has(key) ? newSecret("hex", 24) : simulatorUrl ? String(complete[key]) : "";
    }
  }
  const settings = [...set, ...(optional.length > 0 ? ["# Optional:", ...optional] : [])];
  return { yaml: [`  # ${provider.name}`, `  ${name}:`, ...settings.map((line) => `    ${line}`)], variables };
}
