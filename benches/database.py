"""Measures what a large database and many waiting clients cost the service.

It starts two services, each on a private cluster, fills one, and times both turn by turn. It needs psql and pgbench,
and about 2 GB under /tmp.
"""

import re
import resource
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median

from service import KEY, Service, serve

TASK = {"url": "https://shop.example", "steps": [{"click": "Add to basket"}, {"verify": {"text": "Added"}}]}
PAGE = 20
ROUNDS = 15
WAITERS = 1000

# Copies of a task that the service made. Their ids sort by age, as real ones do.
COPY = """
INSERT INTO tasks (id, tenant, status, created_at, ended_at, deadline, stop, summary, shown_spec, limits, spec)
SELECT 'task_00' || lpad(to_hex(n), 24, '0'), tenant, '{status}', now() - interval '1 day' + n * interval '1 ms',
    {ending}, summary, shown_spec, limits, spec
FROM (SELECT * FROM tasks ORDER BY id DESC LIMIT 1) model, generate_series({first}, {last}) n
"""
ENDED = """now(), NULL, '{"reason": "completed", "message": "Done.", "resumable": false}'"""
QUEUED = "NULL, now() + interval '1 day', NULL"

# One task joins the queue, the oldest is claimed and that one is erased, so the queue keeps its length.
CYCLE = """
INSERT INTO tasks (id, tenant, deadline, summary, shown_spec, limits)
    SELECT 'task_' || md5(random()::text), tenant, now() + interval '1 day', summary, shown_spec, limits
    FROM tasks WHERE id = 'task_' || lpad('1', 26, '0');
SELECT id FROM claim_task('benchmark', interval '1 minute', NULL);
DELETE FROM tasks WHERE worker = 'benchmark';
"""


class Database:
    def __init__(self, service: Service) -> None:
        self.port, self.call = service.port, service.call
        self.postgres = [f"--host={service.folder / 'postgres'}", "--port=5432", "--username=errand", "postgres"]

    def sql(self, statement: str) -> str:
        return subprocess.check_output(["psql", "-XAtc", statement, *self.postgres], text=True).strip()

    def fill(self, ended: int, queued: int) -> None:
        self.call("POST", "/v1/tasks", TASK)
        self.sql(COPY.format(status="succeeded", ending=ENDED, first=1, last=ended))
        self.sql(COPY.format(status="queued", ending=QUEUED, first=ended + 1, last=ended + queued))
        self.sql("VACUUM ANALYZE")
        self.sql("CHECKPOINT")

    def get_ms(self, path: str) -> float:
        times = []
        for _ in range(30):
            began = time.perf_counter()
            self.call("GET", path)
            times.append(time.perf_counter() - began)
        return median(times) * 1000

    def claim_ms(self) -> float:
        command = ["pgbench", "--no-vacuum", "-M", "prepared", "-r", "-t", "200", "-f", "-", *self.postgres]
        report = subprocess.check_output(command, input=CYCLE, text=True)
        return float(re.findall(r"([\d.]+) .*claim_task", report)[0])


def compare(name: str, measure: Callable[[Database], float], empty: Database, full: Database) -> None:
    rounds = [(measure(empty), measure(full)) for _ in range(ROUNDS)]
    before, after = (median(column) for column in zip(*rounds, strict=True))
    print(f"| {name} | {before:.2f} ms | {after:.2f} ms | {after / before:.2f}x |", flush=True)


def wait_in_numbers(api: Database) -> None:
    """Half are long polls and half streams, each on a task of its own."""
    tasks = api.call("GET", f"/v1/tasks?status=queued&limit={WAITERS}")["items"]
    waiters = []
    for number, task in enumerate(tasks):
        waiter = socket.create_connection(("127.0.0.1", api.port), timeout=60)
        target = f"/v1/tasks/{task['id']}{'/events' if number % 2 else '?wait=60'}"
        head = f"GET {target} HTTP/1.1\r\nHost: errand\r\nAuthorization: Bearer {KEY}\r\nConnection: close\r\n\r\n"
        waiter.sendall(head.encode())
        waiters.append(waiter)
    time.sleep(3)
    count = """SELECT count(*), count(*) FILTER (WHERE state <> 'idle' AND state_change < now() - interval '1 second')
        FROM pg_stat_activity WHERE application_name = 'errand'"""
    connections, held = api.sql(count).split("|")
    beside = api.get_ms(f"/v1/tasks/{tasks[0]['id']}")
    woken = 0
    for task, waiter in zip(tasks, waiters, strict=True):
        api.call("POST", f"/v1/tasks/{task['id']}/cancel")
        with waiter:
            woken += b'"cancelled"' in waiter.makefile("rb").read()
    print(f"\n{len(waiters)} waiting long polls and streams: {connections} connections open, {held} of them held.")
    print(f"A poll beside them took {beside:.2f} ms, and {woken} of them were told of their task's end.")


def main(ended: int = 1_000_000, queued: int = 10_000) -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8192), most))
    with serve("--roles=api") as first, serve("--roles=api") as second:
        empty, full = Database(first), Database(second)
        # Even the empty one needs a page of each kind, or its lists would have less to send.
        empty.fill(PAGE + 1, PAGE + 1)
        full.fill(ended, queued)
        print(f"| | Empty | {ended:,} ended, {queued:,} queued | Ratio |\n|---|---|---|---|")
        for name, path in [
            ("Poll", f"/v1/tasks/task_{PAGE:026x}"),
            ("List", f"/v1/tasks?limit={PAGE}"),
            ("List the queued", f"/v1/tasks?limit={PAGE}&status=queued"),
            ("List the succeeded", f"/v1/tasks?limit={PAGE}&status=succeeded"),
            ("List pauses, with none open", "/v1/pauses"),
        ]:
            compare(name, partial(Database.get_ms, path=path), empty, full)
        compare("Claim", Database.claim_ms, empty, full)
        wait_in_numbers(full)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
