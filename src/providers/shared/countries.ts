export interface Country {
  /** ISO 3166 alpha-2. */
  code: string;
  alpha3: string;
  callingCode: string;
  currency: string;
  timezone: string;
}

const ROWS = [
  ["BF", "BFA", "226", "XOF", "Africa/Ouagadougou"],
  ["BJ", "BEN", "229", "XOF", "Africa/Porto-Novo"],
  ["BW", "BWA", "267", "BWP", "Africa/Gaborone"],
  ["CD", "COD", "243", "CDF", "Africa/Kinshasa"],
  ["CF", "CAF", "236", "XAF", "Africa/Bangui"],
  ["CG", "COG", "242", "XAF", "Africa/Brazzaville"],
  ["CI", "CIV", "225", "XOF", "Africa/Abidjan"],
  ["CM", "CMR", "237", "XAF", "Africa/Douala"],
  ["ET", "ETH", "251", "ETB", "Africa/Addis_Ababa"],
  ["GA", "GAB", "241", "XAF", "Africa/Libreville"],
  ["GH", "GHA", "233", "GHS", "Africa/Accra"],
  ["GN", "GIN", "224", "GNF", "Africa/Conakry"],
  ["GW", "GNB", "245", "XOF", "Africa/Bissau"],
  ["KE", "KEN", "254", "KES", "Africa/Nairobi"],
  ["LR", "LBR", "231", "LRD", "Africa/Monrovia"],
  ["LS", "LSO", "266", "LSL", "Africa/Maseru"],
  ["MG", "MDG", "261", "MGA", "Indian/Antananarivo"],
  ["ML", "MLI", "223", "XOF", "Africa/Bamako"],
  ["MW", "MWI", "265", "MWK", "Africa/Blantyre"],
  ["MZ", "MOZ", "258", "MZN", "Africa/Maputo"],
  ["NE", "NER", "227", "XOF", "Africa/Niamey"],
  ["NG", "NGA", "234", "NGN", "Africa/Lagos"],
  ["RW", "RWA", "250", "RWF", "Africa/Kigali"],
  ["SC", "SYC", "248", "SCR", "Indian/Mahe"],
  ["SL", "SLE", "232", "SLE", "Africa/Freetown"],
  ["SN", "SEN", "221", "XOF", "Africa/Dakar"],
  ["SZ", "SWZ", "268", "SZL", "Africa/Mbabane"],
  ["TD", "TCD", "235", "XAF", "Africa/Ndjamena"],
  ["TG", "TGO", "228", "XOF", "Africa/Lome"],
  ["TZ", "TZA", "255", "TZS", "Africa/Dar_es_Salaam"],
  ["UG", "UGA", "256", "UGX", "Africa/Kampala"],
  ["ZA", "ZAF", "27", "ZAR", "Africa/Johannesburg"],
  ["ZM", "ZMB", "260", "ZMW", "Africa/Lusaka"],
] as const;

export const COUNTRIES = ROWS.map(([code, alpha3, callingCode, currency, timezone]): Country => {
  return { code, alpha3, callingCode, currency, timezone };
});

/** Takes a code of two or three letters, in any case. */
export function countryNamed(name: string | undefined): Country | null {
  const wanted = name?.toUpperCase();
  return COUNTRIES.find(({ code, alpha3 }) => code === wanted || alpha3 === wanted) ?? null;
}

export function countryOfPhone(phone: string | null): Country | null {
  return COUNTRIES.find(({ callingCode }) => phone?.startsWith(callingCode)) ?? null;
}

/** Null for a currency that several countries share, such as XOF. */
export function countryOfCurrency(currency: string): Country | null {
  const [first = null, second] = COUNTRIES.filter((country) => country.currency === currency);
  return second ? null : first;
}
