// A shop that embeds the library, with workers on.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createPaidOnce } from "./built.ts";

const settings = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"));
let handled = 0;
const pay = await createPaidOnce({
  ...settings,
  workers: true,
  subscribers: { shop: { events: ["order.paid"], handle: () => handled++ } },
});
await pay.start();

createServer((request, response) => {
  if (request.url === "/finished") response.end(String(handled));
  else void (request.url?.startsWith("/hooks/") ? pay.hooks : pay.admin).node(request, response);
}).listen(Number(settings.listen.split(":")[1]), "127.0.0.1");
