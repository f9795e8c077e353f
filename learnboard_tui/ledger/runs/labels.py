"""Taking off the labels that task runners put before each line of their tasks' output."""

from __future__ import annotations

import re

_TASK = r"[\w-]{0,20}?(?:test|build|lint|check|types|tsc|vet|e2e)[\w:-]{0,30}"
# turbo's `web:test: `, pnpm's and Bun's `apps/web test: `, and compose's `web-1  | `.
_COLON_LABEL = rf"(?:[\w@/.-]{{1,60}}[: ]{_TASK}:|[\w.-]{{1,40}}-\d +\|)(?: |$)"
_COLON_HINTS = ("test", "build", "lint", "check", "types", "tsc", "e2e")
# mise's, Task's and concurrently's `[test] `. Logs use brackets too, so the label must prove to be a task's.
_BRACKET_LABEL = r"\[(?:\d{1,2}|[a-z/@][\w:/@.-]{0,60})\](?: |$)"
_OF_A_TASK = (
    rf"\[(?:\d+|(?:\S*[:/])?{_TASK})\]|\S+ (?:\$ |Finished in |ERROR task failed|.* exited with code \d)"
)
_FEWEST_LINES = 4


def without_labels(lines: list[str]) -> list[str]:
    """Tasks that ran side by side are sorted apart, so that each one's report is in one piece."""
    labels = _bracket_labels(lines) or _colon_labels(lines)
    if not labels:
        return lines
    tasks: dict[str, list[str]] = {}
    ordered: list[list[str]] = []
    for position, line in enumerate(lines):
        label = labels.get(position, "")
        if not label or label not in tasks:
            ordered.append(tasks.setdefault(label, []) if label else [])
        (tasks[label] if label else ordered[-1]).append(line[len(label) + 1 :] if label else line)
    return [line for task in ordered for line in task]


def _bracket_labels(lines: list[str]) -> dict[int, str]:
    opened = {
        position: line for position, line in enumerate(lines) if line[:1] == "[" and not line[1:2].isupper()
    }
    found = _labels(_BRACKET_LABEL, opened)
    proven = {label for position, label in found.items() if re.match(_OF_A_TASK, lines[position])}
    return {position: label for position, label in found.items() if label in proven}


def _colon_labels(lines: list[str]) -> dict[int, str]:
    likely = {}
    for position, line in enumerate(lines):
        head, colon, _ = f"{line} ".partition(": ")
        if "  | " in line[:50] or (
            colon and head.count(" ") < 2 and any(hint in head for hint in _COLON_HINTS)
        ):
            likely[position] = line
    fewest = 1 if any(line[0] == "@" for line in likely.values()) else _FEWEST_LINES
    found = _labels(_COLON_LABEL, likely) if len(likely) >= fewest else {}
    return found if len(found) >= fewest else {}


def _labels(pattern: str, lines: dict[int, str]) -> dict[int, str]:
    matches = ((position, re.match(pattern, line)) for position, line in lines.items())
    return {position: found[0].rstrip() for position, found in matches if found}
