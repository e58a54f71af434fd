"""Measures a task at its usual size and at ten times that, to show how time and the service's memory grow."""

import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pages import Site
from service import Service, serve

LIMITS = {"actions": 10_000, "decisions": 10_000}
site = Site()


def count_to(errand: Service, count: int, steps: list[Any], elements: int = 0) -> None:
    errand.run(
        f"{site.url}/counter?elements={elements}", [*steps, {"verify": {"text": f"Count: {count}"}}], limits=LIMITS
    )


def elements(errand: Service, size: int) -> None:
    count_to(errand, 5, [{"click": "Onward"}] * 5, elements=size)


def steps(errand: Service, size: int) -> None:
    count_to(errand, size, [{"click": "Onward"}] * size)


def rows(errand: Service, size: int) -> None:
    extract = {"what": "the items", "fields": {"title": "text", "price": "number"}, "into": "items", "limit": size}
    task = errand.run(f"{site.url}/large?elements={size * 10}", [{"extract": extract}])
    assert len(errand.call("GET", f"/v1/tasks/{task['id']}/records")["values"]["items"]) == size


def rounds(errand: Service, size: int) -> None:
    """Each round adds to the journal."""
    loop = {"condition": {"text": f"Count: {size}"}, "steps": [{"click": "Onward"}], "max": size}
    count_to(errand, size, [{"repeat_until": loop}])


def collected(errand: Service, size: int) -> None:
    """A list as an input, a loop that collects from it, and an expression over the result."""
    loop = {"in": "numbers", "as": "number", "steps": [{"collect": {"into": "rows", "row": {"n": "${number}"}}}]}
    steps = [{"for_each": loop}, {"set": {"total": "rows | sum(attribute='n')"}}]
    task = errand.run(f"{site.url}/counter", steps, inputs={"numbers": list(range(size))})
    assert errand.call("GET", f"/v1/tasks/{task['id']}/records")["values"]["total"] == sum(range(size))


def batched(errand: Service, size: int) -> None:
    """Checks and stores a batch's rows, and cancels them."""
    workflow = {"url": site.url, "steps": [{"enter": {"Search": "${word}"}}], "parameters": {"word": {"type": "text"}}}
    errand.call("PUT", "/v1/workflows/search", workflow)
    batch = errand.call("POST", "/v1/batches", {"workflow": "search", "rows": [{"word": f"w{n}"} for n in range(size)]})
    errand.call("POST", f"/v1/batches/{batch['id']}/cancel")


def measure(task: Callable[[Service, int], None], size: int) -> tuple[float, float]:
    """Seconds, and the most megabytes that a new service held."""
    with serve() as errand:
        count_to(errand, 0, [])
        began = time.perf_counter()
        task(errand, size)
        seconds = time.perf_counter() - began
        return seconds, int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{errand.pid}/status").read_text())[0]) / 1024


def main() -> None:
    print("| Size | Time | Ratio | Peak memory |\n|---|---|---|---|")
    for task, size in ((elements, 2000), (steps, 49), (rows, 200), (rounds, 100), (collected, 1000), (batched, 1000)):
        (usual, usual_peak), (large, large_peak) = measure(task, size), measure(task, size * 10)
        print(f"| {size:,} → {size * 10:,} {task.__name__} | {usual:.2f} → {large:.2f} s", end=" ")
        print(f"| {large / usual:.1f}x | {usual_peak:.0f} → {large_peak:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
