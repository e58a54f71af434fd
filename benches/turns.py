"""Times rivals turn by turn, so that a busy moment on the machine falls on all of them."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from statistics import median

VIEWPORT = {"width": 1280, "height": 800}
# Long enough for what a turn leaves behind, such as closing its context, to be charged to nobody's next turn.
REST = 0.7
Measure = Callable[[], Awaitable[float]]


async def in_turns(rounds: int, *measures: Measure) -> list[float]:
    """The median of each, after one round to warm up."""
    taken: list[list[float]] = [[] for _ in measures]
    for _ in range(rounds + 1):
        for results, measure in zip(taken, measures, strict=True):
            await asyncio.sleep(REST)
            results.append(await measure())
    return [median(results[1:]) for results in taken]


async def milliseconds(work: Awaitable[object]) -> float:
    began = time.perf_counter()
    await work
    return (time.perf_counter() - began) * 1000
