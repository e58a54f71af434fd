"""Lets a person or another model stand in for Jev and the LLM, seeing only each request.

    python3 benches/relay.py serve       # prints the variables to export wherever the other commands run
    benches/run goals --seconds 7200     # unset ERRAND_LLM_* for Jev alone
    python3 benches/relay.py pending     # waits for requests, and prints every one that has no answer
    echo '{"j1": {"target": "c4", "fits": true}, "c2": {"steps": []}}' | python3 benches/relay.py answer

A request is held open until it is answered, so the service has to wait that long: ERRAND_JEV_TIMEOUT_SECONDS and
ERRAND_LLM_TIMEOUT_SECONDS, which are among the printed variables, and the goal's own --seconds.

An answer for Jev maps a question's id to an option, [option, probability], a probability, true or false; for a box,
to {top, bottom, left, right}. An option alone gets 0.9. A question left out is "no" or the option `none`, or a toss-up
if there is no such option. An answer for chat is the JSON that the model would write. A token is four bytes.

Prompts and other boilerplate are printed once, as <text1>…</text1>, and after that as <text1>. A new reader passes
--afresh. A picture is printed as the path of a file.
"""

import argparse
import json
import os
import re
import select
import sys
import threading
import time
from dataclasses import dataclass, field
from http.client import HTTPConnection
from http.server import ThreadingHTTPServer
from itertools import count
from typing import Any

from handler import TextHandler
from relay_wire import Wording, chat_reply, jev_reply

WIRES = {"/v1/systemone": "j", "/v1/chat/completions": "c"}
PATIENCE = 3600
# A picture counts as a thousand tokens, and not as its bytes.
PICTURE, PICTURE_COST = re.compile(rb"[A-Za-z0-9+/=]{2000,}"), b"." * 4000
# Goals that run at once ask at nearly the same time, and a reader would rather have them together.
GATHER = 1.5


@dataclass
class Held:
    request: Any
    size: int
    reply: object = None
    answered: threading.Event = field(default_factory=threading.Event)


class Handler(TextHandler):
    server: "Relay"

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/exchange":
            self.reply("text/plain", self.server.exchange(**json.loads(body)))
        elif self.path in WIRES:
            size = len(PICTURE.sub(PICTURE_COST, body))
            self.hold(f"{WIRES[self.path]}{next(self.server.numbers)}", Held(json.loads(body), size))
        else:
            self.send_error(404)

    def hold(self, name: str, held: Held) -> None:
        self.server.held[name] = held
        while not held.answered.wait(0.5):
            # The request was read whole, so anything more to read is the service hanging up.
            if select.select([self.connection], [], [], 0)[0]:
                self.server.held.pop(name, None)
                return
        self.reply("application/json", json.dumps(held.reply))


class Relay(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.held: dict[str, Held] = {}
        self.numbers = count(1)
        self.wording = Wording()

    def answer(self, name: str, given: Any) -> None:
        if not (held := self.held.get(name)):
            raise ValueError("no such request is waiting")
        held.reply = jev_reply(held.request, held.size, given) if name[0] == "j" else chat_reply(held.size, given)
        self.held.pop(name, None)
        held.answered.set()

    def exchange(self, answers: dict[str, Any], wait: float, most: int | None, afresh: bool) -> str:
        lines = []
        for name, given in answers.items():
            try:
                self.answer(name, given)
            except (ValueError, TypeError, AttributeError) as fault:
                lines.append(f"! The answer to {name} was not taken: {fault}")
        until = time.monotonic() + wait
        while not self.held and time.monotonic() < until:
            time.sleep(0.1)
        time.sleep(GATHER)
        if afresh:
            self.wording = Wording()
        waiting = list(self.held.items())
        for name, held in waiting[:most]:
            lines += [f"=== {name}", *(self.wording.jev if name[0] == "j" else self.wording.chat)(held.request)]
        return "\n".join([*lines, f"=== {len(waiting)} waiting"])


def serve() -> None:
    relay = Relay()
    url = f"http://127.0.0.1:{relay.server_port}"
    print(f"export RELAY_PORT={relay.server_port}")
    print(f"export TYPESAFE_BASE_URL={url} ERRAND_JEV_TIMEOUT_SECONDS={PATIENCE}")
    print(f"export ERRAND_LLM_BASE_URL={url}/v1 ERRAND_LLM_MODEL=stand-in ERRAND_LLM_TIMEOUT_SECONDS={PATIENCE}")
    print("export ERRAND_LLM_VISION_MODEL=stand-in  # only for a reader that can see pictures")
    sys.stdout.flush()
    relay.serve_forever()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["serve", "pending", "answer"])
    parser.add_argument("--port", type=int, default=os.environ.get("RELAY_PORT"), help="by default RELAY_PORT")
    parser.add_argument("--wait", type=float, default=30, help="the most seconds to wait for a request")
    parser.add_argument("--most", type=int, help="prints only so many requests, the oldest")
    parser.add_argument("--afresh", action="store_true", help="prints boilerplate in full once more")
    options = parser.parse_args()
    if options.command == "serve":
        return serve()
    if not options.port:
        parser.error("export the RELAY_PORT that `serve` printed, or pass --port")
    try:
        answers = dict(json.load(sys.stdin)) if options.command == "answer" else {}
    except (ValueError, TypeError) as fault:
        parser.error(f"standard input is not a JSON object: {fault}")
    body = {"answers": answers, "wait": options.wait, "most": options.most, "afresh": options.afresh}
    http = HTTPConnection("127.0.0.1", options.port)
    http.request("POST", "/exchange", json.dumps(body))
    print(http.getresponse().read().decode())


if __name__ == "__main__":
    main()
