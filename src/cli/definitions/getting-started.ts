import type { Command } from "commander";
import { command, group } from "../command.ts";

export function addGettingStarted(root: Command): void {
  command(root, "demo", "watch a simulated shop's month, with no configuration, beside a naive handler", {
    examples: ["demo", "demo --for 5m --port 8080", "demo --exit --json"],
    load: () => import("../commands/demo.ts"),
  })
    .option("--exit", "end as soon as the month is over")
    .option("--for <duration>", "end after trading this long in real time (default: until Ctrl-C)")
    .option("--payments <count>", "how many the month has", "1500")
    .option("--days <count>", "how long the month is", "30")
    .option("--port <port>", "on 127.0.0.1; 0 is any free one", "0");

  command(root, "init", "ask which providers you use, and write a configuration and its .env", {
    examples: ["init", "init --providers mpesa --simulated", "init --providers lagos=paystack,dakar=wave --mode live"],
    load: () => import("../commands/init.ts"),
  })
    .option("--providers <list>", "ask nothing: each is PROVIDER or NAME=PROVIDER, with commas between")
    .option("--simulated", "write accounts for `paidonce simulate`, which need no keys")
    .option("--mode <mode>", "test (the default) or live")
    .option("--public-url <url>", "where providers reach this server")
    .option("--port <port>", "the server's port; simulators take the next ones", "8080");

  const add = group(
    root,
    "simulate",
    "run simulated providers, and play the customer",
    () => import("../commands/simulate.ts"),
  );
  const at = (step: Command): Command =>
    step.option("--account <name>", "default: that of the order's last attempt, or the first");
  const sent = (step: Command): Command =>
    at(step).option("--times <count>", "how often each callback is sent; 0 loses it", "1");
  add("serve", "run the server with a simulator for each account", "simulate serve").option(
    "--no-server",
    "only the simulators, for a server that you run yourself",
  );
  sent(
    add(
      "pay [order]",
      "pay an order, which is made and collected if need be",
      "simulate pay --times 3",
      "simulate pay 1042 --amount 500.00 --times 0",
    ),
  ).option("--amount <amount>", "default: what is due");
  sent(add("fail [order]", "have the wallet decline", "simulate fail 1042"));
  sent(add("forge [order]", "send callbacks with the wrong secret, for money that never moved", "simulate forge 1042"));
  sent(
    add(
      "receive",
      "send money that nobody asked for, as at a paybill",
      'simulate receive --amount 300.00 --reference "rent"',
    ),
  )
    .option("--amount <amount>", "in the account's currency")
    .option("--reference <text>", "what the customer types");
  sent(add("refund <receipt>", "have the provider send a payment back", "simulate refund TAB1CD2EF3")).option(
    "--amount <amount>",
    "default: all that is left",
  );
  at(add("payments", "list what was really paid at a simulator", "simulate payments"));

  command(root, "rehearse <account>", "take one small payment, and check that every source shows it", {
    examples: [
      'rehearse nairobi --phone "0700 000 001"',
      "rehearse lagos --currency NGN --email you@example.com --record rehearsal.json",
      "rehearse nairobi --order REHEARSAL-204817 --statement today.xlsx",
    ],
    load: () => import("../commands/rehearse.ts"),
  })
    .option("--phone <number>", "the phone to prompt")
    .option("--email <address>", "where the provider needs one")
    .option("--return-url <url>", "where a payment page sends you afterwards")
    .option("--option <name=value...>", "the provider's own extras")
    .option("--currency <code>", "for an account that takes several")
    .option("--amount <amount>", "default: the smallest whole amount that the provider is known to take")
    .option("--by-reference", "start no attempt: you pay by typing the order's reference, as at a paybill")
    .option("--wait <duration>", "how long you have to pay", "10m")
    .option("--lag <duration>", "how long the other sources have, once one shows the payment", "5m")
    .option("--yes", "do not ask before taking real money")
    .option("--order <reference>", "check an earlier rehearsal again, with no new payment")
    .option("--statement <file>", "with --order: look for the payment in this statement too")
    .option("--record <file>", "save the exchanges, with secrets and personal details replaced");
}
