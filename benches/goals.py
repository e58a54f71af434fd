"""Runs bare goals through the Jev and chat endpoints that the environment names, on MiniWoB++ and on applications.

Only the site's own reward or data makes a win. Nobody answers a pause, so a paused task is a loss.
To stand in for the models yourself, see relay.py.
"""

import argparse
import json
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from app_goals import GOALS, Goal
from applications import Copy, running
from apps.sample import PASSWORD, USER
from episodes import LOCALE, ZONE, Episodes, draw
from service import Service, ending, serve

MODELS = {k: v for k, v in os.environ.items() if k.startswith(("TYPESAFE_", "ERRAND_JEV_", "ERRAND_LLM_"))}
COUNTS = ("jev_requests", "llm_requests", "rescues")


@dataclass
class Case:
    group: str
    name: str
    spec: dict[str, Any]
    # What keeps it from being a win, given the task's output and records.
    faults: Callable[[Any, dict[str, Any]], list[str]]


@dataclass
class Result:
    group: str
    is_win: bool
    is_false_success: bool
    usage: dict[str, float]


def episode(episodes: Episodes, kind: str, utterance: str) -> Case:
    def faults(*_: object) -> list[str]:
        reward = episodes.rewards.get(kind)
        return [] if reward == 1 else ["the episode did not end" if reward is None else f"the reward is {reward:g}"]

    return Case("MiniWoB++", kind, {"url": episodes.url(kind), "goal": utterance}, faults)


def on_application(goal: Goal, port: int) -> Case:
    copy = Copy(port)
    spec: dict[str, Any] = {"url": copy.url, "goal": goal.words}
    if goal.app == "office":
        spec["goal"] = f"Sign in with my username and password. {goal.words}"
        spec |= {"inputs": {"username": USER}, "secrets": {"password": PASSWORD}}
    if goal.schema:
        spec["output_schema"] = goal.schema

    def faults(output: Any, records: dict[str, Any]) -> list[str]:
        wrong = f"the answer is {goal.answer!r}, not {json.dumps(records if output is None else output):.200}"
        return copy.faults(goal.changes) + ([] if goal.is_answered(output, records) else [wrong])

    return Case("Applications", goal.name, spec, faults)


def play(errand: Service, seconds: int, out: Path | None, case: Case) -> Result:
    task = errand.attempt(
        {
            **case.spec,
            "policy": {"irreversible": "allow", "payment": "allow"},
            "options": {"memory": False, "vision": "ERRAND_LLM_VISION_MODEL" in MODELS},
            "limits": {"seconds": seconds, "usd": 2},
            "browser": {"locale": LOCALE, "timezone": ZONE},
        }
    )
    records = errand.call("GET", f"/v1/tasks/{task['id']}/records")
    faults = case.faults(task.get("output"), records["values"])
    if task["status"] == "needs_human":
        errand.call("POST", f"/v1/tasks/{task['id']}/cancel")
        faults.append("it paused")
    result = Result(case.group, not faults, bool(faults) and task["status"] == "succeeded", task["usage"])
    verdict = "win" if result.is_win else "FALSE SUCCESS" if result.is_false_success else "loss"
    used = "Jev {jev_requests}, LLM {llm_requests}, rescues {rescues}, ${usd:.4f}".format_map(task["usage"])
    # One write, since other goals print too.
    print(" | ".join([f"{verdict} {case.name}", used, ending(task), *faults[:3]]) + "\n", end="", flush=True)
    if out:
        kept = {"verdict": verdict, "faults": faults, "task": task, "records": records, "journal": errand.journal(task)}
        (out / f"{case.name}.json").write_text(json.dumps(kept, indent=1, ensure_ascii=False))
    return result


def report(results: list[Result]) -> None:
    print("\n| Goals | Wins | False successes | Jev requests | LLM requests | Rescues | Cost |\n" + "|---" * 7 + "|")
    groups = {result.group: [each for each in results if each.group == result.group] for result in results}
    for name, group in {**groups, "All": results}.items():
        wins, false = sum(each.is_win for each in group), sum(each.is_false_success for each in group)
        counts = " | ".join(str(sum(each.usage[count] for each in group)) for count in COUNTS)
        cost = sum(each.usage["usd"] for each in group)
        print(f"| {name} | {wins} of {len(group)} ({wins / len(group):.0%}) | {false} | {counts} | ${cost:.4f} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run goals", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="draws the kinds, and the episode of each")
    parser.add_argument("--kinds", type=int, default=48, help="how many of MiniWoB++'s 130 kinds to draw")
    parser.add_argument("--at-once", type=int, default=4, help="goals that run at the same time")
    parser.add_argument("--seconds", type=int, default=300, help="the limit for one goal; raise it for a slow model")
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="keeps each task, its records and its journal")
    parser.add_argument("words", nargs="*", metavar="WORD", help="runs only the goals with one of these in their name")
    options = parser.parse_args()

    def is_chosen(name: str) -> bool:
        return not options.words or any(word in name for word in options.words)

    kinds = list(filter(is_chosen, draw(options.seed, options.kinds)))
    goals = [goal for goal in GOALS if is_chosen(goal.name)]
    if not MODELS:
        parser.error("name a model in TYPESAFE_* or ERRAND_LLM_* variables")
    if not kinds and not goals:
        parser.error("no goal and no kind that was drawn has such a name; --kinds 130 draws every kind")
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
    episodes = Episodes(options.seed)
    cases = [episode(episodes, kind, utterance) for kind, utterance in episodes.utterances(kinds).items()]
    with running(goal.app for goal in goals) as ports:
        cases += [on_application(goal, ports[goal.app]) for goal in goals]
        # The service stops first, so that an interrupted run does not wait for the goals that are left.
        with ThreadPoolExecutor(options.at_once) as pool, serve(f"--slots={options.at_once}", **MODELS) as errand:
            report(list(pool.map(partial(play, errand, options.seconds, options.out), cases)))


if __name__ == "__main__":
    main()
