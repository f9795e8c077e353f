"""Adding, changing and removing the documents of a folder, and undoing that."""

from __future__ import annotations

import contextlib
import itertools
import os
from collections.abc import Mapping

from learnboard_tui.basics import files
from learnboard_tui.basics.files import FileLock
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.notebook.backups import take_backup
from learnboard_tui.notebook.borrowing import require_of_this_branch
from learnboard_tui.notebook.documents import memory_index
from learnboard_tui.notebook.documents.new_document import MEMORY_TYPES, composed, new_id, usual_keys
from learnboard_tui.notebook.documents.reading import FolderFiles, read_document
from learnboard_tui.notebook.editing import forms
from learnboard_tui.notebook.editing.operations import checked, require_text
from learnboard_tui.notebook.editing.safe_write import rewrite
from learnboard_tui.notebook.editing.transaction import Transaction
from learnboard_tui.notebook.markdown.encoding import decode
from learnboard_tui.notebook.model import Backup, Change, ConflictError, Entry, Field, Splice
from learnboard_tui.notebook.parsing.cache import require_trusted, why_read_only
from learnboard_tui.notebook.places import is_document_name
from learnboard_tui.notebook.similar import similar_to
from learnboard_tui.project import make_private_dir

_UNDID = "Undid: "
# Any bytes pass through this encoding unchanged, and a Change holds only text.
_AS_TEXT = "latin-1"


def form(folder: FolderFiles, kind: str, entry: Entry | None) -> list[Field]:
    _require_lesson(folder, kind)
    others = folder.read().lessons
    if entry:
        return forms.with_choices(forms.entry_fields(entry), kind, others)
    details = Field("body", "Details", multiline=True)
    if memory_index.has_index(folder):
        return [Field("text", "Memory", multiline=True), Field("type", "Type", choices=MEMORY_TYPES), details]
    keys = {"category": "Category"} | {role or name: name for name, role in usual_keys(others)}
    fields = [
        Field(key, name.replace("_", " ").capitalize())
        for key, name in keys.items()
        if key not in forms.AUTOMATIC
    ]
    return forms.with_choices([Field("text", "Lesson", multiline=True), *fields, details], kind, others)


def add(folder: FolderFiles, kind: str, values: Mapping[str, str]) -> Change:
    _require_lesson(folder, kind)
    given = {key: value for key, value in checked(values).items() if value}
    require_text(kind, given.get("text", ""))
    others = folder.read().lessons
    stem = new_id(given, others)
    ids = (f"{stem}-{number}" if number > 1 else stem for number in itertools.count(1))
    lesson_id = next(
        each for each in ids if is_document_name(f"{each}.md") and not os.path.lexists(folder.path_of(each))
    )
    data = composed(lesson_id, given, others, is_memory=memory_index.has_index(folder)).encode()
    entry = _parsed(folder, lesson_id, data)
    if entry is None or entry.text.split() != given["text"].partition("\n\n")[0].split():
        raise LearnboardError("Not saved: that would not read back as one lesson; reword it.")
    close = similar_to(entry.text, [other.text for other in others])
    change = _create(folder, lesson_id, data, f"Added lesson {lesson_id}")
    return _indexed(folder, change._replace(similar=tuple(others[at] for at, _ in close[:3])))


def edit(folder: FolderFiles, seen: Entry, values: Mapping[str, str]) -> Change:
    heading, _, below = values.get("body", seen.body).partition("\n")
    if heading == f"# {seen.text}" and values.get("text", seen.text) != seen.text:
        # The title stands twice in such a document.
        values = {**values, "body": f"# {' '.join(values['text'].split())}\n{below}"}
    return _indexed(folder, folder.document(seen.id).edit(seen, values))


def replace_source(folder: FolderFiles, seen: Entry, source: str) -> Change:
    return _indexed(folder, folder.document(seen.id).replace_source(seen, source))


def remove(folder: FolderFiles, seen: Entry) -> Change:
    return _indexed(folder, _delete(folder, seen, f"Removed lesson {seen.id}"))


def restore(folder: FolderFiles, lesson_id: str, backup: Backup) -> Change:
    path, data = folder.path_of(lesson_id), read_document(backup.path)
    summary = f"Restored backup {backup.id} of lesson {lesson_id}"
    if not os.path.lexists(path):
        return _indexed(folder, _create(folder, lesson_id, data, summary))
    before = _parsed(folder, lesson_id, read_document(path))
    splices = folder.document(lesson_id).restore(backup).splices
    return _indexed(folder, Change(summary, _parsed(folder, lesson_id, data), before, splices=splices))


def undo(folder: FolderFiles, change: Change) -> Change:
    entry, before = change.entry, change.before
    is_redo = change.summary.startswith(_UNDID)
    summary = change.summary.removeprefix(_UNDID) if is_redo else _UNDID + change.summary
    if entry and before:
        undone = folder.document(entry.id).undo(change)
    elif entry and change.splices:
        undone = _delete(folder, entry, summary)
    elif before and change.removed_file:
        data = change.removed_file.encode(_AS_TEXT)
        with contextlib.suppress(FileNotFoundError):
            if read_document(folder.path_of(before.id)) == data:
                return Change(f"Nothing to undo: lesson {before.id} is back already")
        undone = _create(folder, before.id, data, summary)
    else:
        return Change("Nothing to undo")
    return _indexed(folder, undone, undoing=change)


def _indexed(folder: FolderFiles, change: Change, *, undoing: Change | None = None) -> Change:
    """The document is saved by now, so a fault in the index is told and not raised."""
    entry, before = (each and folder.placed(each) for each in (change.entry, change.before))
    change = change._replace(entry=entry, before=before)
    try:
        if undoing:
            splices = memory_index.revert(folder, undoing.index_splices, before, entry)
        else:
            splices = memory_index.update(folder, before, entry)
    except LearnboardError as error:
        return change._replace(summary=f"{change.summary}, but not its line in the index: {error}")
    return change._replace(index_splices=splices)


def _create(folder: FolderFiles, lesson_id: str, data: bytes, summary: str) -> Change:
    def fill(present: bytes) -> bytes:
        if present:
            message = f"Not saved: another document has taken the name of lesson {lesson_id} meanwhile."
            raise ConflictError(message, None, _parsed(folder, lesson_id, present))
        return data

    require_of_this_branch(folder.project, folder.path)
    rewrite(folder.keeper, folder.path_of(lesson_id), fill)
    entry = _parsed(folder, lesson_id, data)
    return Change(summary, entry, splices=(Splice(0, (), tuple(entry.source.split("\n")) if entry else ()),))


def _delete(folder: FolderFiles, seen: Entry, summary: str) -> Change:
    project, path = folder.keeper, folder.path_of(seen.id)
    require_of_this_branch(folder.project, path)
    require_trusted(project, path)
    if problem := why_read_only(path):
        raise LearnboardError(problem)
    try:
        with FileLock(os.path.join(make_private_dir(project.private_dir), "notebook.lock")):
            data = read_document(path) if os.path.lexists(path) else b""
            entry = _transaction(folder, seen.id, data).find(seen)
            take_backup(project, path, data)
            if read_document(path) != data:
                raise ConflictError(
                    f"Not removed: lesson {seen.id} is being written; try again.", seen, entry
                )
            files.remove(path)
    except OSError as error:
        raise LearnboardError(f"Not removed: {explain(error)}; fix that and try again.") from error
    if "/" in seen.id:
        with contextlib.suppress(OSError):
            os.rmdir(os.path.dirname(path))
    splice = Splice(0, tuple(entry.source.split("\n")), ())
    return Change(summary, None, entry, splices=(splice,), removed_file=data.decode(_AS_TEXT))


def _parsed(folder: FolderFiles, lesson_id: str, data: bytes) -> Entry | None:
    return next(iter(_transaction(folder, lesson_id, data).document.snapshot.lessons), None)


def _transaction(folder: FolderFiles, lesson_id: str, data: bytes) -> Transaction:
    return Transaction(decode(data, lesson_id), folder.project.settings, lesson_id, lesson_id=lesson_id)


def _require_lesson(folder: FolderFiles, kind: str) -> None:
    if kind != "lesson":
        raise LearnboardError(f"{folder.name} is a folder of lessons; add a {kind} to another notebook.")
