"""The pages that the benchmarks run on, and a stand-in for Jev, on one loopback port."""

import json
import threading
import time
from http.server import ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

from handler import TextHandler

JEV_SECONDS = 0.2
GOODS = ("Steel kettle", "Glass kettle", "Travel kettle", "Copper kettle")
MENU = "<nav>" + " ".join(f"<a href='/?aisle={n}'>Aisle {n}</a>" for n in range(20)) + "</nav>"
SHOP = {
    "/": "<h1>Shop</h1><form action=/results><label>Search <input name=q type=search></label></form>",
    "/results": "<h1>Results</h1><ul>"
    + "".join(f"<li><a href=/product>{name}</a> <b>£{20 + n}.00</b></li>" for n, name in enumerate(GOODS))
    + "</ul>",
    "/product": """<h1>Glass kettle</h1><form method=post action=/basket>
        <label>Colour <select name=colour><option>Clear<option>Smoke</select></label>
        <label><input type=checkbox name=wrap> Gift wrap</label> <button>Add to basket</button></form>""",
    "/basket": "<h1>Basket</h1><p>Total: <b id=total>£21.00</b></p><a href=/checkout>Checkout</a>",
    "/checkout": """<h1>Delivery</h1><p>Total: £21.00</p><form method=post action=/thanks>
        <label>Name <input name=name></label> <label>Postcode <input name=postcode></label>
        <button>Place your order</button></form>""",
    "/thanks": "<h1>Order confirmed</h1>",
    "/counter": "<p>Count: <b id=n>0</b></p><button onclick='n.textContent++'>Onward</button>",
}
# Ten elements, two of them controls.
CARD = """<div class=card><h3><a href='/product?n={0}'>Item {0}</a></h3><p>Made in <b>batch {0}</b></p>
<div><span>£{0}.50</span> <small>each</small></div><div><button>Add</button></div></div>"""
LEDGER_ROWS = 100
# Tells the server once the page has its layout, which is no part of a look.
LAID_OUT = """<script>document.body.offsetHeight;
const told = new XMLHttpRequest(); told.open("GET", "/laid-out", false); told.send()</script>"""


def ledger_entry(n: int) -> tuple[str, str, float]:
    return f"E-{n + 1}", f"Account {n % 37}", n * 7 % 900 + 0.25


def ledger(page: int, pages: int) -> str:
    entries = map(ledger_entry, range((page - 1) * LEDGER_ROWS, page * LEDGER_ROWS))
    rows = "".join(f"<tr><td>{entry}<td>{account}<td>{amount}" for entry, account, amount in entries)
    onward = f"<a rel=next href='/ledger?pages={pages}&page={page + 1}'>Next</a>" if page < pages else ""
    head = "<thead><tr><th>Entry<th>Account<th>Amount</thead>"
    return f"<h1>Ledger</h1><table>{head}<tbody>{rows}</table><nav>Page {page} of {pages} {onward}</nav>"


def answer(name: str, question: Any) -> object:
    if question["type"] == "noul":
        return {"type": "noul", "noul": 0.97 if name == "fits" else 0.02}
    choice = next(option for option, about in question["criteria"].items() if "Onward" in str(about))
    return {"type": "choice", "choice": choice, "confidence": 0.9, "probabilities": {choice: 0.98}}


class Handler(TextHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1
    server: "Site"

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        if address.path == "/":
            self.server.opened_at = time.perf_counter()
        if address.path == "/laid-out":
            self.server.laid_out_at = time.time()
        query = parse_qs(address.query)
        elements = int(query.get("elements", ["0"])[0])
        body = SHOP.get(address.path, "") + "".join(map(CARD.format, range(elements // 10)))
        if "tell" in query:
            body += LAID_OUT
        if address.path == "/ledger":
            body = ledger(int(query.get("page", ["1"])[0]), int(query["pages"][0]))
        self.reply("text/html", f"<!doctype html><html lang=en><link rel=icon href=data:,>{MENU}<main>{body}</main>")

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path != "/v1/systemone":
            self.server.posted.append(body.decode())
            return self.do_GET()
        time.sleep(JEV_SECONDS)
        answers = {name: answer(name, question) for name, question in json.loads(body)["questions"].items()}
        usage = {"input_tokens": len(body) // 4, "output_tokens": 9}
        self.reply("application/json", json.dumps({"model": "stand-in", "usage": usage, "answers": answers}))


class Site(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.opened_at = 0.0
        self.laid_out_at = 0.0
        self.posted: list[str] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_: Any) -> None:
        """A context that closes resets its connections."""
