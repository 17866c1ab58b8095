import { after } from "next/server";
import { paidOnce } from "../../../wallet.js";

// `after` keeps the function alive while the callback's lookup and handlers run.
export async function POST(request) {
  const pay = await paidOnce();
  return pay.hooks.fetch(request, { waitUntil: after });
}
