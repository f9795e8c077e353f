"""The task and the reading, in pages that every client passes on whole."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import LearnboardError, UsageError, explain
from learnboard_tui.learn.reflect.files import instruction_files
from learnboard_tui.learn.reflect.lessons import by_lesson, shown_instructions
from learnboard_tui.learn.reflect.reading import Backlog, ReadingState, TypedPrompt, typed_prompts
from learnboard_tui.learn.reflect.store import REJECTED, WAITING, Instructions
from learnboard_tui.learn.reflect.wording import words
from learnboard_tui.notebook.library import Library
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Rules
from learnboard_tui.secrets import redact
from learnboard_tui.sessions.records import Session
from learnboard_tui.sessions.scope import why_unread
from learnboard_tui.sessions.store import Sessions

PAGE_BYTES = 20_000
"""Copilot CLI, which allows the least, cuts at 20,480 bytes."""

# For a page's heading and its last lines.
_FRAME_BYTES = 1300
# Short lines count as this long, as OpenCode also cuts at 2,000 lines.
_SHORTEST_LINE = 16
_SESSION_BYTES = 20
_LONGEST_KNOWN = 160
_MANY_PAGES = 12
_REFRESH_SECONDS = 40
_SANDBOXED = "Call learnboard's MCP tool `reflect` instead, or ask for leave to run this outside the sandbox."


class Page(NamedTuple):
    """One page of the reading."""

    text: str
    """All that the agent reads, with what to do next."""
    number: int
    pages: int
    said: list[tuple[str, str]]
    """Each prompt's session, and its words."""

    def to_json(self) -> dict[str, object]:
        said = [{"session": session, "text": text} for session, text in self.said]
        return {"page": self.number, "pages": self.pages, "said": said}


def show_page(project: Project, number: int = 1, *, everything: bool = False, by_tool: bool = False) -> Page:
    """A page of what no agent has reflected on, or of `everything`. It is noted as shown."""
    progress = ReadingState(project)
    typed, notes = _catch_up(project)
    prompts = typed if everything else progress.unread(typed)
    files = instruction_files(project)
    if not prompts and not (files and (everything or not typed)) and number == 1:
        why = "`learnboard reflect --all` reads it all again." if typed else "no prompt was found."
        return Page(words("nothing", why=why_unread(project) or why), 1, 1, [])
    if len(prompts) < len(typed):
        notes.append(words("earlier"))
    task = _task(project, prompts, files, notes)
    pages = _paginate(prompts, len(task.encode()))
    if number > len(pages):
        raise UsageError(f"There is no page {number}; the last is {len(pages)}.")
    shown = pages[number - 1]
    place = {"page": number, "pages": len(pages)}
    route, ending = "by_tool" if by_tool else "by_shell", []
    send = words(f"send_{route}")
    try:
        progress.note_shown(shown)
    except (LearnboardError, OSError):
        send = words("send_from_sandbox")
        if receipt := progress.receipt(shown):
            ending.append(words("receipt", receipt=receipt))
    if number == len(pages):
        ending.append(words("last", **place, send=send))
    else:
        flags, also = (" --all", " and `all`") if everything else ("", "")
        read = words(f"read_{route}", flags=flags, also=also, following=number + 1)
        ending.append(words("next", **place, read=read))
        if number >= _MANY_PAGES:
            ending.append(f"{words('enough')} {send}")
    blocks, said = _by_session(shown)
    parts = [words("said", **place), *blocks, *ending]
    return Page("\n\n".join([task, *parts] if number == 1 else parts), number, len(pages), said)


def _catch_up(project: Project) -> tuple[list[TypedPrompt], list[str]]:
    """Read new sessions, and return the prompts with notes on any that could not be read."""
    sessions = Sessions(project)
    try:
        sessions.refresh(seconds=_REFRESH_SECONDS)
    except (LearnboardError, OSError) as error:
        try:
            typed = typed_prompts(project)
        except (LearnboardError, OSError):
            typed = []
        if not ReadingState(project).unread(typed):
            raise LearnboardError(f"{explain(error).rstrip('.')}. {_SANDBOXED}") from None
        return typed, ["The newest prompts could not be read from here, and wait for next time."]
    typed = typed_prompts(project)
    if not sessions.complete:
        return typed, ["The oldest sessions are not read yet, and wait for next time."]
    if sessions.enabled and not sessions.problems:
        with suppress(LearnboardError, OSError):
            kept = sessions.kept_ids()  # The rest had their transcripts deleted on purpose.
            Instructions.of(project).forget(lambda quote: bool(quote.session) and quote.session not in kept)
    return typed, []


def _task(project: Project, prompts: Sequence[TypedPrompt], files: list[str], notes: list[str]) -> str:
    parts = [words("task", size=Backlog.of(prompts))]
    if files:
        parts.append(_listed(words("files"), files, 1200, "`git ls-files '*.md'`"))
    if known := _known(project):
        parts += [words("known"), *known]
    return "\n\n".join([*parts, *notes])


def _known(project: Project) -> list[str]:
    book, instructions = Library(project).read(), shown_instructions(project)
    held = {each.id for each in by_lesson(instructions, book.lessons).values()}
    lessons = sorted(book.lessons, key=lambda each: -(each.sessions or 0))
    waiting, settled, refused = [], [], []
    for each in instructions:
        if each.decision.status == WAITING:
            waiting.append(f"[{each.id}] {each.text}")
        elif each.decision.status == REJECTED:
            refused.append(each.text)
        elif each.id not in held:
            settled.append(f"[{each.id}] {each.text}")
    rules = [f"{rule.trigger}: {rule.text}" for rule in Rules(project).read().rules]
    lists = (
        ("Lessons:", [f"[{each.id}] {each.text}" for each in lessons], 5000, "`learnboard lesson list`"),
        ("Proposed before:", [*waiting, *settled], 2600, "`learnboard review list`"),
        ("Rules:", rules, 1200, "`learnboard rule list`"),
        ("Rejected by the person, in any wording:", refused[::-1], 2000, ""),
    )
    return [_listed(heading, items, room, command) for heading, items, room, command in lists if items]


def _listed(heading: str, items: list[str], room: int, command: str) -> str:
    lines = [heading]
    for count, item in enumerate(items):
        line = f"- {one_line(redact(item[:2000]), _LONGEST_KNOWN)}"
        room -= len(line.encode()) + 1
        if room < 0:
            lines.append(f"And {len(items) - count:,} more{f': {command}' if command else ''}.")
            break
        lines.append(line)
    return "\n".join(lines)


def _paginate(prompts: Sequence[TypedPrompt], taken: int) -> list[list[TypedPrompt]]:
    """Split the prompts into pages. `taken` is the bytes that the task needs of the first."""
    pages: list[list[TypedPrompt]] = [[]]
    sessions: set[str] = set()
    for prompt in prompts:
        session = prompt.session.id
        line = max(len(prompt.clipped.encode()) + 3, _SHORTEST_LINE)
        heading = len(session.encode()) + _SESSION_BYTES
        taken += line if session in sessions else line + heading
        if taken > PAGE_BYTES - _FRAME_BYTES:
            pages.append([])
            sessions, taken = set(), line + heading
        sessions.add(session)
        pages[-1].append(prompt)
    return pages


def _by_session(prompts: Sequence[TypedPrompt]) -> tuple[list[str], list[tuple[str, str]]]:
    """A block of lines for each session, and the same as pairs."""
    grouped: dict[Session, list[str]] = {}
    for prompt in prompts:
        # Masked again, as a sandbox may not have let the store follow a `.env` file.
        grouped.setdefault(prompt.session, []).append(redact(prompt.clipped))
    blocks = [
        "\n- ".join([f"### {one_line(session.id)} ({session.day})", *texts])
        for session, texts in grouped.items()
    ]
    return blocks, [(session.id, text) for session, texts in grouped.items() for text in texts]
