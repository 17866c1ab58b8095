"""Ships each paid order once, however often paidonce delivers its event."""

import base64
import hmac
import json
import os
import sqlite3
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = base64.b64decode(os.environ["SHOP_WEBHOOK_SECRET"].removeprefix("whsec_"))
MAX_AGE_SECONDS = 300
MAX_BODY_BYTES = 1_000_000


def is_signed(headers, body):
    """Standard Webhooks: an HMAC of the id, the time and the exact bytes. A rotation sends several."""
    event_id, sent = headers.get("webhook-id", ""), headers.get("webhook-timestamp", "")
    digest = hmac.digest(KEY, f"{event_id}.{sent}.".encode() + body, "sha256")
    expected = b"v1," + base64.b64encode(digest)
    given = headers.get("webhook-signature", "").encode().split()
    return any(hmac.compare_digest(expected, each) for each in given) and abs(time.time() - int(sent)) <= MAX_AGE_SECONDS


def ship_once(event):
    """The record of the event and the shipment commit together, or not at all."""
    with closing(sqlite3.connect("shop.db")) as db, db:
        record = "insert into paidonce_handled values ('ship', ?) on conflict (subscriber, event_id) do nothing"
        if db.execute(record, [event["id"]]).rowcount == 0:
            return "duplicate"
        order = event["data"]["order"]
        db.execute("insert into shipments values (?, ?)", [order["reference"], order["amountPaid"]])
        return "shipped"


class Receiver(BaseHTTPRequestHandler):
    timeout = 10

    def do_POST(self):
        length = self.headers.get("content-length", "")
        if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
            return self.send_error(413)
        body = self.rfile.read(int(length))
        if not is_signed(self.headers, body):
            return self.send_error(401)
        event = json.loads(body)
        # If this raises, there is no answer, and paidonce sends the event again.
        if event["type"] == "order.paid":
            print(ship_once(event), event["data"]["order"]["reference"], flush=True)
        self.send_response(204)
        self.end_headers()


with closing(sqlite3.connect("shop.db")) as db:
    db.executescript("""
        create table if not exists shipments (reference text not null, amount text not null);
        create table if not exists paidonce_handled (
            subscriber text not null,
            event_id text not null,
            primary key (subscriber, event_id)
        );
    """)

server = ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", 3000))), Receiver)
print(f"Listening on http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
