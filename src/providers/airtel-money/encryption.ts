import { constants, createCipheriv, createPublicKey, publicEncrypt, randomBytes } from "node:crypto";
import type { Api } from "../shared/client.ts";

/** The headers that sign a request's exact body. Airtel's key expires, so it is fetched for each request. */
export async function signatureHeaders(body: string, api: Api): Promise<Record<string, string>> {
  const reply = await api.call({ path: "/v1/rsa/encryption-keys" });
  const text = reply.success.object("data").text("key");
  const publicKey = createPublicKey(
    text.includes("-----") ? text : { key: Buffer.from(text, "base64"), format: "der", type: "spki" },
  );

  const [key, iv] = [randomBytes(32), randomBytes(16)];
  const cipher = createCipheriv("aes-256-cbc", key, iv);
  const keyAndIv = Buffer.from(`${key.toString("base64")}:${iv.toString("base64")}`);
  return {
    "x-signature": Buffer.concat([cipher.update(body), cipher.final()]).toString("base64"),
    "x-key": publicEncrypt({ key: publicKey, padding: constants.RSA_PKCS1_PADDING }, keyAndIv).toString("base64"),
  };
}
