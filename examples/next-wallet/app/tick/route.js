import { paidOnce } from "../../wallet.js";

// Call this every minute. It retries handlers, and finds payments whose callbacks were lost.
export async function GET(request) {
  const secret = process.env.CRON_SECRET;
  if (!secret || request.headers.get("authorization") !== `Bearer ${secret}`)
    return new Response(null, { status: 401 });
  const pay = await paidOnce();
  return Response.json(await pay.tick({ budgetMs: 8000 }));
}
