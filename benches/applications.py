"""Starts the applications of apps/, and judges a run by the data that it leaves."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from uuid import uuid4

from apps.sample import Data

# By table and key, the fields that a run should set, or None for a row that it should delete.
Changes = dict[tuple[str, str], dict[str, Any] | None]


class Copy:
    """An application with data of its own."""

    def __init__(self, port: int) -> None:
        self.port, self.name = port, uuid4().hex[:8]
        self.url = f"http://127.0.0.1:{port}/{self.name}/"
        self.before = self.data()

    def data(self) -> Data:
        http = HTTPConnection("127.0.0.1", self.port)
        http.request("GET", f"/{self.name}/data")
        data: Data = json.load(http.getresponse())
        http.close()
        return data

    def faults(self, changes: Changes) -> list[str]:
        """Each row that is not as it should be, so that a change too many counts as much as one too few."""
        wanted, found = by_row(self.before), by_row(self.data())
        for key, fields in changes.items():
            wanted[key] = None if fields is None else {**(wanted.get(key) or {}), **fields}
        wrong = [key for key in {**wanted, **found} if wanted.get(key) != found.get(key)]
        return [f"{key[1]} is {found.get(key)}, not {wanted.get(key)}" for key in wrong]


def by_row(data: Data) -> Changes:
    return {(table, key): row for table, rows in data.items() for key, row in rows.items()}


@contextmanager
def start(name: str) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="errand-bench-") as folder:
        log = Path(folder, "log")
        command = [sys.executable, "-m", f"apps.{name}", str(port)]
        settings = {**os.environ, "PYTHONPATH": str(Path(__file__).resolve().parent)}
        process = subprocess.Popen(command, cwd=folder, env=settings, stdout=log.open("w"), stderr=subprocess.STDOUT)
        try:
            while not listens(port):
                assert process.poll() is None, log.read_text()
                time.sleep(0.1)
            yield port
        finally:
            process.kill()
            process.wait()


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(names: Iterable[str]) -> Iterator[dict[str, int]]:
    """The port of each."""
    with ExitStack() as stack:
        yield {name: stack.enter_context(start(name)) for name in set(names)}
