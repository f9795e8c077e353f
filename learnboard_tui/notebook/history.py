"""When each lesson was learned: by its own date, or else by when git first saw its line."""

from __future__ import annotations

import datetime
import os

from learnboard_tui.basics.decoding import BOM, text_of
from learnboard_tui.basics.files import is_inside
from learnboard_tui.basics.git import ask_git
from learnboard_tui.notebook.model import Entry, Snapshot
from learnboard_tui.project import Project

_TIMEOUT = 20


def lesson_dates(project: Project, snapshot: Snapshot) -> list[str | None]:
    """An ISO date for each lesson; None for one that has none and is not committed. It may run git."""
    dates = [lesson.date for lesson in snapshot.lessons]
    if all(dates) or project.git_common_dir is None:
        return dates
    undated = {lesson.notebook for lesson in snapshot.lessons if not lesson.date}
    added = _added_lines(os.path.realpath(snapshot.path)) if "" in undated else {}
    for other in snapshot.notebooks[1:]:
        if other.name in undated and is_inside(other.path, project.root):
            added = _added_lines(os.path.realpath(other.path), is_folder=other.is_folder) | added
    # A row's line changes with each vote or session, so its text is what is followed.
    for line, day in list(added.items()):
        for cell in line.split("|") if line.startswith("|") else ():
            added[cell.strip()] = min(day, added.get(cell.strip(), day))
    return [
        lesson.date or added.get(lesson.text) or added.get(_opening(lesson)) for lesson in snapshot.lessons
    ]


def _opening(lesson: Entry) -> str:
    """Its first line; in front matter, whose first is always the same, the one with its text."""
    lines = lesson.source.split("\n")
    return next((line for line in lines if lesson.shape == "file" and lesson.text in line), lines[0]).strip()


def _added_lines(path: str, *, is_folder: bool = False) -> dict[str, str]:
    """Each line that the file has had, with the day of the first commit that added it."""
    folder, name = (path, ".") if is_folder else os.path.split(path)
    follow = [] if is_folder else ["--follow"]
    wanted = (*follow, "-p", "-U0", "--format=@%at", "--", name)
    log = ask_git(folder, "--literal-pathspecs", "log", "--no-color", *wanted, timeout=_TIMEOUT) or b""
    added: dict[str, str] = {}
    day = ""
    for line in map(text_of, log.split(b"\n")):
        if line.startswith("@") and line[1:].isdigit() and len(line) < 13:
            day = datetime.date.fromtimestamp(int(line[1:])).isoformat()
        elif line.startswith("+"):
            text = line[1:].strip().removeprefix(BOM)
            added[text] = min(day, added.get(text, day))
    return added
