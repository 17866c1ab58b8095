import { z } from "zod";
import { countryNamed, type Country } from "../shared/countries.ts";
import { accessToken, secrets, urlSecret } from "../shared/secrets.ts";
import { msisdn, needsAll } from "../shared/setting-types.ts";

export const SANDBOX = "sandbox";

const MARKETS = new Map(
  Object.entries({
    mtnbenin: "BJ",
    mtncameroon: "CM",
    mtncongo: "CG",
    mtnghana: "GH",
    mtnguineaconakry: "GN",
    mtnivorycoast: "CI",
    mtnliberia: "LR",
    mtnnigeria: "NG",
    mtnsouthafrica: "ZA",
    mtnswaziland: "SZ",
    mtnuganda: "UG",
    mtnzambia: "ZM",
  }),
);

export const settings = z
  .strictObject({
    urlSecret: urlSecret(),
    apiUser: z.string().min(1, "is empty").optional(),
    apiKey: secrets().optional(),
    accessToken: accessToken(),
    subscriptionKey: secrets().optional(),
    targetEnvironment: z
      .string()
      .regex(/^[\w-]+$/, "must be sandbox, or a market such as mtnuganda")
      .optional(),
    msisdn,
  })
  .superRefine(needsAll(["apiUser", "apiKey"]))
  .superRefine(needsAll(["subscriptionKey", "targetEnvironment"], ["apiUser", "accessToken"]))
  .refine((keys) => !keys.subscriptionKey || (keys.apiUser ?? keys.apiKey ?? keys.accessToken) !== undefined, {
    path: ["apiUser"],
    error: "must be set along with subscriptionKey",
  });

export type Settings = z.output<typeof settings>;

/** Null in the sandbox, and for a market whose name we do not know. */
export function marketOf({ targetEnvironment = "" }: Settings): Country | null {
  return countryNamed(MARKETS.get(targetEnvironment));
}

/** Undefined for a market whose name we do not know. */
export function currenciesOf(keys: Settings): string[] | undefined {
  if (keys.targetEnvironment === SANDBOX) return ["EUR"];
  const market = marketOf(keys);
  if (!market) return undefined;
  // Liberian wallets hold dollars too.
  return market.code === "LR" ? ["LRD", "USD"] : [market.currency];
}
