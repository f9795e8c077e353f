"""What a notebook holds. The prompt hook imports this, so it stays light."""

from __future__ import annotations

from collections.abc import Iterable

from learnboard_tui.basics.tuples import NamedTuple
from learnboard_tui.errors import LearnboardError, NotFoundError

KINDS = ("lesson", "suggestion", "tool", "request", "observation")
CONFIDENCES = ("low", "medium", "high", "confirmed")
STATUSES = ("pending", "in-review", "accepted", "rejected")
MAIN = "main"
USER = "user"
"""The names of the project's first notebook, and of the user's own."""
MAX_FILE_BYTES = 50 * 1024 * 1024
MAX_ENTRY_BYTES = 16 * 1024

_SHOWN_ELSEWHERE = frozenset(("id", "text", "category", "confidence", "sessions", "date", "votes", "status"))


class Entry(NamedTuple):
    """One lesson, suggestion, tool, user request or observation. Its texts are Markdown, as written."""

    kind: str
    id: str
    """Unique within its kind: the file's own id; with a suffix if that repeats; else made from the text."""
    text: str
    """The lesson itself, or a tool's name. One line, unless a table cell holds `<br>`."""
    category: str = ""
    confidence: str | None = None
    """One of CONFIDENCES, however the file spells it."""
    confidence_raw: str = ""
    sessions: int | None = None
    date: str | None = None
    """YYYY-MM-DD."""
    status: str = ""
    """One of STATUSES for a suggestion; as written for the other kinds."""
    votes: int | None = None
    vote_form: str = ""
    """For a suggestion: `tally` (+3), `scale` (1 to 5), or `own` (the user's own idea, on the scale)."""
    names: tuple[str, ...] = ()
    """The file's own names for the entry's columns or labelled lines; `roles` and `values` match it."""
    roles: tuple[str, ...] = ()
    """What each name means: id, text, category, confidence, sessions, date, status, votes, version, or ""."""
    values: tuple[str, ...] = ()
    body: str = ""
    """What stands under the heading, or under a bullet's first paragraph. It includes labelled lines."""
    source: str = ""
    """The entry's lines as they are in the file, joined by LF."""
    line: int = 0
    """Of its first line, from 1."""
    shape: str = "row"
    """`row`, `bullet`, `heading`, `paragraph`, or `file` when the whole file is one lesson."""
    notebook: str = ""
    """The name of the notebook that holds it, with which its id starts; "" for the main one."""

    @property
    def key(self) -> str:
        """Unique in the whole notebook."""
        return f"{self.kind}:{self.id}"

    @property
    def last_line(self) -> int:
        return self.line + self.source.count("\n")

    @property
    def is_personal(self) -> bool:
        """Whether its notebook is the user's, and so the same in every project."""
        return self.notebook == USER or self.notebook.startswith(("~", "/")) or ":" in self.notebook[:2]

    @property
    def fields(self) -> list[tuple[str, str]]:
        """Every name and value, in the file's order."""
        return list(zip(self.names, self.values, strict=True))

    @property
    def extras(self) -> list[tuple[str, str]]:
        """The filled columns that no attribute carries. Text, extras and body make up the whole entry."""
        if self.shape != "row" or _SHOWN_ELSEWHERE.issuperset(self.roles):
            return []
        columns = zip(self.names, self.roles, self.values, strict=True)
        return [(name, value) for name, role, value in columns if value and role not in _SHOWN_ELSEWHERE]

    @property
    def search_text(self) -> str:
        if not self.body and _SHOWN_ELSEWHERE.issuperset(self.roles):
            return f"{self.text} {self.category}".strip()
        extras = [value for _, value in self.extras]
        return " ".join(filter(None, (self.text, self.category, *extras, self.body)))

    def value(self, role: str) -> str:
        """The field with that role as it is written, such as a tool's `version`; "" if there is none."""
        return self.values[self.roles.index(role)] if role in self.roles else ""

    def to_json(self) -> dict[str, object]:
        data: dict[str, object] = {
            "id": self.id,
            "kind": self.kind,
            "text": self.text,
            "category": self.category or None,
            "confidence": self.confidence,
            "sessions": self.sessions,
            "date": self.date,
        }
        if self.kind == "suggestion":
            data |= {"status": self.status, "votes": self.votes, "vote_form": self.vote_form}
        if self.kind == "tool":
            data["version"] = self.value("version") or None
        return data | {
            "fields": dict(self.fields),
            "body": self.body,
            "line": self.line,
            "notebook": self.notebook or MAIN,
        }


class NotebookInfo(NamedTuple):
    """One of the notebooks that a `Library` has read."""

    name: str
    """MAIN, USER, `claude-memory`, or its path without `.md`."""
    path: str
    is_folder: bool
    exists: bool
    problem: str
    is_readable: bool = True


class Snapshot(NamedTuple):
    """The notebook at one moment. Entries are in the file's order."""

    path: str
    exists: bool = False
    text: str = ""
    """The whole file, with LF line ends and no BOM."""
    lessons: tuple[Entry, ...] = ()
    suggestions: tuple[Entry, ...] = ()
    tools: tuple[Entry, ...] = ()
    requests: tuple[Entry, ...] = ()
    observations: tuple[Entry, ...] = ()
    stats: tuple[tuple[str, str], ...] = ()
    """The names and values in the file's own Stats section."""
    problem: str = ""
    """Why the file cannot be read, or can be read but not written; one line with the remedy."""
    warnings: tuple[str, ...] = ()
    digest: str = ""
    """Changes whenever the content does."""
    is_excerpt: bool = False
    """Whether the entries are only those at the two ends of a very long file: see `Notebook.skim`."""
    notebooks: tuple[NotebookInfo, ...] = ()
    """From a `Library`: the notebooks whose entries these are. Path, text and problem are the first's."""

    @property
    def guidelines(self) -> list[Entry]:
        return [entry for entry in self.suggestions if entry.status == "accepted"]

    @property
    def every_entry(self) -> tuple[Entry, ...]:
        return self.lessons + self.suggestions + self.tools + self.requests + self.observations

    def with_entries(self, groups: Iterable[Iterable[Entry]]) -> Snapshot:
        """This snapshot with other entries: a group for each of KINDS."""
        lessons, suggestions, tools, requests, observations = map(tuple, groups)
        return self._replace(
            lessons=lessons,
            suggestions=suggestions,
            tools=tools,
            requests=requests,
            observations=observations,
        )

    def entries(self, kind: str) -> tuple[Entry, ...]:
        entries: tuple[Entry, ...] = getattr(self, kind + "s")
        return entries

    def find(self, kind: str, wanted: str) -> Entry:
        """The entry with that id, in any letter case, or the only tool with that name."""
        entries, folded = self.entries(kind), wanted.strip().lstrip("#").casefold()
        found = [entry for entry in entries if entry.id == wanted]
        found = found or [entry for entry in entries if entry.id.casefold() == folded]
        if kind == "tool":
            found = found or [entry for entry in entries if entry.text.strip("`*").casefold() == folded]
        if len(found) > 1:
            raise NotFoundError(
                f"Several {kind}s match {wanted!r}; use {' or '.join(e.id for e in found[:5])}."
            )
        if not found:
            command = f"lesson list --kind {kind}" if kind in KINDS[3:] else f"{kind} list"
            raise NotFoundError(f"No {kind} has the id {wanted!r}; `learnboard {command}` shows the ids.")
        return found[0]


class Field(NamedTuple):
    """One input of a dialog that adds or edits an entry."""

    key: str
    """The key for `Notebook.add` and `Notebook.edit`: a role such as `text`, `body`, or a column's name."""
    label: str
    value: str = ""
    choices: tuple[str, ...] = ()
    """Usual values, to offer. Any other text is accepted too."""
    multiline: bool = False


class Splice(NamedTuple):
    """Lines that an edit replaced, with enough around them to find the place again."""

    line: int
    old: tuple[str, ...]
    new: tuple[str, ...]
    above: tuple[str, ...] = ()
    below: tuple[str, ...] = ()
    scaffold: bool = False
    """A heading or table header made for a new entry. Undo leaves it if others have come to use it."""
    old_ends: tuple[str, ...] = ()
    """How the line above and each old line ended, if the file mixes line ends or was emptied."""


class Change(NamedTuple):
    """What an edit did. Pass it to `Notebook.undo`."""

    summary: str
    """For a toast or a terminal: `Added lesson 12`."""
    entry: Entry | None = None
    """The entry as it now is; None after a removal. An id made from the text changes with it."""
    before: Entry | None = None
    similar: tuple[Entry, ...] = ()
    """After adding: entries that already said much the same, the closest first."""
    splices: tuple[Splice, ...] = ()
    """Empty when there was nothing to change."""
    twins: int = 0
    """After a removal: how many entries with the same text were left. Undo can so tell that it is back."""
    notebook: str = ""
    """As in `Entry`."""
    removed_file: str = ""
    """The bytes of a document that was removed from a folder, each as one character."""
    index_splices: tuple[Splice, ...] = ()
    """What changed in that folder's MEMORY.md."""


class ConflictError(LearnboardError):
    """An edit that was not written, since someone else changed that very entry.

    To overrule them, repeat the edit on `current`.
    """

    def __init__(self, message: str, seen: Entry | None, current: Entry | None) -> None:
        super().__init__(message)
        self.seen = seen
        self.current = current
        """None if the entry is gone."""


class FoundTool(NamedTuple):
    """A tool that a scan proposes."""

    name: str
    version: str = ""
    category: str = ""
    """language, runtime, package manager, framework, library, testing, tooling or host."""
    origin: str = ""
    """The file that names it."""
    ticked: bool = True
    """Whether to keep it unless the user says otherwise."""
    state: str = "new"
    """Against the notebook: `new`, `changed` (listed with another version) or `listed`."""


class Backup(NamedTuple):
    """A copy of the notebook from before an edit."""

    id: str
    path: str
    time: float
    size: int
