import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { BUILT_IN_PROVIDERS } from "../../src/providers/index.ts";
import { Body } from "../../src/providers/shared/body.ts";
import { inspectCallback } from "../../src/providers/shared/inspect.ts";

const folder = new URL("../fixtures/cases/", import.meta.url);

describe.for(readdirSync(folder).filter((file) => file.endsWith(".json")))("%s", (file) => {
  test.for(JSON.parse(readFileSync(new URL(file, folder), "utf8")))("$name", (sample) => {
    const provider = BUILT_IN_PROVIDERS.find(({ id }) => id === sample.provider);
    const body = new Body(Buffer.from(sample.body), sample.contentType, sample.route);

    expect(inspectCallback(provider, body).reports).toMatchObject(sample.expect);
  });
});

test("inspect gives null for whatever a body does not say", () => {
  const hmac = BUILT_IN_PROVIDERS.find(({ id }) => id === "hmac");

  expect(inspectCallback(hmac, new Body(Buffer.from('{"status":"failed"}')))).toStrictEqual({
    reports: [
      {
        kind: "failed",
        transactionId: null,
        originalTransactionId: null,
        reference: null,
        amount: null,
        currency: null,
      },
    ],
  });
});
