"""Words the requests of Jev's wire and the chat wire for a reader, and turns short answers into their replies."""

import json
import os
import re
import tempfile
from base64 import b64decode
from pathlib import Path
from typing import Any

SURE = 0.9
GATES = ("irreversible", "payment")


def compact(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class Wording:
    """Remembers the boilerplate that its reader has seen."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}

    def once(self, value: Any) -> str:
        text = compact(value)
        if len(text) < 100:
            return text
        if text in self.names:
            return f"<{self.names[text]}>"
        self.names[text] = name = f"text{len(self.names) + 1}"
        return f"<{name}>{text}</{name}>"

    def jev(self, request: Any) -> list[str]:
        lines = [f"state: {compact(request['state'])}"]
        lines += [f"image {ref}: {picture(each['data_base64'])}" for ref, each in request.get("assets", {}).items()]
        gates: dict[str, dict[str, str]] = {}
        for name, question in request["questions"].items():
            criteria = question.get("criteria")
            if (family := name.split(".")[0]) in GATES:
                gates.setdefault(family, {})[name] = f"{compact(question['instructions'])} {compact(criteria or '')}"
                continue
            lines.append(f"? {name} ({question['type']}) {self.once(question.get('instructions', ''))}")
            if question["type"] == "choice":
                lines += [f"  {option}: {compact(about or '')}" for option, about in criteria.items()]
            elif criteria:
                lines.append(f"  {self.once(criteria)}")
        for family, questions in gates.items():
            lines += self.alike(family, questions)
        return lines

    def alike(self, family: str, questions: dict[str, str]) -> list[str]:
        """Questions that differ only in the middle: what they share, and then each one's own part."""
        if len(set(questions.values())) == 1:
            return [f"? {name} (noul) {self.once(text)}" for name, text in questions.items()]
        # Cut at quotes, so that the shared part is the same from one request to the next.
        head = re.sub(r'[^"]*$', "", os.path.commonprefix(list(questions.values())))
        rests = [text[len(head) :] for text in questions.values()]
        tail = re.sub(r'^[^"\\]*', "", os.path.commonprefix([rest[::-1] for rest in rests])[::-1])
        own = [f"  {name}: {rest.removesuffix(tail)}" for name, rest in zip(questions, rests, strict=True)]
        return [f"? {family}.* (noul) {self.once(head)}…{self.once(tail)}", *own]

    def chat(self, request: Any) -> list[str]:
        settings = {name: value for name, value in request.items() if name != "messages"}
        lines = [f"settings: {self.once(settings)}"]
        for message in request["messages"]:
            content = message["content"]
            for part in content if isinstance(content, list) else [{"text": content}]:
                text = part["text"] if "text" in part else picture(part["image_url"]["url"].split(",")[-1])
                is_prompt = message["role"] in ("system", "developer")
                lines.append(f"{message['role']}: {self.once(text) if is_prompt else text}")
        return lines


def picture(encoded: str) -> str:
    """The path of a file that holds it."""
    image = b64decode(encoded)
    handle, path = tempfile.mkstemp(".png" if image.startswith(b"\x89PNG") else ".jpg", "errand-relay-")
    os.close(handle)
    Path(path).write_bytes(image)
    return path


def choice(options: list[str], given: Any) -> dict[str, Any]:
    if given is None:
        # Without a way out, no answer is a toss-up.
        given = "none" if "none" in options else [options[0], 1 / len(options)]
    name, odds = given if isinstance(given, list) else (given, SURE)
    if (name := str(name)) not in options:
        raise ValueError(f"{name} is not among {', '.join(options)}")
    rest = (1 - odds) / max(1, len(options) - 1)
    probabilities = {option: round(odds if option == name else rest, 2) for option in options}
    return {"choice": name, "confidence": odds, "probabilities": probabilities}


def jev_answer(question: Any, given: Any) -> dict[str, Any]:
    if question["type"] == "choice":
        return choice(list(question["criteria"]), given)
    if question["type"] == "noul":
        return {"noul": (0.95 if given else 0.02) if given is None or isinstance(given, bool) else float(given)}
    if question["type"] == "box":
        return {"box": given or {"top": 0, "bottom": 1, "left": 0, "right": 1}, "confidence": SURE if given else 0}
    legend = dict(enumerate(question["criteria"]))
    return {"score": given or 0, "confidence": SURE, "legend": legend, "probabilities": {round(given or 0): SURE}}


def jev_reply(request: Any, size: int, given: Any) -> object:
    questions = request["questions"]
    if unknown := set(given) - set(questions):
        raise ValueError(f"{unknown.pop()} was not asked")
    answers = {name: {"type": each["type"], **jev_answer(each, given.get(name))} for name, each in questions.items()}
    usage = {"input_tokens": size // 4, "output_tokens": len(compact(given).encode()) // 4}
    return {"model": "stand-in", "usage": usage, "answers": answers}


def chat_reply(size: int, given: Any) -> object:
    message = {"role": "assistant", "content": compact(given)}
    usage = {"prompt_tokens": size // 4, "completion_tokens": len(message["content"].encode()) // 4}
    return {"model": "stand-in", "usage": usage, "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
