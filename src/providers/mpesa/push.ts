// An STK push prompts the customer's phone for their PIN. The lookup asks how a push ended.
import { toScale } from "../../domain/money.ts";
import { HOUR, MINUTE } from "../../domain/time.ts";
import type { Connection, Lookup, Start } from "../provider.ts";
import { requireAbout } from "../shared/answers.ts";
import { NoAnswer, Refusal } from "../shared/failures.ts";
import { requiredId } from "../shared/readings.ts";
import { refuseOtherCurrency } from "../shared/starts.ts";
import { pushFailure, SUCCESS } from "./read.ts";
import type { Settings } from "./settings.ts";
import { CURRENCY, formatNairobiTime } from "./units.ts";

const MAX_SHILLINGS = 250_000n;
// For a push: the shortcode or passkey is wrong, or the phone has a prompt open. For a query, also: no result yet.
const CATCH_ALL_ERROR = "500.001.1001";
const WRONG_SETTINGS = /wrong credentials|merchant does not exist/i;
// prettier-ignore
const FAILURE_CODES = new Set([
  "1", "2", "3", "4", "8", "17", "26", "1001", "1019", "1025", "1031", "1032", "1036", "1037", "2001", "2026", "2028",
  "8006", "9999", "SFC_IC0003",
]);

export const start: Start<Settings> = {
  needs: () => ["phone"],
  country: () => "KE",
  refuse({ money, phone }, { passkey }) {
    if (!passkey) return { field: "account", detail: "This account has no passkey, so it cannot prompt a phone." };
    if (money.currency !== CURRENCY) return refuseOtherCurrency("M-Pesa", money, [CURRENCY]);
    const amount = toScale(money, 0);
    if (amount === null || amount > MAX_SHILLINGS) {
      return { field: "amount", detail: `M-Pesa can ask only for whole shillings, from 1 to ${MAX_SHILLINGS}.` };
    }
    return /^254\d{9}$/.test(phone ?? "") ? null : { field: "phone", detail: "M-Pesa can prompt only Kenyan numbers." };
  },
  codeTravels: ({ tillNumber }) => tillNumber === undefined,
  async send({ id, money, phone }, account) {
    const { shortCode, tillNumber } = account.settings;
    const reply = await account.api.call({
      path: "/mpesa/stkpush/v1/processrequest",
      json: {
        ...credentials(account),
        TransactionType: tillNumber ? "CustomerBuyGoodsOnline" : "CustomerPayBillOnline",
        Amount: Number(toScale(money, 0)),
        PartyA: phone,
        PartyB: tillNumber ?? shortCode,
        PhoneNumber: phone,
        CallBackURL: account.callbackUrl("stk", id),
        AccountReference: id,
        TransactionDesc: "Payment",
      },
    });
    const error = reply.json.looseText("errorCode");
    if (error === CATCH_ALL_ERROR || error?.startsWith("400.")) {
      throw new Refusal(reply.json.looseText("errorMessage") ?? "M-Pesa refused the push.", error);
    }
    if (reply.success.optionalText("ResponseCode") !== SUCCESS) throw reply.unexpected();
    return { providerRef: requiredId(reply.json, "CheckoutRequestID"), prompt: "Enter your M-Pesa PIN on your phone." };
  },
};

export const lookup: Lookup<Settings> = {
  scheduleMs: [MINUTE, 2 * MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR],
  async ask({ attempt }, account) {
    // Ask only by the attempt's own id. The answer has no amount or reference, so with an id from a forged callback,
    // anyone's paid push would pay this attempt.
    const providerRef = attempt?.providerRef;
    if (!providerRef || !account.settings.passkey) return null;
    const json = { ...credentials(account), CheckoutRequestID: providerRef };
    const reply = await account.api.call({ path: "/mpesa/stkpushquery/v1/query", json });

    if (reply.json.looseText("errorCode") === CATCH_ALL_ERROR) {
      const [fault] = WRONG_SETTINGS.exec(reply.json.looseText("errorMessage") ?? "") ?? [];
      if (!fault) return [{ kind: "pending", providerRef }];
      throw new NoAnswer(`M-Pesa refused the shortcode or the passkey: ${fault}.`, "unauthorized");
    }
    const result = reply.success;
    requireAbout(providerRef, result.optionalText("CheckoutRequestID"));
    const code = result.text("ResultCode");
    if (FAILURE_CODES.has(code)) return [pushFailure(result, providerRef)];
    return [{ kind: code === SUCCESS ? "received" : "pending", providerRef }];
  },
};

function credentials(account: Connection<Settings>): Record<string, string> {
  const { headOfficeNumber, passkey } = account.settings;
  const shortCode = headOfficeNumber ?? account.settings.shortCode;
  const timestamp = formatNairobiTime(account.now()).replace(/\D/g, "");
  const password = Buffer.from(`${shortCode}${passkey?.[0]}${timestamp}`).toString("base64");
  return { BusinessShortCode: shortCode, Password: password, Timestamp: timestamp };
}
