"""Measures Errand beside Playwright scripts on real applications, turn by turn on the same Chrome.

Words choose tasks by name. ROUNDS sets the rounds, after one to warm up.
"""

import asyncio
import os
import sys
import time
from functools import partial
from statistics import median
from typing import Any

from app_tasks import TASKS, Rows, Task
from applications import Copy, running
from apps.sample import PASSWORD
from playwright.async_api import Error, async_playwright
from service import Service, chrome, ending, serve
from turns import VIEWPORT, in_turns

ROUNDS = int(os.environ.get("ROUNDS", "5"))


class Wrong(Exception):
    pass


def check(who: str, task: Task, copy: Copy, rows: Rows | None) -> None:
    faults = copy.faults(task.changes)
    if task.rows and (read := rows or []) != (wanted := task.rows(copy.before)):
        first = next((pair for pair in zip(read, wanted, strict=False) if pair[0] != pair[1]), None)
        faults.append(f"read {len(read)} rows of {len(wanted)}; the first that differs, and its due: {first}")
    if faults:
        raise Wrong(f"{who} was wrong: {'; '.join(faults)}")


async def ours(errand: Service, task: Task, port: int) -> float:
    copy, rows = Copy(port), None
    spec = {"url": copy.url, "steps": task.steps, "policy": {"irreversible": "allow"}}
    began = time.perf_counter()
    ran = errand.attempt({**spec, "secrets": {"password": PASSWORD}} if task.app == "office" else spec)
    if ran["status"] != "succeeded":
        errand.call("POST", f"/v1/tasks/{ran['id']}/cancel")
        raise Wrong(f"Errand: {ending(ran)}")
    if task.rows:
        fields = task.steps[-1]["extract"]["fields"]
        found = errand.call("GET", f"/v1/tasks/{ran['id']}/records")["values"]["rows"]
        rows = [[row[name] for name in fields] for row in found]
    taken = time.perf_counter() - began
    check("Errand", task, copy, rows)
    return taken * 1000


async def scripted(browser: Any, task: Task, port: int) -> float:
    copy = Copy(port)
    began = time.perf_counter()
    async with await browser.new_context(viewport=VIEWPORT) as context:
        page = await context.new_page()
        await page.goto(copy.url)
        rows = await task.script(page)
        taken = time.perf_counter() - began
    check("The script", task, copy, rows)
    return taken * 1000


async def main(words: list[str]) -> None:
    tasks = [task for task in TASKS if not words or any(word in task.name for word in words)]
    if not tasks:
        raise SystemExit(f"no such task; there are {', '.join(task.name for task in TASKS)}")
    ratios: dict[str, float] = {}
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chrome())
        with running(task.app for task in tasks) as ports, serve() as errand:
            print("| Task | Errand | Playwright | Ratio |\n|---|---|---|---|")
            for task in tasks:
                port = ports[task.app]
                turns = partial(scripted, browser, task, port), partial(ours, errand, task, port)
                try:
                    theirs, own = await in_turns(ROUNDS, *turns)
                except (Wrong, Error) as fault:
                    print(f"| {task.name} | {' '.join(str(fault).split())} | | |", flush=True)
                    continue
                ratios[task.name] = own / theirs
                print(f"| {task.name} | {own:.0f} ms | {theirs:.0f} ms | {own / theirs:.2f}x |", flush=True)
    if ratios:
        worst = max(ratios, key=ratios.__getitem__)
        print(f"\nOver {len(ratios)} tasks of {len(tasks)}, the median is {median(ratios.values()):.2f}x", end=" ")
        print(f"and the worst {ratios[worst]:.2f}x ({worst}).")
    sys.exit(len(ratios) < len(tasks))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
