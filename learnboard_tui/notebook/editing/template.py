"""The notebook that `init` writes, and the sections that are added to a file which lacks them."""

from __future__ import annotations

TITLES = {
    "lesson": "Lessons Learned",
    "tool": "Tools",
    "suggestion": "Pending Suggestions",
    "stats": "Stats",
    "request": "User Requests",
    "observation": "AI Observations",
}
COLUMNS = {
    "lesson": ("#", "Date", "Category", "Lesson", "Confidence", "Sessions"),
    "tool": ("Tool", "Version", "Category", "Notes"),
    "suggestion": ("#", "Suggestion", "Status", "Votes"),
    "stats": ("Metric", "Value"),
    "request": ("Date", "Tool / Change", "Need expressed", "Changes vs proposal", "Domain"),
    "observation": ("Date", "Observation", "Practical implication"),
}

_INTRODUCTION = """\
# LEARNING.md

Agents: read this before you start. When you learn something that will matter again, add one row to
Lessons Learned, with the next number and today's date, or run `learnboard lesson add "…"`.
Keep a row on one line, write a pipe as `\\|`, never renumber, and never record a secret.
Confidence is low, medium, high or confirmed; Sessions counts the sessions in which the lesson helped.
Put ideas in Pending Suggestions, as `pending` with `0` votes. The user votes; follow what is `accepted`.
"""


def header(kind: str) -> list[str]:
    names = COLUMNS[kind]
    return ["| " + " | ".join(names) + " |", "|" + "|".join("-" * (len(name) + 2) for name in names) + "|"]


TEMPLATE = _INTRODUCTION + "".join(
    f"\n## {TITLES[kind]}\n\n" + "\n".join(header(kind)) + "\n"
    for kind in ("lesson", "tool", "suggestion", "stats")
)
