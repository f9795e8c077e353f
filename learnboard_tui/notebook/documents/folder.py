"""Adding, changing and removing the documents of a folder, and undoing that."""

from __future__ import annotations

import contextlib
import datetime
import itertools
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

from learnboard_tui.basics import files
from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.backups import take_backup
from learnboard_tui.notebook.book import Notebook, undo_summary
from learnboard_tui.notebook.documents import memory_index
from learnboard_tui.notebook.documents.reading import FolderFiles, read_document
from learnboard_tui.notebook.editing import forms
from learnboard_tui.notebook.editing.safe_write import locked, rewrite
from learnboard_tui.notebook.editing.set_fields import ROLES, yaml_scalar
from learnboard_tui.notebook.editing.transaction import Transaction
from learnboard_tui.notebook.location import require_of_this_branch
from learnboard_tui.notebook.markdown.encoding import decode
from learnboard_tui.notebook.model import Backup, Change, ConflictError, Entry, Field, Splice
from learnboard_tui.notebook.places import is_document_name
from learnboard_tui.notebook.similar import repeats_of

# Any bytes pass through this encoding unchanged, and a Change holds only text.
_AS_TEXT = "latin-1"
_MEMORY_TYPES = ("feedback", "user", "project", "reference")
_LONGEST_NAME = 48
_MAX_KEYS = 8
_DATED_NAME = re.compile(r"\d{4}-\d\d-\d\d[-_]")
_OWN_KEYS = ("title", "description", "name", "type", "metadata")


class DocumentFolder(FolderFiles):
    """A folder with the edits of a notebook. Each method does what that of `Notebook` does."""

    def document(self, lesson_id: str) -> Notebook:
        """The file of one lesson, as a notebook of its own."""
        book = Notebook(self.project, path=self.path_of(lesson_id))
        book.lesson_id, book.folder = lesson_id, self.path
        return book

    def form(self, kind: str, entry: Entry | None = None) -> list[Field]:
        self._require_lesson(kind)
        others = self.read().lessons
        if entry:
            return forms.with_choices(forms.entry_fields(entry), kind, others)
        details = Field("body", "Details", multiline=True)
        if memory_index.has_index(self):
            return [
                Field("text", "Memory", multiline=True),
                Field("type", "Type", choices=_MEMORY_TYPES),
                details,
            ]
        keys = {"category": "Category"} | {role or name: name for name, role in _usual_keys(others)}
        fields = [
            Field(key, name.replace("_", " ").capitalize())
            for key, name in keys.items()
            if key not in forms.AUTOMATIC
        ]
        return forms.with_choices([Field("text", "Lesson", multiline=True), *fields, details], kind, others)

    def add(self, kind: str, values: Mapping[str, str]) -> Change:
        self._require_lesson(kind)
        given = forms.new_values(kind, values)
        others = self.read().lessons
        stem = _new_id(given, others)
        ids = (f"{stem}-{number}" if number > 1 else stem for number in itertools.count(1))
        lesson_id = next(
            each for each in ids if is_document_name(f"{each}.md") and not os.path.lexists(self.path_of(each))
        )
        data = _composed(lesson_id, given, others, is_memory=memory_index.has_index(self)).encode()
        entry = self._parsed(lesson_id, data)
        if entry is None or entry.text.split() != given["text"].partition("\n\n")[0].split():
            raise LearnboardError("Not saved: that would not read back as one lesson; reword it.")
        close = repeats_of(entry.text, [other.text for other in others])
        change = self._create(lesson_id, data, f"Added lesson {lesson_id}")
        return self._indexed(change._replace(similar=tuple(others[at] for at in close)))

    def edit(self, seen: Entry, values: Mapping[str, str]) -> Change:
        heading, _, below = values.get("body", seen.body).partition("\n")
        if heading == f"# {seen.text}" and values.get("text", seen.text) != seen.text:
            # The title stands twice in such a document.
            values = {**values, "body": f"# {' '.join(values['text'].split())}\n{below}"}
        return self._indexed(self.document(seen.id).edit(seen, values))

    def replace_source(self, seen: Entry, source: str) -> Change:
        return self._indexed(self.document(seen.id).replace_source(seen, source))

    def remove(self, seen: Entry) -> Change:
        return self._indexed(self._delete(seen, f"Removed lesson {seen.id}"))

    def bump_sessions(self, entry: Entry) -> Change:
        return self.document(entry.id).bump_sessions(entry)

    def restore(self, lesson_id: str, backup: Backup) -> Change:
        path, data = self.path_of(lesson_id), read_document(backup.path)
        summary = f"Restored backup {backup.id} of lesson {lesson_id}"
        if not os.path.lexists(path):
            return self._indexed(self._create(lesson_id, data, summary))
        before = self._parsed(lesson_id, read_document(path))
        splices = self.document(lesson_id).restore(backup).splices
        return self._indexed(Change(summary, self._parsed(lesson_id, data), before, splices=splices))

    def undo(self, change: Change) -> Change:
        entry, before = change.entry, change.before
        summary = undo_summary(change)
        if entry and before:
            undone = self.document(entry.id).undo(change)
        elif entry and change.splices:
            undone = self._delete(entry, summary)
        elif before and change.removed_file:
            data = change.removed_file.encode(_AS_TEXT)
            with contextlib.suppress(FileNotFoundError):
                if read_document(self.path_of(before.id)) == data:
                    return Change(f"Nothing to undo: lesson {before.id} is back already")
            undone = self._create(before.id, data, summary)
        else:
            return Change("Nothing to undo")
        return self._indexed(undone, undoing=change)

    def _indexed(self, change: Change, *, undoing: Change | None = None) -> Change:
        """Bring MEMORY.md in line with a change. That is saved by now, so a fault is told and not raised."""
        entry, before = (each and self.placed(each) for each in (change.entry, change.before))
        change = change._replace(entry=entry, before=before)
        try:
            if undoing:
                splices = memory_index.revert(self, undoing.index_splices, before, entry)
            else:
                splices = memory_index.update(self, before, entry)
        except LearnboardError as error:
            return change._replace(summary=f"{change.summary}, but not its line in the index: {error}")
        return change._replace(index_splices=splices)

    def _create(self, lesson_id: str, data: bytes, summary: str) -> Change:
        def fill(present: bytes) -> bytes:
            if present:
                message = f"Not saved: another document has taken the name of lesson {lesson_id} meanwhile."
                raise ConflictError(message, None, self._parsed(lesson_id, present))
            return data

        require_of_this_branch(self.project, self.path)
        rewrite(self.keeper, self.path_of(lesson_id), fill)
        entry = self._parsed(lesson_id, data)
        lines = tuple(entry.source.split("\n")) if entry else ()
        return Change(summary, entry, splices=(Splice(0, (), lines),))

    def _delete(self, seen: Entry, summary: str) -> Change:
        project, path = self.keeper, self.path_of(seen.id)
        require_of_this_branch(self.project, path)
        with locked(project, path, "Not removed"):
            data = read_document(path) if os.path.lexists(path) else b""
            entry = self._transaction(seen.id, data).find(seen)
            take_backup(project, path, data)
            if read_document(path) != data:
                raise ConflictError(
                    f"Not removed: lesson {seen.id} is being written; try again.", seen, entry
                )
            files.remove(path)
        if "/" in seen.id:
            with contextlib.suppress(OSError):
                os.rmdir(os.path.dirname(path))
        splice = Splice(0, tuple(entry.source.split("\n")), ())
        return Change(summary, None, entry, splices=(splice,), removed_file=data.decode(_AS_TEXT))

    def _parsed(self, lesson_id: str, data: bytes) -> Entry | None:
        return next(iter(self._transaction(lesson_id, data).document.snapshot.lessons), None)

    def _transaction(self, lesson_id: str, data: bytes) -> Transaction:
        return Transaction(decode(data, lesson_id), self.project.settings, lesson_id, lesson_id=lesson_id)

    def _require_lesson(self, kind: str) -> None:
        if kind != "lesson":
            raise LearnboardError(f"{self.name} is a folder of lessons; add a {kind} to another notebook.")


def _new_id(values: Mapping[str, str], others: Sequence[Entry]) -> str:
    """A name like the others', in its category's sub-folder if they are sorted so."""
    names = [os.path.basename(each.id) for each in others]
    name = _slug(values["text"]) or "lesson"
    if sum("_" in each for each in names) > sum("-" in each for each in names):
        name = name.replace("-", "_")
    if 2 * sum(bool(_DATED_NAME.match(each)) for each in names) > len(names):
        name = f"{datetime.date.today()}-{name}"
    folders = {_slug(each.category): each.id.rpartition("/")[0] for each in others if "/" in each.id}
    category = _slug(values.get("category", ""))
    if category and 2 * sum("/" in each.id for each in others) > len(others):
        return f"{folders.get(category, category)}/{name}"
    return name


def _usual_keys(others: Sequence[Entry]) -> list[tuple[str, str]]:
    """The name and role of each field that at least half of the others have in their front matter."""
    counts = Counter(
        pair
        for each in others
        if each.shape == "file"
        for pair in dict.fromkeys(zip(each.names, each.roles, strict=True))
    )
    usual = [pair for pair, count in counts.items() if 2 * count >= len(others)]
    keys = [(name, role) for name, role in usual if name not in _OWN_KEYS and role not in ("id", "text")]
    return keys[:_MAX_KEYS]


def _composed(lesson_id: str, values: Mapping[str, str], others: Sequence[Entry], *, is_memory: bool) -> str:
    """A new document in the manner of the others. The text's first paragraph is its title."""
    first, _, rest = values["text"].partition("\n\n")
    title, body = " ".join(first.split()), "\n\n".join(filter(None, (rest, values.get("body"))))
    fields = {key: " ".join(value.split()) for key, value in values.items() if key not in ("text", "body")}
    if not is_memory and 2 * sum(not each.source.startswith("---") for each in others) > len(others):
        labels = "\n".join(
            f"**{key.capitalize() if key in ROLES else key}**: {fields[key]}" for key in fields
        )
        return "\n\n".join(filter(None, (f"# {title}", labels, body))) + "\n"
    if is_memory:
        kind = fields.pop("category") if fields.get("category") in _MEMORY_TYPES else _MEMORY_TYPES[0]
        matter = {"name": os.path.basename(lesson_id), "description": title, "type": kind}
        body = "\n\n".join(filter(None, (first, body)))
    else:
        described = sum("description" in each.names and "title" not in each.names for each in others)
        matter = {"description" if 2 * described > len(others) else "title": title}
        usual = _usual_keys(others) if others else [("date", "date")]
        for name, role in usual:
            first_value = {"date": str(datetime.date.today()), "sessions": "1"}.get(role, "")
            matter[name] = fields.pop(role or name, first_value)
        if 2 * sum(each.body.startswith("# ") for each in others) >= len(others):
            body = "\n\n".join(filter(None, (f"# {title}", body)))
    lines = (f"{_key(key)}: {yaml_scalar(value)}\n" for key, value in (matter | fields).items() if value)
    return f"---\n{''.join(lines)}---\n" + (f"\n{body}\n" if body else "")


def _key(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name)[:40]


def _slug(text: str) -> str:
    """Whole words, in any script."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text.partition("\n")[0].replace("'", "")))
    slug = "-".join(words).lower()
    return slug if len(slug) <= _LONGEST_NAME else slug[: _LONGEST_NAME + 1].rsplit("-", 1)[0][:_LONGEST_NAME]
