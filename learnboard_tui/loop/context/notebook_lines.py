"""The notebook's part of a briefing, which is worked out once for each content."""

from __future__ import annotations

import os

from learnboard_tui.basics.cache import load_record
from learnboard_tui.basics.files import stamp
from learnboard_tui.basics.tuples import NamedTuple
from learnboard_tui.loop import journal
from learnboard_tui.loop.context import lines
from learnboard_tui.loop.context.budget import up_to
from learnboard_tui.loop.context.loaded_text import LoadedText
from learnboard_tui.loop.context.sources import UnavailableSources
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learnboard_tui.notebook.model import Entry, Snapshot

_SHORTEST_LABEL = len("\n- [1] ")
_ROOMY = 0.6
"""Lessons come with their whole story if they all fit in this share of the budget."""


class BriefedLesson(NamedTuple):
    """A lesson's line, before the files that it names have been looked for."""

    id: str
    key: str
    remarks: list[str]
    text: str
    files: list[str]
    naming_text: str
    """The text that names the files; empty if there are none."""


class NotebookLines(NamedTuple):
    """Lines, best first, and as many of each kind as could fit."""

    guidelines: list[str]
    guideline_count: int
    tools: list[str]
    tool_count: int
    lessons: list[BriefedLesson]
    lesson_count: int
    all_ids: list[str]
    loaded_keys: list[str]
    """Of the lessons that the client loads by itself."""
    size: int
    is_excerpt: bool


def notebook_lines(
    project: Project,
    snapshot: Snapshot | None,
    gaps: UnavailableSources,
    budget: int,
    longest: int,
    loaded: LoadedText,
) -> NotebookLines:
    def derive(book: Snapshot) -> tuple[Any, ...]:
        guidelines = sorted(
            (entry for entry in book.guidelines if not loaded.holds(entry.text)),
            key=lambda entry: -(entry.votes or 0),
        )
        whole = {entry.id: entry for entry in book.lessons if _is_loaded(entry, loaded, longest)}
        # The client has only the index line of these, so recall may still tell the rest.
        known = whole | {entry.id: entry for entry in book.lessons if loaded.lists(entry)}
        tools = list(filter(lines.is_worth_telling, book.tools))
        part = NotebookLines(
            up_to(budget, ("- " + lines.entry_text(entry, longest) for entry in guidelines)),
            len(guidelines),
            up_to(budget, (lines.tool_line(tool, longest) for tool in tools)),
            len(tools),
            _lessons(project, book, known, budget, longest) if book.lessons else [],
            len(book.lessons) - len(known),
            [entry.id for entry in book.lessons],
            list(map(lines.lesson_key, whole.values())),
            sum(len(entry.source) for entry in (*guidelines, *book.lessons, *book.tools)),
            book.is_excerpt,
        )
        # The cache holds only plain tuples.
        lessons: list[Any] = [tuple(lesson) for lesson in part.lessons]
        return tuple(part._replace(lessons=lessons))

    if snapshot is not None:
        part = NotebookLines(*derive(gaps.notebook(project, snapshot, skim=True)))
    else:
        # A citation that the file cannot hold still changes the rank.
        also = budget, _citations_version(project), stamp(wordings_file(project)), loaded.version
        part = NotebookLines(*gaps.from_notebook(project, f"briefing{loaded.client}", derive, also))
    return part._replace(lessons=list(map(BriefedLesson._make, part.lessons)))


def wordings_file(project: Project) -> str:
    """Each lesson's other wordings, as the last review or `add_lesson` found them."""
    return os.path.join(project.worktree_cache, "wordings")


def _citations_version(project: Project) -> tuple[int, int]:
    """A value that changes with a citation or a merge, but not with each recall."""
    uses, decisions = (journal.contents(project, name) for name in (journal.USES, journal.DECISIONS))
    return uses.count(b'"cited"'), len(decisions)


def lesson_lines(project: Project, book: NotebookLines) -> list[str]:
    """Each lesson's line. Its files come and go, so they are looked for each time."""
    if not any(lesson.files for lesson in book.lessons):
        return [lines.labelled(lesson.id, lesson.remarks, lesson.text) for lesson in book.lessons]
    from learnboard_tui.loop.context.gone_files import GoneFiles

    with GoneFiles(project) as gone:
        return [
            lines.labelled(each.id, each.remarks + gone.remarks(each.naming_text, each.files), each.text)
            for each in book.lessons
        ]


def _is_loaded(lesson: Entry, loaded: LoadedText, longest: int) -> bool:
    """Whether the client's files hold the lesson, and not its heading alone."""
    if not loaded.holds(lesson.text):
        return False
    rest = [lesson.body, *(value for _, value in lesson.extras)]
    return all(map(loaded.quotes, rest)) or loaded.holds(lines.entry_text(lesson, longest, 0)[:-1])


def _lessons(
    project: Project, book: Snapshot, known: dict[str, Entry], budget: int, longest: int
) -> list[BriefedLesson]:
    from learnboard_tui.keywords.file_names import names_in
    from learnboard_tui.loop.context.ranking import newest_first, ranked, sessions_of
    from learnboard_tui.loop.context.succession import Succession

    sessions = sessions_of(project, book.lessons)
    live = [lesson for lesson in newest_first(book.lessons) if not lines.is_retired(lesson)]
    best = ranked([lesson for lesson in book.lessons if lesson.id not in known], sessions)
    order = Succession(live, load_record(wordings_file(project))).ordered(best)
    chosen: list[tuple[Entry, str, str]] = []
    room = budget
    for lesson, later in order:
        if lesson.id not in known:
            chosen.append((lesson, later, lines.entry_text(lesson, longest, lines.SHORT_STORY)))
            if (room := room - len(chosen[-1][2]) - _SHORTEST_LABEL) < 0:
                break
    whole = up_to(int(_ROOMY * budget), (lines.entry_text(each[0], longest) for each in chosen if room >= 0))
    if len(whole) == len(chosen):
        chosen = [(lesson, later, text) for (lesson, later, _), text in zip(chosen, whole, strict=True)]
    found = []
    for lesson, later, text in chosen:
        remarks = lines.standing(lesson, sessions(lesson))
        if later:
            remarks.append(lines.later_remark(later))
        files = names_in(lines.about_this_project(lesson), project.root)
        naming_text = lesson.search_text if files else ""
        found.append(BriefedLesson(lesson.id, lines.lesson_key(lesson), remarks, text, files, naming_text))
    return found
