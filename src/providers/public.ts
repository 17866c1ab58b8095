// `paidonce/provider`: all that a provider outside this package may use. Our three aggregators use nothing else.
export { z } from "zod";
export { formatAmount, parseMoney, toScale, type Money } from "../domain/money.ts";
export type { Alert, Mode, Payer, Reading, Report } from "../domain/report.ts";
export { DAY, HOUR, isoTime, MINUTE } from "../domain/time.ts";
export {
  defineProvider,
  type ApiDescription,
  type AttemptTerms,
  type Callback,
  type Connection,
  type IdFormat,
  type Listing,
  type Lookup,
  type Provider,
  type Start,
  type Started,
  type StartRequest,
  type Verdict,
} from "./provider.ts";
export {
  confirmed,
  lostStart,
  PENDING,
  pendingUntil,
  requireAbout,
  schedule,
  selfNamed,
  withMoney,
} from "./shared/answers.ts";
export { jsonOrForm, type Body } from "./shared/body.ts";
export { basicAuthorization, type Api, type ApiCall, type ApiReply } from "./shared/client.ts";
export { countryNamed, countryOfCurrency, countryOfPhone, type Country } from "./shared/countries.ts";
export { NoAnswer, Refusal } from "./shared/failures.ts";
export { Fields, unlessUnreadable, unreadable } from "./shared/fields.ts";
export {
  fingerprint,
  looseFee,
  looseMoney,
  movedMoney,
  optionalId,
  payerPhone,
  readRows,
  requiredId,
} from "./shared/readings.ts";
export { accessToken, isDigestOf, isOneOf, secrets, urlSecret } from "./shared/secrets.ts";
export { currencyCode, needsAll } from "./shared/setting-types.ts";
export {
  hint,
  isSigned,
  judgeSignature,
  judgeTimestamped,
  PROVEN,
  rejected,
  type Scheme,
} from "./shared/signatures.ts";
export { beforeCharging, majorUnits, refuseFraction, refuseOtherCurrency, startError } from "./shared/starts.ts";
export { parseTime, parseUnixTime } from "./shared/times.ts";
export type { StatementLayout } from "../statements/layout.ts";
