"""Submits a task, answers its pauses at the terminal and prints its records.

ERRAND_API_KEY=... python3 examples/client.py examples/order.json
"""

import getpass
import json
import os
import sys
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

BASE = os.environ.get("ERRAND_URL", "http://127.0.0.1:8080").rstrip("/")


def call(path: str, body: Any = None) -> Any:
    """A GET, or with a body a POST."""
    headers = {"Authorization": f"Bearer {os.environ['ERRAND_API_KEY']}", "Content-Type": "application/json"}
    data = None if body is None else json.dumps(body).encode()
    try:
        with urllib.request.urlopen(urllib.request.Request(f"{BASE}/v1{path}", data, headers), timeout=90) as reply:
            return json.load(reply)
    except urllib.error.HTTPError as refusal:
        sys.exit(refusal.read().decode())


def ask(question: str, secret: bool = False) -> str:
    if secret:
        return getpass.getpass(question)
    print(question, end="", file=sys.stderr, flush=True)
    return input().strip()


def answer_to(pause: dict[str, Any]) -> dict[str, Any]:
    print(pause["message"], file=sys.stderr)
    if "fields" in pause:
        values = {field["name"]: ask(f"{field['label']}: ", field["secret"]) for field in pause["fields"]}
        return {"action": "provide", "values": values}
    if "candidates" in pause:
        for candidate in pause["candidates"]:
            print(f"  {candidate['id']}: {candidate['name']} in {candidate['context']}", file=sys.stderr)
        return {"action": "choose", "candidate": ask("Which? ")}
    return {"action": ask(f"{' / '.join(pause['actions'])}? ")}


def main() -> None:
    task = call("/tasks", json.loads(Path(sys.argv[1]).read_bytes()))
    path = f"/tasks/{task['id']}"
    while not task["stop"]:
        if pause := task["pause"]:
            task = call(f"{path}/pauses/{pause['id']}/answer", answer_to(pause))
        else:
            task = call(f"{path}?wait=60")
    print(json.dumps(call(f"{path}/records")["values"], indent=2))
    if task["status"] != "succeeded":
        sys.exit(task["stop"]["message"])


if __name__ == "__main__":
    main()
