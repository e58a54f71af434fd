"""Serves MiniWoB++ so that a page plays the one episode that its address names, with no timer, and reports its reward.

The pages are those of the PyPI package miniwob (MIT licence), kept by the Farama Foundation: MiniWoB by Shi and
others (2017), extended to MiniWoB++ by Liu, Guu, Pasupat, Shi and Liang (2018).
"""

import random
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import sync_playwright
from service import chrome

HTML = Path(str(distribution("miniwob").locate_file("miniwob/html")))
KINDS = sorted(page.stem for page in HTML.glob("miniwob/*.html"))
# Some utterances are worded in the browser's locale and zone.
LOCALE, ZONE = "en-US", "UTC"
PLAY = """
<style>#sync-task-cover, #reward-display, #click-canvas { display: none !important }</style>
<script>
window.addEventListener("load", function () {
  var close = core.endEpisode;
  core.EPISODE_MAX_TIME = 2 ** 31 - 1;
  core.countdownTimer = function () {};
  core.startEpisode = function () {};
  core.endEpisode = function () {
    close.apply(core, arguments);
    // Synchronous, so that it has arrived before the task can end.
    var request = new XMLHttpRequest();
    request.open("GET", "/reward" + location.search + "&raw=" + WOB_RAW_REWARD_GLOBAL, false);
    request.send();
  };
  Math.seedrandom(new URLSearchParams(location.search).get("seed"));
  core.startEpisodeReal();
});
</script>
"""


def draw(seed: int, count: int) -> list[str]:
    """A larger count only adds kinds."""
    return random.Random(seed).sample(KINDS, len(KINDS))[:count]


class Handler(SimpleHTTPRequestHandler):
    server: "Episodes"

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        if address.path == "/reward":
            query = parse_qs(address.query)
            self.server.rewards.setdefault(query["kind"][0], float(query["raw"][0]))
            self.reply("")
        elif (kind := Path(address.path).stem) in KINDS and address.path.endswith(".html"):
            page = (HTML / "miniwob" / f"{kind}.html").read_text()
            # An icon has no size while the picture for its hover is on the way, and a click would miss it.
            pictures = "".join(f"<img hidden src={src}>" for src in re.findall(r"url\(([^)]*-hover\.png)\)", page))
            self.reply(page + pictures + PLAY)
        else:
            super().do_GET()

    def reply(self, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_: Any) -> None:
        pass


class Episodes(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, seed: int) -> None:
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=str(HTML)))
        self.seed = seed
        # Only the first counts, so that loading the page again gives no second try.
        self.rewards: dict[str, float] = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def url(self, kind: str) -> str:
        return f"http://127.0.0.1:{self.server_port}/miniwob/{kind}.html?seed={self.seed}&kind={kind}"

    def utterances(self, kinds: list[str]) -> dict[str, str]:
        found = {}
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=chrome()).new_page(locale=LOCALE, timezone_id=ZONE)
            for kind in kinds:
                page.goto(self.url(kind))
                said = page.evaluate("core.getUtterance()")
                found[kind] = said if isinstance(said, str) else said["utterance"]
        self.rewards.clear()
        return found

    def handle_error(self, *_: Any) -> None:
        """A context that closes resets its connections."""
