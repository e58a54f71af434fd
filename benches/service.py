"""Starts `errand serve` on a private cluster, and calls it."""

import json
import os
import re
import select
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

KEY = "benchmark-key-0123456789"


def chrome() -> str:
    """The one Chrome that Errand and its peers all use."""
    names = (os.environ.get("ERRAND_CHROME", ""), "chromium-headless-shell", "chromium", "google-chrome")
    return next(path for name in names if (path := shutil.which(name)))


class Service:
    def __init__(self, folder: Path, port: int, pid: int) -> None:
        self.folder, self.port, self.pid = folder, port, pid
        self.connections = threading.local()

    def call(self, method: str, path: str, body: object = None) -> Any:
        http = vars(self.connections).setdefault("http", HTTPConnection("127.0.0.1", self.port))
        # Between calls, anything to read is the service closing an idle connection.
        if http.sock and select.select([http.sock], [], [], 0)[0]:
            http.close()
        http.request(method, path, json.dumps(body).encode() if body else None, {"Authorization": f"Bearer {KEY}"})
        reply = http.getresponse()
        text = reply.read()
        assert reply.status < 300, text
        return json.loads(text)

    def attempt(self, spec: object) -> Any:
        """The task, once it has ended or paused."""
        task = self.call("POST", "/v1/tasks?wait=60", spec)
        while task["status"] in ("queued", "running"):
            task = self.call("GET", f"/v1/tasks/{task['id']}?wait=60")
        return task

    def run(self, url: str, steps: list[Any], **more: object) -> Any:
        """The task, which has to succeed."""
        task = self.attempt({"url": url, "steps": steps, **more})
        assert task["status"] == "succeeded", task
        return task

    def journal(self, task: Any, kind: str | None = None) -> list[Any]:
        path = f"/v1/tasks/{task['id']}/journal?limit=1000"
        pages = [self.call("GET", path)]
        while after := pages[-1]["next"]:
            pages.append(self.call("GET", f"{path}&after={after}"))
        return [entry for page in pages for entry in page["items"] if kind in (None, entry["kind"])]


def ending(task: Any) -> str:
    """Why a task ended or paused, in its own words."""
    why = task["stop"] or task["pause"]
    return f"{task['status']}, {why.get('code') or why.get('reason') or why.get('kind')}: {why.get('message')}"


@contextmanager
def serve(*flags: str, **variables: str) -> Iterator[Service]:
    with tempfile.TemporaryDirectory(prefix="errand-bench-", dir="/tmp") as folder:
        settings = {k: v for k, v in os.environ.items() if k in ("PATH", "ERRAND_POSTGRES_BIN", "ERRAND_NO_SANDBOX")}
        settings |= variables
        command = [os.environ["ERRAND_BIN"], "serve", "--listen=127.0.0.1:0", f"--data-dir={folder}"]
        command += [f"--api-key={KEY}", "--allow-private=127.0.0.1", *flags]
        log = Path(folder, "log")
        process = subprocess.Popen(command, env={**settings, "ERRAND_CHROME": chrome()}, stderr=log.open("w"))
        try:
            while not (listening := re.search(r"http://127\.0\.0\.1:(\d+)", log.read_text())):
                assert process.poll() is None, log.read_text()
                time.sleep(0.05)
            yield Service(Path(folder), int(listening[1]), process.pid)
        finally:
            process.terminate()
            process.wait()
