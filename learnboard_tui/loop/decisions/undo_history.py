"""The decisions made at the command line, kept so that a later command can undo them."""

from __future__ import annotations

import dataclasses
import json
import os
from typing import Any

from learnboard_tui.basics.files import write_atomic
from learnboard_tui.errors import LearnboardError
from learnboard_tui.learn.reflect.store import Ruling
from learnboard_tui.loop.decisions.steps import Decided, EvidenceMerged, Kept, Outcome
from learnboard_tui.loop.settling import undo
from learnboard_tui.memory import model as facts
from learnboard_tui.notebook import model as notebook
from learnboard_tui.notebook.entry_identity import EntryRef
from learnboard_tui.project import Project
from learnboard_tui.rules import book as rules

_KEPT = 20
_TYPES: dict[str, Any] = {
    "outcome": Outcome,
    "kept": Kept,
    "merged": EvidenceMerged,
    "decided": Decided,
    "decision": Ruling,
    "mark": EntryRef,
    "notebook change": notebook.Change,
    "entry": notebook.Entry,
    "splice": notebook.Splice,
    "fact change": facts.Change,
    "rule change": rules.Change,
    "delta": facts.Delta,
    "record": facts.Record,
    "evidence": facts.Evidence,
    "edge": facts.Edge,
    "note": facts.Note,
}
_NAMES = {kind: name for name, kind in _TYPES.items()}


def keep_for_undo(project: Project, outcome: Outcome) -> None:
    _store(project, [*_load(project), outcome][-_KEPT:])


def undo_last(project: Project) -> Outcome:
    outcomes = _load(project)
    if not outcomes:
        raise LearnboardError("There is nothing to undo: `learnboard review` has settled nothing here.")
    undone = undo(project, outcomes.pop())
    _store(project, outcomes)
    return undone


def _path(project: Project) -> str:
    return os.path.join(project.worktree_cache, "review-undo.json")


def _store(project: Project, outcomes: list[Outcome]) -> None:
    write_atomic(_path(project), json.dumps(_plain(outcomes)).encode(), private=True)


def _load(project: Project) -> list[Outcome]:
    try:
        with open(_path(project), "rb") as file:
            return [each for each in _typed(json.load(file)) if isinstance(each, Outcome)]
    except (OSError, ValueError, TypeError, KeyError):
        return []


def _plain(value: Any) -> Any:
    """A value as JSON can hold it: each container becomes a list that starts with its type's name."""
    if isinstance(value, facts.Change):
        return ["fact change", *(_plain(getattr(value, each.name)) for each in dataclasses.fields(value))]
    if isinstance(value, dict):
        return ["dict", *map(_plain, value.items())]
    if isinstance(value, list | tuple):
        return [_NAMES.get(type(value), type(value).__name__), *map(_plain, value)]
    return value


def _typed(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    name, *items = map(_typed, value)
    return (
        _TYPES[name](*items) if name in _TYPES else {"dict": dict, "list": list, "tuple": tuple}[name](items)
    )
