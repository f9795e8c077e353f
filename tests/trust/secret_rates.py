"""The detector's error rates: `python tests/trust/secret_rates.py`.

The set is made up and model-labelled, and must never be used to tune the detector. A row has a text, its
secret or null, and perhaps what its project holds, as `env` or `dotenv`.
`¦` is dropped: it keeps scanners quiet.
"""

import json
import os
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

from learnboard_tui.project import Project
from learnboard_tui.secrets import find_secret, redact

CASES = Path(__file__).parent / "cases"


def cases(name):
    lines = (CASES / name).read_text(encoding="utf-8").splitlines()
    return [line.replace("⏎", "\n").replace("¦", "") for line in lines[1:]]


def is_shown(before, value, after):
    """A secret that is masked in part counts as shown."""
    masked, around = redact(before + value + after), f"{before}\0{after}".replace(value, "\0")
    pieces = [value[start : start + 6] for start in range(len(value) - 5)]
    return any(masked.count(piece) > around.count(piece) for piece in pieces)


def outcome(row, *, with_values):
    """Whether it is masked, and whether it is refused, in a project of its own."""
    held = row if with_values else {}
    with tempfile.TemporaryDirectory() as root, mock.patch.dict(os.environ, held.get("env", {}), clear=True):
        Path(root, ".git").mkdir()
        Path(root, ".env").write_text(held.get("dotenv", ""), encoding="utf-8")
        Project.find(root)
        text, secret = row["text"], row["secret"]
        is_masked = not is_shown(*text.partition(secret)) if secret else redact(text) != text
        return {"texts": 1, "masked": is_masked, "refused": find_secret(text) is not None}


if __name__ == "__main__":
    lines = (CASES / "measured.jsonl").read_text(encoding="utf-8").replace("¦", "").splitlines()
    for with_values in (True, False):
        print("With known values" if with_values else "By the text alone")
        counts = {}
        for row in map(json.loads, lines):
            sort = "secret" if row["secret"] else "harmless"
            project = "values" if "env" in row or "dotenv" in row else "no values"
            counts.setdefault(f"{sort}, {project}", Counter()).update(outcome(row, with_values=with_values))
        for group, count in sorted(counts.items()):
            print(f"  {group}:", ", ".join(f"{number:d} {name}" for name, number in count.items()))
