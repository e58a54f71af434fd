"""Compares the controls that Errand sees with those in Chrome's own accessibility tree.

Each argument is an HTML file, or an address on 127.0.0.1. Only a page's main frame is compared.
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright
from service import chrome, serve

ROLES = (
    "button|link|checkbox|radio|switch|tab|option|menuitem\\w*|treeitem|textbox|searchbox|combobox|slider|spinbutton"
)
# What a person can see: something of it is drawn, and a press there would not be taken by a box that hides it.
VISIBLE_BOX = """function () {
    if (!this.checkVisibility?.({visibilityProperty: true, opacityProperty: true}) || this.closest("select option")) return null;
    const {x, y, width, height} = this.getBoundingClientRect();
    if (width < 2 || height < 2 || x + width <= 0 || y + height <= 0) return null;
    for (let outer = this; outer; outer = outer.parentElement) {
        const [style, box] = [getComputedStyle(outer), outer.getBoundingClientRect()];
        if (style.overflow === "hidden" && outer !== document.body && (box.width < 2 || box.height < 2)) return null;
    }
    return this.getRootNode().host?.localName === "input" ? null : {x, y, width, height};
}"""


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def running_chrome() -> Iterator[str]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        flags = ["--headless", "--no-sandbox", "--remote-debugging-port=0", f"--user-data-dir={profile}"]
        process = subprocess.Popen([chrome(), *flags], stderr=subprocess.DEVNULL, start_new_session=True)
        try:
            port = Path(profile, "DevToolsActivePort")
            while not (port.exists() and port.read_text()):
                assert process.poll() is None, "Chrome did not start"
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port.read_text().split()[0]}"
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def chromes_controls(page: Any) -> list[tuple[str, str, Any]]:
    """The role, name and box of each one that is visible and enabled."""
    session, controls = page.context.new_cdp_session(page), []
    for node in session.send("Accessibility.getFullAXTree")["nodes"]:
        role = node.get("role", {}).get("value", "")
        is_disabled = any(each["name"] == "disabled" and each["value"]["value"] for each in node.get("properties", []))
        if re.fullmatch(ROLES, role) and not node["ignored"] and not is_disabled:
            element = session.send("DOM.resolveNode", {"backendNodeId": node["backendDOMNodeId"]})["object"]
            call = {"objectId": element["objectId"], "functionDeclaration": VISIBLE_BOX, "returnByValue": True}
            if box := session.send("Runtime.callFunctionOn", call)["result"].get("value"):
                controls.append((role, node["name"]["value"], box))
    return controls


def letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def compare(theirs: list[tuple[str, str, Any]], ours: list[Any]) -> Counter[str]:
    """Controls are paired by their boxes, so neither name nor role has a say in it."""
    tally: Counter[str] = Counter()
    for role, name, box in theirs:
        there = [control for control in ours if all(abs(control["box"][side] - box[side]) <= 2 for side in box)]
        same_name = any(letters(control["name"]) == letters(name) for control in there)
        same_role = any(control["role"] == role for control in there)
        tally.update(listed=1, seen=bool(there), same_role=same_role)
        tally.update(named=bool(letters(name)), same_name=bool(letters(name)) and same_name)
        if not there or not same_role or (letters(name) and not same_name):
            print(
                f"  Chrome: {role} {name!r:.70} at {[round(side) for side in box.values()]}; Errand: {[(each['role'], each['name'][:70]) for each in there]}"
            )
    return tally


def main(pages: list[str]) -> None:
    files = ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory="/"))
    threading.Thread(target=files.serve_forever, daemon=True).start()
    tally: Counter[str] = Counter()
    with running_chrome() as address, serve(f"--chrome={address}") as errand, sync_playwright() as playwright:
        for name in pages:
            url = name if "://" in name else f"http://127.0.0.1:{files.server_port}{Path(name).absolute()}"
            # The step lacks its input, so the task pauses and both can read the very same tab.
            task = errand.call("POST", "/v1/tasks?wait=60", {"url": url, "steps": [{"click": "${later}"}]})
            time.sleep(1)
            browser = playwright.chromium.connect_over_cdp(address)
            theirs = chromes_controls(next(tab for each in browser.contexts for tab in each.pages if tab.url == url))
            print(f"{name}: {len(theirs)} controls")
            tally += compare(theirs, errand.call("GET", f"/v1/tasks/{task['id']}/screen")["controls"])
            browser.close()
            errand.call("POST", f"/v1/tasks/{task['id']}/cancel")
    print(f"\nOn {len(pages)} pages Chrome lists {tally['listed']} visible, enabled controls. Errand sees", end=" ")
    print(f"{tally['seen']}, {tally['same_role']} in the same role, and {tally['same_name']} of the", end=" ")
    print(f"{tally['named']} that have a name by the same name.")
    sys.exit(tally["seen"] < tally["listed"])


if __name__ == "__main__":
    main(sys.argv[1:])
