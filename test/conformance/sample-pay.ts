import {
  defineProvider,
  fingerprint,
  judgeSignature,
  majorUnits,
  movedMoney,
  refuseOtherCurrency,
  requireAbout,
  requiredId,
  schedule,
  secrets,
  startError,
  z,
  type Fields,
  type Report,
} from "../../src/providers/public.ts";

export const samplePay = defineProvider({
  id: "sample-pay",
  name: "SamplePay",
  settings: z.strictObject({ apiKey: secrets(), webhookSecret: secrets() }),
  identities: ({ apiKey }) => apiKey.map(fingerprint),
  authenticate({ header, body }, { settings }) {
    const name = "sample-signature";
    const signed = { name, header: header(name), secrets: settings.webhookSecret, bytes: body.bytes };
    return judgeSignature(signed, { hash: "sha256", encoding: "hex" });
  },
  read: ({ json }) => [toReport(json)],
  api: {
    baseUrl: () => "https://api.sample-pay.example",
    configured: () => true,
    headers: ({ apiKey }) => ({ authorization: `Bearer ${apiKey[0]}` }),
  },
  start: {
    needs: () => ["phone"],
    country: () => "KE",
    refuse: ({ money }) => refuseOtherCurrency("SamplePay", money, ["KES"]),
    async send({ id, money, phone }, { api }) {
      const reply = await api.call({ path: "/collections", json: { reference: id, amount: majorUnits(money), phone } });
      if (!reply.ok) throw startError(reply, reply.json.looseText("message"));
      return { prompt: "Enter your PIN." };
    },
  },
  lookup: {
    scheduleMs: schedule([1, 2, 5, 15], 1, 24),
    async ask({ attempt }, { api }) {
      if (!attempt) return null;
      const { success } = await api.call({ path: `/collections/${attempt.id}` });
      requireAbout(attempt.id, success.text("reference"));
      return [toReport(success)];
    },
  },
});

function toReport(collection: Fields): Report {
  const [status, reference] = [collection.text("status"), collection.text("reference")];
  // A status that we have never seen proves nothing, so the attempt stays open.
  if (status !== "SUCCESS") return { kind: status === "DECLINED" ? "failed" : "pending", reference };
  const money = movedMoney(collection.text("amount"), "KES");
  return { kind: "received", transactionId: requiredId(collection, "id"), reference, money };
}
