import type { Command } from "commander";
import { group, audited } from "../command.ts";

const TIME = "an ISO 8601 time with its zone";

export function addRecords(root: Command): void {
  addOrders(root);
  addPayments(root);
  addCases(root);
  addJobs(root);
}

function paged(list: Command): Command {
  return list
    .option("--limit <count>", "at most this many, up to 1000", "50")
    .option("--after <cursor>", "go on from the last page");
}

function addOrders(root: Command): void {
  const add = group(root, "orders", "list, create, change and collect orders", () => import("../commands/orders.ts"));
  paged(add("list", "list orders, newest first", "orders --status partially_paid")).option(
    "--status <status>",
    "open, pending, partially_paid, paid, refunded, expired or cancelled",
  );
  add("show <reference>", "show an order with its attempts, payments and callbacks", "orders show 1042");
  add(
    "create <reference> <amount> <currency>",
    'create an order; the amount "open" takes any number of payments',
    "orders create 1042 1450.00 KES",
    "orders create wallet-7 open XOF",
  )
    .option("--expires-at <time>", TIME)
    .option("--metadata <json>", "a JSON object that comes back in events");
  audited(add("amend <reference>", "change an unpaid order", "orders amend 1042 --amount 1300.00 --note discount"))
    .option("--amount <amount>", "the new amount")
    .option("--expires-at <time>", `${TIME}, or "never"`);
  audited(add("cancel <reference>", "cancel an order", 'orders cancel 1042 --note "Out of stock"'));
  add("check <reference>", "ask the providers about an order now", "orders check 1042");
  add("collect <reference>", "ask the customer to pay", 'orders collect 1042 --account nairobi --phone "0700 000 001"')
    .requiredOption("--account <name>", "the account to collect through")
    .option("--phone <number>", "national or international")
    .option("--email <address>", "where the provider needs one")
    .option("--return-url <url>", "where a payment page sends the customer afterwards")
    .option("--amount <amount>", "a part (default: what is due)")
    .option("--provider-ref <id>", "follow a payment that the shop started itself")
    .option("--key <key>", "a repeat with the same key prompts nobody; give a new one to ask again", "command");
}

function addPayments(root: Command): void {
  const add = group(
    root,
    "payments",
    "find, book, assign, void and refund payments",
    () => import("../commands/payments.ts"),
  );
  const filtered = (list: Command): Command =>
    paged(list)
      .option("--account <name>", "only this account's")
      .option("--order <reference>", "only this order's")
      .option("--state <state>", "applied, unmatched, other, walk_in or voided")
      .option("--receipt <receipt>", "confirmed, inferred, or none for what is still provisional");
  filtered(add("list", "list payments, newest first", "payments --state unmatched"));
  filtered(
    add("search <text>", "find payments by receipt, reference, phone number or amount", "payments search TAB1CD2EF3"),
  );
  add("show <payment>", "show a payment, by its id or its receipt", "payments show TAB1CD2EF3");
  audited(
    add(
      "book <account> <receipt> <amount> <currency>",
      "book a payment that you saw in the provider's portal",
      'payments book nairobi TAB1CD2EF3 1450.00 KES --order 1042 --note "Seen in the portal"',
    ),
  )
    .option("--order <reference>", "the order that it pays")
    .option("--paid-at <time>", TIME)
    .option("--attempt <id>", "it is the payment of this attempt")
    .option("--another", "it is a further payment, and none of those that the order has");
  audited(add("assign <payment> <order>", "give unmatched money to an order", "payments assign TAB1CD2EF3 1042"));
  audited(
    add("unassign <payment>", "take a payment off its order", 'payments unassign TAB1CD2EF3 --note "Wrong order"'),
  );
  audited(
    add("void <payment>", "take a provisional payment out of the books", 'payments void TAB1CD2EF3 --note "Mistyped"'),
  );
  audited(
    add(
      "refund <payment>",
      "record money that you sent back; this sends none",
      "payments refund TAB1CD2EF3 --amount 200.00",
    ),
  )
    .option("--amount <amount>", "a part (default: all that is left)")
    .option("--transaction-id <id>", "the provider's id of the refund")
    .option("--another", "it is a further refund, and none of those that the payment has")
    .option("--key <key>", "a repeat with the same key records nothing; give a new one for a further refund");
}

function addCases(root: Command): void {
  const add = group(root, "cases", "see and resolve what needs a person", () => import("../commands/cases.ts"));
  paged(add("list", "list cases, newest first; exits 1 if it lists an open one", "cases --kind unmatched"))
    .option("--state <state>", "open, resolved or all", "open")
    .option("--kind <kind>", "such as unmatched, short or conflict")
    .option("--account <name>", "only this account's");
  add("show <id>", "show a case", "cases show ID");
  audited(
    add(
      "resolve <id>",
      "say that a case is dealt with; this moves no money",
      'cases resolve ID --note "Customer called"',
    ),
  );
}

function addJobs(root: Command): void {
  const add = group(
    root,
    "jobs",
    "see, retry and replay deliveries to subscribers",
    () => import("../commands/jobs.ts"),
  );
  const bulk = (act: Command): Command =>
    audited(act)
      .option("--all", "every dead letter")
      .option("--held", "with --all, every job that a restore has held instead")
      .option("--subscriber <name>", "with --all, only this subscriber's");
  paged(add("list", "list deliveries; exits 1 if it lists a dead letter", "jobs --state dead"))
    .option("--state <state>", "such as queued or dead")
    .option("--subscriber <name>", "only this subscriber's")
    .option("--order <reference>", "only this order's");
  bulk(
    add(
      "retry [ids...]",
      "give dead letters all of their tries again",
      "jobs retry 41 42",
      "jobs retry --all --subscriber shop",
    ),
  );
  bulk(
    add(
      "discard [ids...]",
      "give up on dead letters",
      'jobs discard 41 --note "Shipped by hand"',
      "jobs discard --all",
    ),
  );
  add("subscribers", "list the stored subscribers", "jobs subscribers");
  audited(
    add("replay <subscriber>", "deliver past events again, under the same ids", "jobs replay shop --after 0"),
  ).requiredOption("--after <cursor>", "a cursor of the event list; 0 replays everything");
  audited(
    add(
      "remove <subscriber>",
      "end a subscriber that has left the configuration, and discard its jobs",
      "jobs remove shop",
    ),
  );
}
