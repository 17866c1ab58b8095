import { PaidOnceError } from "paidonce";
import { owner, paidOnce } from "../../wallet.js";

export async function POST(request) {
  const pay = await paidOnce();
  const amount = (await request.formData()).get("amount");
  const reference = crypto.randomUUID();
  try {
    await pay.orders.create({ reference, amount, currency: "XOF", metadata: { owner } });
    const { redirectUrl } = await pay.attempts.create(reference, {
      account: "dakar",
      returnUrl: process.env.RETURN_URL,
      idempotencyKey: reference,
    });
    if (!redirectUrl) return new Response("Wave did not answer. Try again.", { status: 502 });
    return Response.redirect(redirectUrl, 303);
  } catch (error) {
    if (error instanceof PaidOnceError) return new Response(error.detail, { status: 400 });
    throw error;
  }
}
