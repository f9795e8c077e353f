"""What sessions took: their tokens, and the text that learnboard added to them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.basics.files import stamp
from learnboard_tui.project import Project
from learnboard_tui.sessions import told
from learnboard_tui.sessions.records import Session, Tokens

_BRIEFINGS, _WITH_PROMPTS, _AT_CALLS, _AT_THE_END = "briefings", "with prompts", "at calls", "at a turn's end"
_KINDS = {
    "session-start": _BRIEFINGS,
    "subagent-start": _BRIEFINGS,
    "prompt": _WITH_PROMPTS,
    "stop": _AT_THE_END,
}


class Added(NamedTuple):
    """What the hooks told a project's sessions."""

    sessions: int = 0
    """Those that were told anything."""
    kinds: tuple[tuple[str, int], ...] = ()
    """The characters told at each kind of moment, the most first."""

    @property
    def characters(self) -> int:
        return sum(size for _, size in self.kinds)

    def to_json(self) -> dict[str, object]:
        return {"sessions": self.sessions, "characters": self.characters, "kinds": dict(self.kinds)}


def added_to(project: Project, sessions: Sequence[Session]) -> Added:
    files = told.files_of(project, (session.id for session in sessions))
    sizes: Counter[str] = Counter()
    for paths in files:
        for path in paths:
            sizes.update(_sizes(path, stamp(path)))
    return Added(len(files), tuple(sorted(sizes.items(), key=lambda kind: (-kind[1], kind[0]))))


def tokens_by_day(sessions: Sequence[Session]) -> dict[str, Tokens]:
    """Each session's tokens, on the day that it started. `sessions` includes the subagents."""
    ids = {session.id for session in sessions}
    days: dict[str, list[Tokens]] = {}
    for session in sessions:
        is_in_parent = session.parent in ids and not PROFILES[session.client].subagents_stand_alone
        if any(session.tokens) and not is_in_parent:
            days.setdefault(session.day, []).append(session.tokens)
    return {day: total_of(tokens) for day, tokens in days.items()}


def total_of(tokens: Sequence[Tokens]) -> Tokens:
    return Tokens(*map(sum, zip(*tokens, strict=True)))


@lru_cache(maxsize=2 * told.MAX_FILES)
def _sizes(path: str, version: object) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for row in told.rows_in(path):
        sizes[_KINDS.get(row["event"], _AT_CALLS)] += len(row["text"])
    return sizes
