// Stands in for M-Pesa, and for a mailer that fails each email's first try.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { simulate } from "paidonce/testing";
import { nairobi } from "./account.js";

const mpesa = await simulate("mpesa", { settings: nairobi, port: Number(new URL(nairobi.baseUrl).port) });
mpesa.connect({ url: process.env.PUBLIC_URL, account: "nairobi" });

const tried = new Set();
createServer(async (request, response) => {
  const key = request.headers["idempotency-key"];
  response.statusCode = tried.has(key) ? 200 : 503;
  tried.add(key);
  console.log(`Mailer: ${response.statusCode} for ${key} ${await text(request)}`);
  response.end();
}).listen(new URL(process.env.MAILER_URL).port, "127.0.0.1", () => console.log(`M-Pesa is at ${nairobi.baseUrl}`));
