"""All the notebooks that a project sees, read and edited as one."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.files import stamp
from learnboard_tui.errors import LearnboardError, NotFoundError
from learnboard_tui.notebook.citations import by_lesson, citations_file, with_citations
from learnboard_tui.notebook.file import NotebookFile
from learnboard_tui.notebook.location import paths_named
from learnboard_tui.notebook.model import (
    KINDS,
    MAIN,
    USER,
    Backup,
    Change,
    ConflictError,
    Entry,
    Field,
    FoundTool,
    NotebookInfo,
    Snapshot,
)
from learnboard_tui.notebook.places import MEMORY_NOTES, Place, Places
from learnboard_tui.project import Project

if TYPE_CHECKING:
    from learnboard_tui.notebook.book import Notebook
    from learnboard_tui.notebook.documents.folder import DocumentFolder
    from learnboard_tui.notebook.documents.reading import FolderFiles

    Book = Notebook | DocumentFolder

# What a hook reads of the project's other notebooks together.
_SKIMMED_BYTES = 3_000_000


class Library:
    """The main notebook, those that the setting `notebooks` names, and the user's own.

    It has the methods of `Notebook`, and an edit goes to the notebook that holds the entry. The ids of the
    main notebook are bare, and all others are `NAME:ID`. It holds no state, so it is safe on any thread.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self._main = NotebookFile(project)

    @property
    def main(self) -> Notebook:
        return _file(self._open(None))

    @property
    def path(self) -> str:
        """The main notebook's."""
        return self._main.path

    def read(self) -> Snapshot:
        """The main notebook's snapshot, with the others' entries after its own. It never raises."""
        return self._joined(self._main.read(), skim=False)

    def read_committed(self) -> Snapshot:
        """`read`, less what is the user's alone: for a text that goes into the repository."""
        return self._joined(self._main.read(), skim=False, with_users=False)

    def skim(self) -> Snapshot:
        """`read`, in bounded time, for a hook."""
        return self._joined(self._main.skim(), skim=True)

    def book(self, name: str) -> Book:
        """One notebook by its name or path. Its own ids are bare."""
        return self._open(self._place(name))

    def name_for(self, wanted: str) -> str:
        """What `Entry.notebook` holds for the notebook that a person calls so."""
        place = self._place(wanted)
        return place.name if place else ""

    def path_of(self, entry: Entry) -> str:
        """The file that holds it."""
        book = self._files(self._place(entry.notebook))
        return book.path if isinstance(book, NotebookFile) else book.path_of(_bare(entry).id)

    def file(self, name: str) -> Notebook:
        """A notebook that is a file, or the document of a lesson in a folder, even one that was removed."""
        notebook, lesson_id = _split(name)
        book = self.book(notebook)
        if isinstance(book, NotebookFile):
            return book
        if not lesson_id:
            raise NotFoundError(f"{name} is a folder; name one of its lessons, as in {book.name}:ID.")
        return book.document(lesson_id)

    def watched_paths(self) -> list[str]:
        """The files and folders whose change or appearance can change `read`. They may not exist yet."""
        path = self._main.path
        citations = citations_file(self.project)
        rivals = [] if os.path.exists(path) and path == self._main.candidates[0] else self._main.candidates
        spellings = (
            os.path.join(folder, spelling)
            for folder, name in map(os.path.split, rivals)
            for spelling in (name, name.lower(), name.capitalize())
        )
        return list(dict.fromkeys((path, *spellings, *Places(self.project, path).watched, citations)))

    def form(self, kind: str, entry: Entry | None = None, *, notebook: str = "") -> list[Field]:
        return self.book(entry.notebook if entry else notebook).form(kind, entry and _bare(entry))

    def add(self, kind: str, values: Mapping[str, str], *, notebook: str = "") -> Change:
        """By default to the main notebook; `notebook="user"` is the user's own."""
        return self._change(notebook, lambda book: book.add(kind, values))

    def edit(self, entry: Entry, values: Mapping[str, str]) -> Change:
        return self._change(entry.notebook, lambda book: book.edit(_bare(entry), values))

    def replace_source(self, entry: Entry, source: str) -> Change:
        return self._change(entry.notebook, lambda book: book.replace_source(_bare(entry), source))

    def remove(self, entry: Entry) -> Change:
        return self._change(entry.notebook, lambda book: book.remove(_bare(entry)))

    def bump_sessions(self, entry: Entry) -> Change:
        return self._change(entry.notebook, lambda book: book.bump_sessions(_bare(entry)))

    def count_citation(self, lesson: Entry, step: int) -> None:
        """Add to a lesson's Sessions. A project's file gets the count only with its next change."""
        if "sessions" not in lesson.roles:
            return
        place = self._place(lesson.notebook)
        if place and place.is_users:
            self.edit(lesson, {"sessions": with_citations(lesson, [step]).value("sessions")})
            return
        citations = self._files(place).citations
        with citations.lock():
            citations.add(_bare(lesson), step)

    def write_citations(self) -> bool:
        """Write the counts that wait into their notebooks. Returns whether there were any."""
        from learnboard_tui.notebook.editing.transaction import write_citations

        books = [self._main]
        for place in Places(self.project, self.path).found.values():
            book = self._open(place)
            if isinstance(book, NotebookFile):
                books.append(book)
            elif steps := book.citations.steps():
                books += map(book.document, by_lesson(steps, book.read().lessons))
        written = [write_citations(book) for book in books]
        return any(written)

    def vote(self, entry: Entry, step: int) -> Change:
        return self._change(entry.notebook, lambda book: _file(book).vote(_bare(entry), step))

    def accept(self, entry: Entry) -> Change:
        return self._change(entry.notebook, lambda book: _file(book).accept(_bare(entry)))

    def reject(self, entry: Entry) -> Change:
        return self._change(entry.notebook, lambda book: _file(book).reject(_bare(entry)))

    def add_tools(self, tools: Iterable[FoundTool]) -> Change:
        return self.main.add_tools(tools)

    def restore(self, name: str, backup: Backup) -> Change:
        """Put a backup in the place of the `file` with that name."""
        notebook, lesson_id = _split(name)

        def restore(book: Book) -> Change:
            return book.restore(backup) if isinstance(book, NotebookFile) else book.restore(lesson_id, backup)

        return self._change(notebook, restore)

    def undo(self, change: Change) -> Change:
        entry, before = (each and _bare(each) for each in (change.entry, change.before))
        bare = change._replace(entry=entry, before=before)
        try:
            place = self._place(change.notebook)
        except NotFoundError:
            # With its last lesson went what showed a pattern to name documents, or lists.
            file, folder = paths_named(self.project, change.notebook)
            place = (
                Place(change.notebook, folder, ()) if change.removed_file else Place(change.notebook, file)
            )
            if not os.path.exists(place.path):
                raise
        return self._change_in(place, lambda book: book.undo(bare))

    def _change(self, notebook: str, edit: Callable[[Book], Change]) -> Change:
        return self._change_in(self._place(notebook), edit)

    def _change_in(self, place: Place | None, edit: Callable[[Book], Change]) -> Change:
        if place is None:
            return edit(self.main)
        name = place.name
        try:
            change = edit(self._open(place))
        except ConflictError as error:
            seen, current = (each and _qualified(each, name) for each in (error.seen, error.current))
            raise ConflictError(_reworded(str(error), error.seen, name), seen, current) from None
        return change._replace(
            summary=_reworded(change.summary, change.before or change.entry, name),
            entry=change.entry and _qualified(change.entry, name),
            before=change.before and _qualified(change.before, name),
            similar=tuple(_qualified(each, name) for each in change.similar),
            notebook=name,
        )

    def _place(self, wanted: str) -> Place | None:
        """None for the main notebook."""
        if wanted in ("", MAIN):
            return None
        main, places = self._main.path, Places(self.project, self._main.path).found
        if wanted in places:
            return places[wanted]
        paths = {os.path.realpath(os.path.join(top, wanted)) for top in (self.project.root, ".")}
        if wanted == USER or os.path.realpath(main) in paths:
            return None
        named = [place for place in places.values() if os.path.realpath(place.path) in paths]
        named = named or [place for place in places.values() if place.name.endswith(f"/{wanted}")]
        if len(named) != 1:
            raise NotFoundError(f"No notebook is called {wanted!r}; there are {', '.join([MAIN, *places])}.")
        return named[0]

    def _open(self, place: Place | None) -> Book:
        """For editing."""
        from learnboard_tui.notebook.book import Notebook

        files = self._files(place)
        if isinstance(files, NotebookFile):
            return Notebook(files.project, path=files.given_path)
        from learnboard_tui.notebook.documents.folder import DocumentFolder

        return DocumentFolder(files.project, files.place)

    def _files(self, place: Place | None) -> NotebookFile | FolderFiles:
        """For reading, which imports nothing that edits."""
        if place is None:
            return self._main
        project = self.project
        if place.is_users:
            if place.documents is None:
                return NotebookFile(UserSpace(project, os.path.dirname(place.path), file=place.path))
            project = UserSpace(project, place.path)
            place = place._replace(path=project.root)
        if place.documents is None:
            return NotebookFile(project, path=place.path)
        from learnboard_tui.notebook.documents.reading import FolderFiles

        return FolderFiles(project, place)

    def _joined(self, main: Snapshot, *, skim: bool, with_users: bool = True) -> Snapshot:
        places = Places(self.project, main.path)
        notebooks = [_info(Place(MAIN, main.path), main)]
        warnings, parts, room = [*main.warnings, *places.problems], [main], _SKIMMED_BYTES
        for place in (each for each in places.found.values() if with_users or not each.is_users):
            if not os.path.lexists(place.path):
                part = Snapshot(place.path)
            elif not skim:
                part = self._files(place).read()
            elif not place.is_users and (room := room - _effort(place)) < 0:
                part = Snapshot(place.path, True, is_excerpt=True)
            else:
                part = self._files(place).skim()
            if place.name == MEMORY_NOTES:
                part = part._replace(lessons=tuple(each for each in part.lessons if ".md" not in each.text))
                if not part.lessons:
                    continue
            notebooks.append(_info(place, part))
            warnings += [f"{place.name}: {each}" for each in (part.problem, *part.warnings) if each]
            parts.append(part)
        groups = {kind: list(main.entries(kind)) for kind in KINDS}
        for notebook, part in zip(notebooks[1:], parts[1:], strict=True):
            for entry in part.every_entry:
                groups[entry.kind].append(_qualified(entry, notebook.name))
        return main.with_entries(groups.values())._replace(
            warnings=tuple(warnings),
            digest=main.digest + "".join(f" {each.path} {each.digest}" for each in parts[1:] if each.digest),
            is_excerpt=any(part.is_excerpt for part in parts),
            notebooks=tuple(notebooks),
        )


def _info(place: Place, read: Snapshot) -> NotebookInfo:
    is_folder, is_readable = place.documents is not None, bool(read.text or not read.problem)
    return NotebookInfo(place.name, place.path, is_folder, read.exists, read.problem, is_readable)


def _effort(place: Place) -> int:
    """The cost of skimming it, in bytes of a list of lessons. Documents are quicker to read."""
    paths = [place.path] if place.documents is None else [f"{place.path}/{each}" for each in place.documents]
    size = sum((stamp(path) or (0, 0, 0))[1] for path in paths)
    return min(size if place.documents is None else size // 4 + 200 * len(paths), _SKIMMED_BYTES // 2)


def _split(name: str) -> tuple[str, str]:
    """A notebook's name, and the id after it if there is one. A drive's colon is part of the name."""
    drive, rest = os.path.splitdrive(name)
    notebook, _, lesson_id = rest.partition(":")
    return drive + notebook, lesson_id


def _file(book: Book) -> Notebook:
    if not isinstance(book, NotebookFile):
        raise LearnboardError("A folder of documents holds only lessons, which take no votes.")
    return book


def _qualified(entry: Entry, name: str) -> Entry:
    return entry._replace(id=f"{name}:{entry.id}", notebook=name)


def _bare(entry: Entry) -> Entry:
    if not entry.notebook:
        return entry
    return entry._replace(id=entry.id.removeprefix(f"{entry.notebook}:"), notebook="")


def _reworded(message: str, entry: Entry | None, name: str) -> str:
    """The message with the entry's full id."""
    if entry is None or f"{name}:" in message:
        return message
    return re.sub(
        rf"(?i)\b{entry.kind} (?={re.escape(entry.id)})", lambda m: f"{m[0]}{name}:", message, count=1
    )


class UserSpace(Project):
    """What stands in for the project around a notebook of the user's own.

    Its lock and backups are with the user's data, and no project's settings bear on how it is read.
    """

    def __init__(self, project: Project, folder: str, *, file: str | None = None) -> None:
        super().__init__(folder, file=file)
        self.data_dir, self.cache_dir = project.data_dir, project.cache_dir

    @property
    def config_files(self) -> list[str]:
        return []

    @property
    def private_dir(self) -> str:
        return os.path.join(os.path.realpath(self.data_dir), "notebooks-1", digest(self.root))
