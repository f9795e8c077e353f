"""One version of the notebook: its lines, its entries, and the tree that they make."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Hashable, Iterator, Sequence

from learnboard_tui.config import Settings
from learnboard_tui.merging.notebook.pieces import HEADING, NO_LEVEL, TABLE, TEXT, Piece, TreeBuilder
from learnboard_tui.merging.notebook.sides import BASE, OURS, THEIRS, UnmergeableError, is_contested
from learnboard_tui.merging.notebook.weave import LIST_NUMBER
from learnboard_tui.notebook.ids import number_in
from learnboard_tui.notebook.markdown.blocks import is_delimiter_row
from learnboard_tui.notebook.markdown.cells import Span, join_row
from learnboard_tui.notebook.markdown.hints import hint_in
from learnboard_tui.notebook.markdown.outline import Section
from learnboard_tui.notebook.model import KINDS, Entry
from learnboard_tui.notebook.parsing.aliases import fold
from learnboard_tui.notebook.parsing.document import ParsedNotebook
from learnboard_tui.notebook.parsing.entries import leading_parts
from learnboard_tui.notebook.parsing.entry_parts import dissect, split_closing
from learnboard_tui.notebook.parsing.stats_section import Figure
from learnboard_tui.notebook.parsing.tables import MarkdownTable


class Version:
    """The notebook as one commit, or one side of a conflict, has it."""

    def __init__(self, lines: list[str], settings: Settings, path: str) -> None:
        self.lines = lines
        self.settings = settings
        self.path = path
        self.document = ParsedNotebook("\n".join([*lines, ""]), settings, path)
        self.entries: dict[Hashable, Entry] = {}
        """Those that are merged as entries, by a key that each has in every version."""

    @functools.cached_property
    def readings(self) -> list[Entry]:
        """Its entries in order. A file that is one lesson has none, and is merged as text."""
        found = (each for each in self.document.snapshot.every_entry if each.shape != "file")
        return sorted(found, key=lambda entry: entry.line)

    @functools.cached_property
    def line_set(self) -> frozenset[str]:
        return frozenset(self.lines)

    @functools.cached_property
    def figures(self) -> dict[Hashable, list[Figure]]:
        """The figures on each line of the Stats section."""
        by_line: dict[int, list[Figure]] = {}
        for figure in sorted(self.document.figures, key=lambda figure: figure.line):
            by_line.setdefault(figure.line, []).append(figure)
        found: dict[Hashable, list[Figure]] = {}
        for figures in by_line.values():
            found.setdefault(("figure", *(fold(each.name) for each in figures)), figures)
        return found

    def rewritten(self, lines: list[str]) -> Version:
        """This version with other words on the same lines. Its entries keep their keys."""
        if lines == self.lines:
            return self
        version = Version(lines, self.settings, self.path)
        now = {entry.line: entry for entry in version.readings}
        version.entries = {key: now[entry.line] for key, entry in self.entries.items() if entry.line in now}
        return version

    def lines_of(self, entry: Entry) -> list[str]:
        return self.lines[entry.line - 1 : entry.last_line]

    def place_of(self, entry: Entry) -> tuple[str, ...]:
        """The headings above it."""
        return tuple(each.heading for each in self.document.section_of(entry).lineage())

    def spans(self, entry: Entry) -> dict[str, Span]:
        """Where the fields that have a role stand in its source. `number` is its number in a list."""
        if table := self.document.table_of(entry):
            cells = zip(entry.roles, table.spans(entry.source), strict=False)
            return {role: span for role, span in cells if role}
        anatomy = dissect(entry.shape, split_closing(entry.source)[0], self.document.aliases)
        found = {part.role: (part.start, part.end) for part in leading_parts(anatomy.parts) if part.role}
        if entry.shape == "bullet" and (number := LIST_NUMBER.match(entry.source)):
            found["number"] = number.span(1)
        spans: dict[str, Span] = {}
        for role, (start, end) in (found | {"text": anatomy.text}).items():
            if all(end <= first or last <= start for first, last in spans.values()):
                spans[role] = start, end
        return spans

    def tree(self, direction: int) -> Piece:
        """Its pieces as a tree. `direction` is -1 for a file that has the newest first."""
        sections = {each.start: each for each in self.document.root.walk() if each.parent}
        pieces = dict(self._pieces(sections, direction))
        blocks = (block for section in self.document.root.walk() for block in section.blocks)
        rules = {block.start for block in blocks if block.kind == "rule"}
        builder, index = TreeBuilder(), 0
        while index < len(self.lines):
            line, piece = self.lines[index], pieces.get(index)
            if piece is None and (index in rules or not line.strip()):
                builder.gap.append(line)
            elif piece is None and index + 1 in sections and hint_in(line):
                builder.lead.append(line)
            else:
                piece = piece or Piece(TEXT, line, (line,))
                builder.add(piece, is_row=piece.form == "row" or (piece.form == TEXT and line[0] == "|"))
            index += len(piece.lines) if piece else 1
        return builder.finish()

    def _pieces(self, sections: dict[int, Section], direction: int) -> Iterator[tuple[int, Piece]]:
        """All but the text, each with its first line. Of two at one line, the later holds."""

        def ranks(own_id: str, date: str | None) -> tuple[int | None, int | None]:
            values = number_in(own_id), int(date.replace("-", "")) if date else None
            first, second = (None if value is None else direction * value for value in values)
            return first, second

        for start, section in sections.items():
            lines = tuple(self.lines[start : section.heading_end])
            piece = Piece(HEADING, fold(section.heading), lines, section.level, ranks=ranks("", section.date))
            yield start, piece
        for table in self.document.tables:
            if table.kind:
                size = 2 if any(map(is_delimiter_row, self.lines[table.line + 1 : table.line + 2])) else 1
                yield table.line, Piece(TABLE, table.names, tuple(self.lines[table.line : table.line + size]))
        for key, (figure, *_) in self.figures.items():
            form = "figure" if figure.column is None else "row"
            yield figure.line, Piece(form, key, (self.lines[figure.line],))
        for key, entry in self.entries.items():
            own = sections.get(entry.line - 1)
            form, level = ("section", own.level) if own else (entry.shape, NO_LEVEL)
            piece = Piece(form, key, self.lines_of(entry), level, ranks=ranks(entry.value("id"), entry.date))
            yield entry.line - 1, piece


def direction_of(versions: Sequence[Version]) -> int:
    """-1 if the newest entries come first, by their dates or else by their ids."""
    for rank in (lambda entry: entry.date, lambda entry: number_in(entry.value("id"))):
        steps = 0
        for version in versions:
            values = [each for each in map(rank, version.document.snapshot.lessons) if each is not None]
            for earlier, later in itertools.pairwise(values):
                if later != earlier:
                    steps += 1 if later > earlier else -1
        if steps:
            return 1 if steps > 0 else -1
    return 1


def with_same_columns(versions: Sequence[Version]) -> list[Version]:
    """Where one side changed a table's columns, the rows of the other versions are laid out in those too."""
    lines = [list(version.lines) for version in versions]
    for old in versions[BASE].document.tables:
        ours, theirs = (_counterpart(old, versions[BASE], side) for side in versions[OURS:])
        if old.kind not in KINDS or ours is None or theirs is None or ours.names == theirs.names:
            continue
        if is_contested(old.names, ours.names, theirs.names):
            raise UnmergeableError("Each side changed the columns of one table; merge them by hand.")
        tables = (old, ours, theirs)
        leader, follower = (THEIRS, OURS) if ours.names == old.names else (OURS, THEIRS)
        new, header = tables[leader], versions[leader].lines[tables[leader].line :][:2]
        columns = _former_columns(old, new)
        counted = {at for at, role in enumerate(old.roles) if role not in ("", "text")}
        known = {cell for row in old.rows for cell in old.cells(versions[BASE].lines[row])}
        for side in (BASE, follower):
            table, own = tables[side], lines[side]
            second_lines = (*own[table.line + 1 : table.line + 2], header[-1])
            size = 2 if all(map(is_delimiter_row, second_lines)) else 1
            own[table.line : table.line + size] = header[:size]
            for row in table.rows:
                cells = table.cells(own[row])
                dropped = (cell for at, cell in enumerate(cells) if at not in columns and at not in counted)
                if row in table.wrapped or any(cell and cell not in known for cell in dropped):
                    raise UnmergeableError(
                        "One side wrote in a column that the other changed; merge them by hand."
                    )
                own[row] = join_row(["" if at is None else cells[at] for at in columns], header[0])
    return [version.rewritten(own) for version, own in zip(versions, lines, strict=True)]


def _counterpart(table: MarkdownTable, base: Version, side: Version) -> MarkdownTable | None:
    """The only table of its kind under its heading."""

    def is_alike(other: MarkdownTable) -> bool:
        return other.kind == table.kind and other.section.heading == table.section.heading

    old, new = (list(filter(is_alike, version.document.tables)) for version in (base, side))
    return new[0] if len(old) == len(new) == 1 else None


def _former_columns(old: MarkdownTable, new: MarkdownTable) -> list[int | None]:
    """For each new column, the old one with its name, or else its role, or else its place."""
    columns: list[int | None] = []
    for at, (name, role) in enumerate(zip(new.names, new.roles, strict=True)):
        if name in old.names:
            columns.append(old.names.index(name))
        elif role and role in old.roles and old.names[old.roles.index(role)] not in new.names:
            columns.append(old.roles.index(role))
        elif len(old.names) == len(new.names) and old.names[at] not in new.names:
            columns.append(at)
        else:
            columns.append(None)
    return columns
