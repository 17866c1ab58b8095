import { simulate } from "paidonce/testing";
import { dakar } from "./account.js";

const wave = await simulate("wave", { settings: dakar, port: Number(new URL(dakar.baseUrl).port) });
wave.connect({ url: process.env.PUBLIC_URL, account: "dakar" });
console.log(`Wave is at ${wave.baseUrl}`);
