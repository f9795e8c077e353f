"""All that the person typed in a project, and which of it an agent has reflected on."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from typing import NamedTuple

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.basics.text import counted, one_line
from learnboard_tui.learn.reflect.store import Instructions
from learnboard_tui.learn.reflect.wording import words
from learnboard_tui.project import Project
from learnboard_tui.sessions.records import Session
from learnboard_tui.sessions.store import Sessions

ENOUGH_PROMPTS = 50
"""With this many new ones, reflecting is worth offering unasked."""

# An instruction stands at the start of a long prompt, or after what was pasted into it.
_HEAD, _TAIL = 400, 150
# A page that was shown earlier than this was not read by the agent that proposes now.
_ROUND_SECONDS = 3 * 3600
_BYTES_A_TOKEN = 3.5


class TypedPrompt(NamedTuple):
    """One thing that the person typed, masked."""

    time: float
    session: Session
    text: str
    key: str

    @property
    def clipped(self) -> str:
        line = one_line(self.text)
        if len(line) <= _HEAD + _TAIL:
            return line
        return f"{line[:_HEAD]} … {line[-_TAIL:]}"


class Backlog(NamedTuple):
    """How much is left for an agent to reflect on."""

    prompts: int
    sessions: int
    tokens: int
    """A rough guess."""

    @classmethod
    def of(cls, prompts: Sequence[TypedPrompt]) -> Backlog:
        size = sum(len(each.text[: _HEAD + _TAIL].encode()) for each in prompts)
        return cls(len(prompts), len({each.session.id for each in prompts}), round(size / _BYTES_A_TOKEN))

    @property
    def is_enough(self) -> bool:
        return self.prompts >= ENOUGH_PROMPTS and self.sessions > 1

    def __str__(self) -> str:
        return f"{counted(self.prompts, 'prompt')} in {counted(self.sessions, 'session')}"


def typed_prompts(project: Project) -> list[TypedPrompt]:
    """The prompts of the sessions as they were last read, in order of time, so a new one moves no other."""
    ours = {words("opening", flags=flags) for flags in ("", " --all")}
    prompts = [
        TypedPrompt(
            each.time, session, each.text, digest(f"{session.id} {each.time} {each.text[:80]}", size=6)
        )
        for session, said in Sessions(project).said().items()
        for each in said
        if each.text not in ours
    ]
    return sorted(prompts, key=lambda each: each.time)


def backlog(project: Project) -> Backlog:
    """What no agent has reflected on. It opens no transcript and writes nothing."""
    return Backlog.of(ReadingState(project).unread(typed_prompts(project)))


class ReadingState:
    """The keys of the prompts that were reflected on, and of those that an agent was shown since."""

    def __init__(self, project: Project) -> None:
        self._store = Instructions.of(project)
        self.path = self._store.progress_path
        self.reflected: set[str] = set()
        self._shown: dict[str, float] = {}
        self._load()

    def unread(self, prompts: Sequence[TypedPrompt]) -> list[TypedPrompt]:
        return [each for each in prompts if each.key not in self.reflected]

    def note_shown(self, prompts: Sequence[TypedPrompt]) -> None:
        with self._store.lock():
            self._load()
            self._shown |= {each.key: time.time() for each in self.unread(prompts)}
            self._save()

    def finish(self, also: Sequence[TypedPrompt]) -> None:
        """Count what was shown as reflected on."""
        with self._store.lock():
            self._load()
            self.reflected |= {*self._shown, *(each.key for each in also)}
            self._shown = {}
            self._save()

    def receipt(self, prompts: Sequence[TypedPrompt]) -> str:
        """A token for a page's unread prompts, for when `note_shown` cannot write. Empty if none."""
        keys = [each.key for each in self.unread(prompts)]
        return f"{keys[0][:6]}-{len(keys)}-{digest(*keys, size=2)}" if keys else ""

    def redeem(self, receipt: str, prompts: Sequence[TypedPrompt]) -> list[TypedPrompt]:
        """The prompts that a receipt stands for; none if others have come between them."""
        start, _, rest = receipt.partition("-")
        count = rest.partition("-")[0]
        if len(start) != 6 or not count.isdecimal() or len(count) > 6:
            return []
        unread = self.unread(prompts)
        runs = (unread[at : at + int(count)] for at, each in enumerate(unread) if each.key.startswith(start))
        return next((run for run in runs if self.receipt(run) == receipt), [])

    def _load(self) -> None:
        """Read the file. Damage costs only a second reading."""
        try:
            with open(self.path, "rb") as file:
                kept = json.load(file)
            since = time.time() - _ROUND_SECONDS
            self.reflected = set(kept["reflected"])
            self._shown = {key: at for key, at in kept["shown"].items() if at > since}
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            self.reflected, self._shown = set(), {}

    def _save(self) -> None:
        kept = {"reflected": list(self.reflected), "shown": self._shown}
        write_atomic(self.path, json.dumps(kept).encode(), private=True, durable=False)
