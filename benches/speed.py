"""Measures Errand beside Playwright and browser-use, turn by turn on the same Chrome and pages."""

import asyncio
import os
import signal
import sys
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

from pages import JEV_SECONDS, LEDGER_ROWS, Site, ledger_entry
from playwright.async_api import async_playwright
from service import Service, chrome, serve
from turns import VIEWPORT, in_turns, milliseconds

STEPS = [
    {"enter": {"Search": "kettle"}},
    {"press": "Enter"},
    {"click": "Glass kettle"},
    {"choose": {"what": "Colour", "option": "Smoke"}},
    {"check": "Gift wrap"},
    {"click": "Add to basket"},
    {"read": {"what": "Total", "into": "total", "as": "number"}},
    {"click": "Checkout"},
    {"enter": {"Name": "Ada"}},
    {"enter": {"Postcode": "LS1 4AP"}},
    {"click": "Place your order"},
    {"verify": {"text": "Order confirmed"}},
]
POSTED = {"colour=Smoke&wrap=on", "name=Ada&postcode=LS1+4AP"}
AT_ONCE = 8
site = Site()


def row(measure: str, ours: float, theirs: float, unit: str, against: str) -> None:
    print(f"| {measure} | {ours:.0f} {unit} | {theirs:.0f} {unit} ({against}) | {ours / theirs:.2f}x |", flush=True)


async def errand_journey(errand: Service) -> None:
    await asyncio.to_thread(errand.run, site.url, STEPS, policy={"payment": "allow"})


async def scripted_journey(browser: Any, name: str = "Ada") -> Any:
    context = await browser.new_context(viewport=VIEWPORT)
    page = await context.new_page()
    await page.goto(site.url)
    await page.fill("[name=q]", "kettle")
    await page.press("[name=q]", "Enter")
    await page.click("li:nth-child(2) a")
    await page.select_option("[name=colour]", "Smoke")
    await page.check("[name=wrap]")
    await page.click("button")
    assert await page.inner_text("#total") == "£21.00"
    await page.click("[href='/checkout']")
    await page.fill("[name=name]", name)
    await page.fill("[name=postcode]", "LS1 4AP")
    await page.click("button")
    await page.wait_for_selector("text=Order confirmed")
    return context


async def journey(errand: Service, browser: Any) -> None:
    async def scripted() -> float:
        taken = await milliseconds(scripted_journey(browser))
        await browser.contexts[0].close()
        return taken

    ours, theirs = await in_turns(20, lambda: milliseconds(errand_journey(errand)), scripted)
    assert set(site.posted) == POSTED
    row("A 12-step journey", ours, theirs, "ms", "Playwright")


async def throughput(errand: Service, browser: Any) -> None:
    async def a_minute(one: Callable[[], Awaitable[None]], each: int = 5) -> float:
        async def lane() -> None:
            for _ in range(each):
                await one()

        return AT_ONCE * each * 60_000 / await milliseconds(asyncio.gather(*(lane() for _ in range(AT_ONCE))))

    async def scripted() -> None:
        await (await scripted_journey(browser)).close()

    ours, theirs = await in_turns(3, lambda: a_minute(lambda: errand_journey(errand)), lambda: a_minute(scripted))
    row(f"Journeys, {AT_ONCE} at once", ours, theirs, "a minute", "Playwright")


async def batch(errand: Service, browser: Any) -> None:
    names = [f"Buyer{n}" for n in range(40)]
    steps = [{"enter": {"Name": "${name}"}} if step == {"enter": {"Name": "Ada"}} else step for step in STEPS]
    workflow = {"url": site.url, "steps": steps, "parameters": {"name": {"type": "text"}}}
    errand.call("PUT", "/v1/workflows/order", {**workflow, "policy": {"payment": "allow"}})

    def ours() -> None:
        rows = [{"name": name} for name in names]
        made = errand.call("POST", "/v1/batches", {"workflow": "order", "rows": rows, "concurrency": AT_ONCE})
        while made["status"] == "running":
            made = errand.call("GET", f"/v1/batches/{made['id']}?wait=60")
        assert made["counts"].get("succeeded") == len(names), made

    def in_one_browser(share: list[str]) -> None:
        loop = {"in": "names", "as": "name", "steps": [{"open": site.url}, *steps]}
        errand.run(site.url, [{"for_each": loop}], inputs={"names": share}, policy={"payment": "allow"})

    async def warm() -> None:
        await asyncio.gather(*(asyncio.to_thread(in_one_browser, names[lane::AT_ONCE]) for lane in range(AT_ONCE)))

    async def scripted() -> None:
        waiting = iter(names)

        async def lane() -> None:
            for name in waiting:
                await (await scripted_journey(browser, name)).close()

        await asyncio.gather(*(lane() for _ in range(AT_ONCE)))

    async def a_minute(work: Awaitable[None]) -> float:
        site.posted.clear()
        taken = await milliseconds(work)
        orders = sorted(body for body in site.posted if body.startswith("name="))
        assert orders == sorted(f"name={name}&postcode=LS1+4AP" for name in names), orders
        site.posted.clear()
        return len(names) * 60_000 / taken

    own, looped, theirs = await in_turns(
        3, lambda: a_minute(asyncio.to_thread(ours)), lambda: a_minute(warm()), lambda: a_minute(scripted())
    )
    row(f"Rows of a batch, {AT_ONCE} at once", own, theirs, "a minute", "Playwright")
    row(f"The same rows as loops in {AT_ONCE} tasks", looped, theirs, "a minute", "Playwright")


async def extract(errand: Service, browser: Any) -> None:
    fields = {"entry": "text", "account": "text", "amount": "number"}
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"

    async def ours(pages: int) -> float:
        began = time.perf_counter()
        steps = [{"extract": {"what": "the ledger", "fields": fields, "into": "rows"}}]
        task = await asyncio.to_thread(errand.run, f"{site.url}/ledger?pages={pages}", steps)
        rows = errand.call("GET", f"/v1/tasks/{task['id']}/records")["values"]["rows"]
        return checked(began, pages, [tuple(each[name] for name in fields) for each in rows])

    async def scripted(pages: int) -> float:
        began, rows = time.perf_counter(), []
        async with await browser.new_context(viewport=VIEWPORT) as context:
            page = await context.new_page()
            await page.goto(f"{site.url}/ledger?pages={pages}")
            while True:
                rows += await page.locator("tbody tr").evaluate_all(cells)
                if not await page.locator("[rel=next]").count():
                    return checked(began, pages, [(entry, account, float(amount)) for entry, account, amount in rows])
                await page.click("[rel=next]")
                await page.wait_for_load_state("domcontentloaded")

    def checked(began: float, pages: int, rows: list[Any]) -> float:
        taken = (time.perf_counter() - began) * 1000
        assert rows == [ledger_entry(n) for n in range(pages * LEDGER_ROWS)], f"{len(rows)} rows, from {rows[:1]}"
        return taken

    for pages in (10, 100):
        own, theirs = await in_turns(3, partial(ours, pages), partial(scripted, pages))
        row(f"Extracting {pages * LEDGER_ROWS:,} rows over {pages} pages", own, theirs, "ms", "Playwright")


async def look(errand: Service, browser: Any) -> None:
    from browser_use import BrowserSession

    flags = ["--disable-gpu"]
    session = BrowserSession(
        executable_path=chrome(), headless=True, chromium_sandbox=False, enable_default_extensions=False, args=flags
    )
    others = family(os.getpid())
    await session.start()
    its_chrome = set(family(os.getpid())) - set(others)
    page = await browser.new_page(viewport=VIEWPORT)

    async def ours() -> float:
        # Every action ends with a full look, so this is a key press, settling, the look and its comparison.
        task = await asyncio.to_thread(errand.run, page.url, [{"press": "Shift"}] * 5, options={"screenshots": "none"})
        return float(median(action["took_ms"] for action in errand.journal(task, "action")))

    for elements in (2000, 20000):
        await page.goto(f"{site.url}/large?elements={elements}")
        await session.navigate_to(page.url)
        own, aria, state = await in_turns(
            3,
            ours,
            lambda: milliseconds(page.locator("body").aria_snapshot()),
            lambda: milliseconds(session.get_browser_state_summary(include_screenshot=False)),
        )
        row(f"A look at {elements:,} elements", own, aria, "ms", "Playwright's aria snapshot")
        row(f"A look at {elements:,} elements", own, state, "ms", "browser-use's DOM state")
    await asyncio.gather(session.kill(), page.close())
    # browser-use ends only the script that Debian starts Chrome with.
    for pid in its_chrome:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


async def relook(errand: Service, _: Any) -> None:
    firsts, seconds = [], []
    for _round in range(5):
        url = f"{site.url}/counter?elements=20000&tell=1"
        task = await asyncio.to_thread(errand.run, url, [{"click": "Onward"}], options={"screenshots": "none"})
        seen_at = datetime.fromisoformat(errand.journal(task, "observation")[0]["at"]).timestamp()
        firsts.append((seen_at - site.laid_out_at) * 1000)
        seconds.append(errand.journal(task, "action")[0]["took_ms"])
    row("A second look at 20,000 elements, of which one changed", median(seconds), median(firsts), "ms", "the first")


async def judged(_: Service, __: Any) -> None:
    steps = [*[{"click": "whatever takes me further"}] * 20, {"verify": {"text": "Count: 20"}}]
    with serve(f"--typesafe-base-url={site.url}") as errand:
        task = errand.run(f"{site.url}/counter?elements=200", steps, options={"memory": False})
        assert task["usage"]["jev_requests"] == 20
        began = [datetime.fromisoformat(step["at"]).timestamp() for step in errand.journal(task, "step")]
    own = median(later - earlier for earlier, later in pairwise(began)) - JEV_SECONDS
    row("Own time in a judged step", own * 1000, JEV_SECONDS * 1000, "ms", "the stand-in for Jev")


async def start(errand: Service, browser: Any) -> None:
    async def ours() -> float:
        began = time.perf_counter()
        await asyncio.to_thread(errand.run, site.url, [{"verify": {"text": "Shop"}}])
        return (site.opened_at - began) * 1000

    async def cold() -> float:
        began = time.perf_counter()
        launched = await browser.browser_type.launch(executable_path=chrome())
        await (await launched.new_page(viewport=VIEWPORT)).goto(site.url)
        await launched.close()
        return (site.opened_at - began) * 1000

    own, launch = await in_turns(10, ours, cold)
    row("From POST to the page's server", own, launch, "ms", "a cold Chrome and context")


def megabytes(pid: int, field: str) -> float:
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def family(pid: int) -> list[int]:
    children = [
        int(child) for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
    ]
    return [member for child in children for member in (child, *family(child))]


def chrome_megabytes(errand: Service) -> float:
    members = (pid for pid in family(errand.pid) if "chrom" in Path(f"/proc/{pid}/comm").read_text())
    return sum(megabytes(pid, "Pss:") for pid in members)


async def memory(_: Service, __: Any) -> None:
    waiting = {"url": site.url, "steps": [{"wait_for": {"text": "Never"}, "timeout": 120}]}
    with serve("--slots=32") as errand:
        chrome_at = []
        for more in (1, 31):
            tasks = [errand.call("POST", "/v1/tasks", waiting) for _ in range(more)]
            while not all(errand.journal(task, "step") for task in tasks):
                await asyncio.sleep(0.5)
            await asyncio.sleep(3)
            chrome_at.append(chrome_megabytes(errand))
        print(f"\nAt 32 tasks the service holds {megabytes(errand.pid, 'Rss:'):.0f} MB (RSS),", end=" ")
        print(f"and Chrome {(chrome_at[1] - chrome_at[0]) / 31:.0f} MB (PSS) for each further task.", flush=True)


async def endurance(_: Service, __: Any) -> None:
    print("\n| Tasks | Service (RSS) | Descriptors | Chrome (PSS) |\n|---|---|---|---|")
    with serve() as errand, ThreadPoolExecutor(4) as pool:
        for done in range(500, 2001, 500):
            list(pool.map(lambda _: errand.run(f"{site.url}/counter", [{"click": "Onward"}]), range(500)))
            await asyncio.sleep(3)
            held, descriptors = megabytes(errand.pid, "Rss:"), len(list(Path(f"/proc/{errand.pid}/fd").iterdir()))
            print(f"| {done:,} | {held:.0f} MB | {descriptors} | {chrome_megabytes(errand):.0f} MB |", flush=True)


async def main(chosen: list[str]) -> None:
    every = (journey, throughput, batch, extract, look, relook, judged, start, memory, endurance)
    measures = {each.__name__: each for each in every}
    if unknown := set(chosen) - set(measures):
        raise SystemExit(f"unknown measure {unknown.pop()}; there are {', '.join(measures)}")
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(AT_ONCE))
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chrome())
        with serve(f"--slots={AT_ONCE}") as errand:
            print("| Measure | Errand | Against | Ratio |\n|---|---|---|---|")
            for name in chosen or measures:
                await measures[name](errand, browser)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
