"""Checks a folder of recorded exchanges with Jev against the official SDK's models. Run by check-jev-wire."""

import json
import sys
from collections import Counter
from pathlib import Path

from typesafe_sdk._schemas import models  # type: ignore[import-not-found]


def main(folder: Path) -> None:
    exchanges = [json.loads(path.read_text()) for path in folder.glob("*.json")]
    if not exchanges:
        sys.exit("No request was recorded.")
    kinds: Counter[str] = Counter()
    for exchange in exchanges:
        request = exchange["request"]
        models.SystemOneRequest.model_validate_json(json.dumps(request), strict=True, extra="forbid")
        # Some tests make the stand-in give a box that is not numbers.
        if not any(None in answer.get("box", {}).values() for answer in exchange["reply"]["answers"].values()):
            models.SystemOneResponse.model_validate_json(json.dumps(exchange["reply"]), strict=True, extra="forbid")
        kinds.update(question["type"] for question in request["questions"].values())
    print(f"{len(exchanges)} requests fit the SDK's models. Questions: {dict(kinds)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
