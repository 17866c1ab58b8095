// A subscriber's endpoint that does nothing but count.
import { createServer } from "node:http";

let received = 0;
createServer((request, response) => {
  if (request.method === "POST") received++;
  request.resume().on("end", () => response.end(String(received)));
}).listen(Number(process.argv[2]), "127.0.0.1");
