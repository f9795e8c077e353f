"""A copy of the sample whose past ends yesterday, with facts and sessions of its own."""

from __future__ import annotations

import datetime
import json
import re
import shutil
import time
from pathlib import Path
from typing import Any

from learnboard_tui.agents.demo.past import read_past, write_past
from learnboard_tui.basics.folders import shipped_dir
from learnboard_tui.loop.evidence import record_use
from learnboard_tui.memory.facts import Facts
from learnboard_tui.notebook.book import Notebook
from learnboard_tui.project import Project, make_private_dir

SAMPLE_TODAY = datetime.date(2026, 12, 19)
"""The sample's dates all lie before this day."""
_DAY = 86400


def copy_sample(folder: Path, today: datetime.date | None = None) -> Project:
    """Nothing outside `folder` is read as the project's data, or written."""
    root = folder / "parcelbox"
    shutil.copytree(shipped_dir("sample"), root, copy_function=shutil.copyfile, ignore=_unshipped)
    project = Project(root, sandbox=str(folder / "user"))
    make_private_dir(project.state_dir)
    shift = (today or datetime.date.today()) - SAMPLE_TODAY
    _shift_notebook(root / "LEARNING.md", shift)
    events = _shift_ledger(Path(project.state_dir, "ledger.jsonl"), shift.total_seconds())
    write_past(project, events)
    past = read_past()
    now = time.time() if today is None else time.mktime(today.timetuple())
    _remember_facts(project, past["fact"], now)
    snapshot = Notebook(project).read()
    ended = {event["session"]: event["ts"] for event in events}
    for lesson, numbers in past["cited"].items():
        for session in (f"s{number}" for number in numbers):
            record_use(project, snapshot.find("lesson", lesson), session, cited=True, at=ended[session])
    return project


def _unshipped(folder: str, names: list[str]) -> list[str]:
    """What opening the sample in place may have left in it."""
    private = Path(folder).name == ".learnboard"
    return [name for name in names if name == "__pycache__" or (private and name != "ledger.jsonl")]


def _shift_notebook(path: Path, shift: datetime.timedelta) -> None:
    def later(found: re.Match[str]) -> str:
        return (datetime.date.fromisoformat(found[0]) + shift).isoformat()

    path.write_text(re.sub(r"\d{4}-\d\d-\d\d", later, path.read_text(encoding="utf-8")), encoding="utf-8")


def _shift_ledger(path: Path, seconds: float) -> list[dict[str, Any]]:
    events = [
        event | {"ts": event["ts"] + seconds} for event in map(json.loads, path.read_bytes().splitlines())
    ]
    path.write_bytes("".join(json.dumps(event) + "\n" for event in events).encode())
    return events


def _remember_facts(project: Project, facts: list[dict[str, Any]], now: float) -> None:
    moment, ids = [now], dict[str, str]()
    with Facts(project, use_model=False, clock=lambda: moment[0], author="demo") as store:
        for fact in facts:
            moment[0] = now - fact["days_ago"] * _DAY
            made = store.remember(
                fact["text"],
                scope=fact.get("scope"),
                tags=fact.get("tags", ()),
                evidence=fact.get("evidence", ()),
                supersedes=ids.get(fact.get("supersedes", "")),
            ).fact
            ids[fact.get("name", "")] = made.id
            ids.pop("", None)
            for other in fact.get("related", ()):
                store.link(made.id, ids[other])
            for days_ago in fact.get("confirmed", ()):
                moment[0] = now - days_ago * _DAY
                store.confirm(made.id)
            if reason := fact.get("invalidated"):
                moment[0] += 3 * _DAY
                store.invalidate(made.id, reason)
