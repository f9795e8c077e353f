"""Stored text as an agent gets it: one line an entry, with secrets masked."""

from __future__ import annotations

from typing import TYPE_CHECKING

from learnboard_tui.codec import digest
from learnboard_tui.memory.stores.hook_reader import QuickFact
from learnboard_tui.secrets import redact
from learnboard_tui.text import counted, one_line

if TYPE_CHECKING:
    from learnboard_tui.notebook.model import Entry

LONGEST = 600
_MAX_DETAIL = 240
# Enough past a cut that a secret which straddles it is still seen whole.
_SECRET_MARGIN = 20_000
_RETIRED = (
    "superseded",
    "obsolete",
    "deprecated",
    "outdated",
    "rejected",
    "retired",
    "wont",
    "won't",
    "폐기",
)


def data_line(text: str, limit: int = LONGEST) -> str:
    """Comment markers are broken, so that no entry can end the block that `brief --write` keeps."""
    masked = redact(text[: limit + _SECRET_MARGIN]).replace("<br>", " ")
    return one_line(masked.replace("<!--", "<!-").replace("-->", "->"), limit)


def is_retired(lesson: Entry) -> bool:
    """Struck out, or marked as no longer true: it stays in the file, and no agent is told it."""
    text = lesson.text
    struck = text.startswith("~~") and text.rstrip(". ").endswith("~~")
    return struck or (bool(lesson.status) and lesson.status.strip("*`").casefold().startswith(_RETIRED))


def lesson_key(lesson: Entry) -> str:
    """Stands for a lesson that an agent was shown. It changes with the text, so a correction is shown too."""
    return digest(lesson.text, lesson.body)


def lesson_line(lesson: Entry, sessions: int | None, limit: int = LONGEST) -> str:
    standing = ", ".join(filter(None, (lesson.confidence, counted(sessions, "session") if sessions else "")))
    label = f"- [{data_line(lesson.id, 60)}] " + (f"({standing}) " if standing else "")
    return label + entry_text(lesson, limit)


def entry_text(entry: Entry, limit: int = LONGEST) -> str:
    """Under a heading, the lesson proper is often in the body, so some of that comes along."""
    text = data_line(entry.text, limit)
    room = min(limit - len(text), _MAX_DETAIL)
    detail = "; ".join([*(f"{name}: {value}" for name, value in entry.extras), *_body_lines(entry)])
    return f"{text} — {data_line(detail, room)}" if detail and room >= 40 else text


def tool_line(tool: Entry, limit: int = LONGEST) -> str:
    version = tool.value("version")
    notes = "; ".join(value for _, value in tool.extras if value != version)
    return "- " + data_line(f"{tool.text} {version}".strip() + (f": {notes}" if notes else ""), limit)


def fact_line(fact: QuickFact, limit: int = LONGEST) -> str:
    remarks = [fact.scope] if fact.scope != "project" else []
    remarks += ["its evidence has changed; verify it"] if fact.stale else []
    label = f"({data_line('; '.join(remarks), 120)}) " if remarks else ""
    return f"- [{data_line(fact.id, 60)}] {label}{data_line(fact.text, limit)}"


def _body_lines(entry: Entry) -> list[str]:
    """The body without its bookkeeping: labelled lines such as the date, rules and fences."""
    if not entry.body:
        return []
    known = tuple(name for name, role in zip(entry.names, entry.roles, strict=True) if role)
    lines = (line.replace("**", "").strip(" \t-*#") for line in entry.body[:_SECRET_MARGIN].split("\n"))
    return [
        line
        for line in lines
        if line and not line.startswith("```") and line.partition(":")[0].strip() not in known
    ]
