"""What agents found in the person's words, with the quotes. It is private, and shared by worktrees."""

from __future__ import annotations

import glob
import json
import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from learnboard_tui.basics import registry
from learnboard_tui.basics.files import FileLock, erase, write_atomic
from learnboard_tui.basics.jsonl import Journal
from learnboard_tui.basics.redaction import IDS
from learnboard_tui.basics.text import short_id
from learnboard_tui.notebook.entry_identity import EntryRef
from learnboard_tui.project import Project

WAITING, ACCEPTED, REJECTED = "waiting", "accepted", "rejected"
FORMAT = 1
_FILE = "instructions.jsonl"
_MAX_BYTES = 64 << 20
# A trigger with a secret is refused, since a mask would change what it matches.
_EXACT = (*IDS, "trigger", "prompt", "cwd", "root", "file")
_PROPOSED = {"id": str, "text": str, "kind": str, "scope": str, "trigger": dict, "trial": str}
_DECIDED = {"id": str, "status": str, "time": float, "lesson": list}


class Quote(NamedTuple):
    """The person's words, as they stand in a session or in an instruction file."""

    text: str
    session: str = ""
    time: float = 0.0
    """When it was typed. `Sessions.position` finds the place by it."""
    file: str = ""
    prompt: str = ""
    """The key of the prompt that holds it."""
    cwd: str = ""
    """With `root`, where its session ran, by which an opt-out finds it."""
    root: str = ""

    @property
    def day(self) -> str:
        return time.strftime("%Y-%m-%d", time.localtime(self.time)) if self.session else ""

    @property
    def source(self) -> str:
        return self.file or f"{self.day}, session {short_id(self.session)}"

    def to_json(self) -> dict[str, object]:
        if self.file:
            return {"file": self.file, "text": self.text}
        return {"session": self.session, "text": self.text, "date": self.day}


class Ruling(NamedTuple):
    """What the person made of an instruction, and when."""

    status: str = WAITING
    time: float = 0.0
    lesson: EntryRef | None = None
    """The lesson that holds it, if one does."""


class Instruction(NamedTuple):
    """Something that the person wants kept: a proposal, or a lesson with its sightings."""

    id: str
    text: str
    kind: str
    """`lesson` or `fact`."""
    scope: str
    """`project` or `user`."""
    trigger: dict[str, Any]
    """The fields of a rule's trigger; empty for none."""
    trial: str
    """How that trigger did on history."""
    quotes: tuple[Quote, ...] = ()
    """The oldest first."""
    decision: Ruling = Ruling()

    @property
    def sessions(self) -> int:
        return len({quote.session for quote in self.quotes if quote.session})

    @property
    def said_again(self) -> tuple[Quote, ...]:
        """The quotes from after it was accepted."""
        if self.decision.status != ACCEPTED:
            return ()
        return tuple(quote for quote in self.quotes if quote.time > self.decision.time)


_QUOTED = {"id": str, "text": str} | {key: type(value) for key, value in Quote._field_defaults.items()}


class Instructions:
    """A project's instructions, as a log in which a later row wins. Hold `lock` to read and then write."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.path = os.path.join(folder, _FILE)
        self.progress_path = os.path.join(folder, f"progress-{FORMAT}.json")
        self._journal = Journal(self.path, _MAX_BYTES, FORMAT)

    @classmethod
    def of(cls, project: Project) -> Instructions:
        folder = os.path.join(project.data_dir, "reflect", project.shared_key)
        if not os.path.isdir(folder) and os.path.isdir(os.path.dirname(folder)):
            with suppress(OSError):
                registry.inherit(project)
        return cls(folder)

    @classmethod
    def of_all_projects(cls, project: Project) -> list[Instructions]:
        found = glob.glob(os.path.join(glob.escape(project.data_dir), "reflect", "*", _FILE))
        return [cls(os.path.dirname(path)) for path in found]

    def lock(self) -> FileLock:
        os.makedirs(self.folder, mode=0o700, exist_ok=True)
        return FileLock(os.path.join(self.folder, "lock"))

    def read(self) -> dict[str, Instruction]:
        """The instructions by id, in the order in which they were proposed."""
        quotes: dict[str, list[Quote]] = {}
        for row in self._journal.rows(_QUOTED, b'"prompt"'):
            quotes.setdefault(row["id"], []).append(_quote(row))
        decisions = {
            row["id"]: Ruling(row["status"], row["time"], EntryRef(*row["lesson"]) if row["lesson"] else None)
            for row in self._journal.rows(_DECIDED, b'"status"')
        }
        return {
            row["id"]: Instruction(*(row[key] for key in _PROPOSED))._replace(
                quotes=tuple(sorted(quotes[row["id"]], key=lambda quote: quote.time)),
                decision=decisions.get(row["id"], Ruling()),
            )
            for row in self._journal.rows(_PROPOSED, b'"trigger"')
            if row["id"] in quotes
        }

    def save(self, instruction: Instruction, before: Instruction | None) -> None:
        """Append what an instruction has gained since `before`."""
        rows: list[dict[str, object]] = []
        if before is None or before[: len(_PROPOSED)] != instruction[: len(_PROPOSED)]:
            rows.append({key: getattr(instruction, key) for key in _PROPOSED})
        if instruction.decision != (before.decision if before else Ruling()):
            rows.append(_decided(instruction.id, instruction.decision))
        known = before.quotes if before else ()
        rows += [{"id": instruction.id, **each._asdict()} for each in instruction.quotes if each not in known]
        if rows:
            self._journal.append(rows, _EXACT)

    def decide(self, instruction_id: str, decision: Ruling) -> None:
        self._journal.append([_decided(instruction_id, decision)], _EXACT)

    def forget(self, is_refused: Callable[[Quote], bool]) -> bool:
        """Take those quotes off the disk, and with its last quote an instruction. True if there were any."""

        def refused(instructions: Iterable[Instruction]) -> set[Quote]:
            return {quote for each in instructions for quote in each.quotes if is_refused(quote)}

        if not refused(self.read().values()):
            return False
        with self.lock():
            instructions = self.read().values()
            gone = refused(instructions)
            left = {each.id for each in instructions if not gone.issuperset(each.quotes)}
            quoted = [row for row in self._journal.rows(_QUOTED) if _quote(row) in gone]
            rows = [row for row in self._journal.rows({"id": str}) if row["id"] in left and row not in quoted]
            if rows:
                write_atomic(
                    self.path, "".join(f"{json.dumps(row)}\n" for row in rows).encode(), private=True
                )
            else:
                erase(self.path)
        return True

    def forget_progress(self) -> None:
        """Erase what was reflected on, so that the prompts are read anew if history is turned on again."""
        with suppress(FileNotFoundError):
            erase(self.progress_path)


def _quote(row: dict[str, Any]) -> Quote:
    return Quote(*(row[key] for key in Quote._fields))


def _decided(instruction_id: str, decision: Ruling) -> dict[str, object]:
    return {"id": instruction_id, **decision._asdict(), "lesson": list(decision.lesson or ())}
