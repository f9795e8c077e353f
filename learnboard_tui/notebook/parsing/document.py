"""Reading a notebook's text: what each section and table holds."""

from __future__ import annotations

import itertools
import operator
import os
import re

from learnboard_tui.config import Settings
from learnboard_tui.notebook.markdown import hints
from learnboard_tui.notebook.markdown.blocks import find_blocks
from learnboard_tui.notebook.markdown.outline import Section, build_outline
from learnboard_tui.notebook.model import KINDS, Entry, Snapshot
from learnboard_tui.notebook.parsing.aliases import Aliases
from learnboard_tui.notebook.parsing.entries import ProseEntries, RowMemo, row_entries, with_ids
from learnboard_tui.notebook.parsing.entry_parts import id_prefixes, leading_code, marker_end
from learnboard_tui.notebook.parsing.file_kinds import front_matter, is_guide, is_one_lesson
from learnboard_tui.notebook.parsing.prose_lessons import ProseReader
from learnboard_tui.notebook.parsing.section_content import FoundEntry, bare
from learnboard_tui.notebook.parsing.stats_section import Figure, line_figures, table_figures
from learnboard_tui.notebook.parsing.tables import MarkdownTable, find_tables, rehome_rows
from learnboard_tui.notebook.parsing.title_patterns import is_statement
from learnboard_tui.notebook.parsing.vocabulary import GENERAL
from learnboard_tui.notebook.upgrade import AddedLessons, WasAdded

_KIND_OF, _LINE_OF = operator.attrgetter("kind"), operator.attrgetter("line")
_OTHER_KINDS = (*KINDS[1:], "stats")


class ParsedNotebook:
    """A parsed notebook: its entries, and the structure in which an edit finds its place."""

    def __init__(
        self,
        text: str,
        settings: Settings,
        path: str,
        memo: RowMemo | None = None,
        *,
        lesson_id: str = "",
        was_added: WasAdded | None = None,
    ) -> None:
        """With `lesson_id`, all of the text is the one lesson with that id."""
        self._lesson_id = lesson_id
        self.lines = text.split("\n")
        if not self.lines[-1]:
            self.lines.pop()
        self.aliases = Aliases(settings.sections, settings.columns)
        self._added = AddedLessons(self.lines, self.aliases, was_added)
        self.accept_at = settings.accept_at
        self._matter = front_matter(self.lines)
        self._layout = find_blocks(self.lines, self._matter)
        self.root = build_outline(self.lines, self._layout.blocks, self.aliases)
        self.tables, strays = ([], []) if lesson_id else find_tables(self.root, self.lines, self.aliases)
        self.figures: list[Figure] = []
        self.homes: dict[int, Section | MarkdownTable] = {}
        """What holds the entry at each `Entry.line`."""
        self._tables_of: dict[Section, list[MarkdownTable]] = {}
        for table in self.tables:
            self._tables_of.setdefault(table.section, []).append(table)
        self._found: list[tuple[str, FoundEntry]] = []
        if lesson_id:
            self._take_whole()
        else:
            self._find_entries(path)
        homeless = rehome_rows(self.tables, strays, self.lines)
        self.snapshot = self._snapshot(path, homeless, {} if memo is None else memo)

    def sections(self, kind: str) -> list[Section]:
        """Those that were read as holding that kind."""
        return [section for section in self.root.walk() if section.kind == kind]

    def table_of(self, entry: Entry) -> MarkdownTable | None:
        home = self.homes[entry.line]
        return home if isinstance(home, MarkdownTable) else None

    def section_of(self, entry: Entry) -> Section:
        home = self.homes[entry.line]
        return home.section if isinstance(home, MarkdownTable) else home

    def _take_whole(self) -> None:
        start = next((at for at, line in enumerate(self.lines) if line.strip()), None)
        if start is not None:
            shape = "file" if self._matter or not self.lines[start].startswith("#") else "heading"
            self._found = [("lesson", FoundEntry(shape, start, len(self.lines), self.root))]

    def _find_entries(self, path: str) -> None:
        self._prose = ProseReader(self.lines, self.root, self.aliases, self._added)
        self._asides: list[Section] = []
        self._spare_tables: list[MarkdownTable] = []
        self._preambles: list[Section] = []
        self._has_lesson_table = any(table.named_kind == "lesson" for table in self.tables)
        # Where one section is set apart for a table of lessons, the others are about other things.
        self._is_sectioned = any(
            table.named_kind == "lesson" and table.section.kind == "lesson" and not table.section.is_title
            for table in self.tables
        )
        self._is_guide = not self._is_sectioned and is_guide(self.lines, self.root, path, self.aliases)
        self._has_lesson_part = self._is_guide and any(
            self.aliases.names_lessons(each.title) for each in self.root.walk()
        )
        self._visit(self.root, is_open=not self._is_sectioned)
        self._settle_doubts()
        matter = "\n".join(self.lines[: self._matter])
        if not self._has_lesson_table and is_one_lesson(
            self.lines, self.root, self.aliases, has_lessons=self._has_lessons(), has_added=self._added.below
        ):
            end = max(self.root.end, self._matter)
            self._found = [
                ("lesson", FoundEntry("file", matter[: matter.index("---")].count("\n"), end, self.root))
            ]
            self.tables = []
        elif not any(table.kind == "lesson" and table.rows for table in self.tables):
            self._find_added()

    def _find_added(self) -> None:
        """Take in the lessons that version 0.1 wrote where no others stand."""
        taken = {line for _, found in self._found for line in range(found.start, found.end)}
        taken.update(table.line for table in self.tables if table.kind)
        added = self._added.outside(self.root, taken)
        self._found += [("lesson", found) for found in added if not self._prose.is_template(found)]

    def _has_lessons(self) -> bool:
        in_rows = any(table.kind == "lesson" and table.rows for table in self.tables)
        return in_rows or any(kind == "lesson" for kind, _ in self._found)

    def _visit(self, section: Section, *, is_open: bool) -> None:
        """Read a section that is not itself a lesson. If it is not open, only plain lessons count."""
        if section.hint == hints.NONE:
            self._visit_children(section, is_open)
            return
        if section.hint in (hints.SEVERAL, hints.BULLETS):
            is_open, section.kind = True, "lesson" if section.kind == "lesson" else ""
        elif self._describes_project(section):
            self._visit_guide(section)
            return
        if section.kind in _OTHER_KINDS and self._is_only_a_topic(section):
            section.kind = ""
        if section.kind in _OTHER_KINDS:
            self._read_other(section, section.kind)
            return
        is_ignored = section.kind == "ignore" and not section.is_title
        named = section.kind == "lesson" and not section.is_title
        is_group = self.aliases.is_group(section.title) and not section.is_title
        is_open = not is_ignored and (is_open or named or section.is_dated or is_group)
        self._read_tables(section, is_open, is_ignored)
        if section.hint:
            self._read_loose(section, is_preamble=False)
        elif section.is_title and is_open:
            self._preambles.append(section)
        elif is_open and section.kind == "aside":
            self._asides.append(section)
        elif is_open and not self._prose.lists_places(section):
            self._read_loose(section, is_preamble=bool(section.children) and self._prose.instructs(section))
        self._visit_children(section, is_open)

    def _describes_project(self, section: Section) -> bool:
        """Whether it is a part of a guide, outside any that is set apart for lessons."""
        if not self._is_guide or section.kind in _OTHER_KINDS:
            return False
        around = [each for each in section.lineage() if not each.is_title]
        if any(each.hint or each.is_dated or self.aliases.names_lessons(each.title) for each in around):
            return False
        is_general = section.title == GENERAL or (len(around) == 1 and section.has_own_id)
        is_topic = not around or any(self.aliases.is_guide_topic(each.title) for each in around)
        return not is_general and (self._has_lesson_part or is_topic)

    def _visit_guide(self, section: Section) -> None:
        """Of what describes the project, only a table that calls its rows lessons counts."""
        self._read_tables(section, is_open=False, is_ignored=False)
        self._visit_children(section, is_open=True)

    def _visit_children(self, section: Section, is_open: bool) -> None:
        lessons = self._prose.lesson_headings(section)
        if self._is_guide:
            lessons = {child for child in lessons if self._is_lesson_in_guide(child)}
        are_lessons = is_open and 2 * len(lessons) >= len(section.children) - 1 and bool(lessons)
        numbered = sum(child.has_own_id for child in lessons)
        is_register = numbered >= 3 and 2 * numbered >= len(section.children)
        for child in section.children:
            if is_register and child not in lessons and self._is_appendix(child):
                continue
            is_plain = (
                child.is_dated
                or child.hint
                or child.has_own_id
                or (section.kind != "ignore" and self._prose.verdict(child))
            )
            if child in lessons and (is_open or is_plain) and not self._holds_entries(child):
                found = FoundEntry("heading", child.start, self._end_of_lesson(child), section)
                if not self._prose.is_template(found):
                    self._found.append(("lesson", found))
            else:
                count = len(self._found)
                self._visit(child, is_open=is_open)
                if are_lessons and count == len(self._found) and self._would_vanish(child):
                    self._spare_tables = [each for each in self._spare_tables if each.section is not child]
                    end = self._end_of_lesson(child)
                    self._found.append(("lesson", FoundEntry("heading", child.start, end, section)))

    def _is_appendix(self, section: Section) -> bool:
        """Whether a heading among lessons with ids is an index of them, or a chapter on something else."""
        parts = list(section.walk())
        if any(each.hint or each.kind or each.has_own_id or each.is_dated for each in parts):
            return False
        tables = [table for each in parts for table in self._tables_of.get(each, ())]
        is_named = self.aliases.is_group(section.title) or is_statement(section.title)
        return bool(section.children or tables) and not is_named and not any(t.named_kind for t in tables)

    def _is_lesson_in_guide(self, section: Section) -> bool:
        if self.aliases.names_lessons(section.title) and not is_statement(section.title):
            return bool(section.hint)
        is_advice = is_statement(section.title) and section.level <= 2 and not section.children
        is_advice = is_advice and not re.match(r"(?i)\W*(?:what|how|why|where|who)\b", section.title)
        return is_advice or not self._describes_project(section)

    def _would_vanish(self, section: Section) -> bool:
        """Whether a heading among lessons has a table or some prose that nothing has read."""
        is_read = any(table.kind for table in self._tables_of.get(section, ()))
        is_plain = self._prose.may_be_lesson(section) and not self._describes_project(section)
        return (
            is_plain
            and not (is_read or section.children or section.is_title)
            and self._prose.has_content(section)
        )

    def _end_of_lesson(self, section: Section) -> int:
        """Before the comments, or the footer below a rule, that follow it and belong to the file."""
        *_, last = section.walk()
        blocks = list(last.blocks)
        while blocks:
            line = self.lines[blocks[-1].start].strip()
            kinds = [block.kind for block in blocks[-2:]]
            is_footer = kinds == ["rule", "paragraph"] and self._prose.is_footer(line)
            if not (is_footer or blocks[-1].kind == "rule" or line.startswith("<!--")):
                return blocks[-1].end
            blocks.pop()
        return last.heading_end

    def _holds_entries(self, section: Section) -> bool:
        """Whether it has a table of lessons, as opposed to a table that illustrates one."""
        tables = self._tables_of.get(section, ())
        return not section.has_own_id and any(table.named_kind == "lesson" for table in tables)

    def _is_only_a_topic(self, section: Section) -> bool:
        """Whether `Tools` or `Observations` is one more category of lessons."""
        if any(each in self._tables_of for each in section.walk()) or self._has_lesson_table:
            return False
        if any(each.title and (each.is_dated or each.is_numbered) for each in list(section.lineage())[1:]):
            return True
        items = [self.lines[block.start] for block in section.blocks if block.kind == "item"]
        if section.kind == "stats":
            return bool(items) and not any(re.search(r"[\d:：]", item) for item in items)
        if section.kind == "suggestion" or section.title.casefold().startswith(("ai ", "user ")):
            return False
        names_tools = section.kind == "tool" and not section.children and all(map(_names_a_tool, items))
        return not names_tools

    def _read_other(self, section: Section, kind: str) -> None:
        for table in self._tables_of.get(section, ()):
            is_legend = (
                kind != "stats" and not table.named_kind and any(map(self.aliases.is_legend, table.names))
            )
            is_lessons = table.named_kind == "lesson" and kind not in table.texts and kind != "stats"
            table.hold("" if is_legend else "lesson" if is_lessons else kind, self.lines, self.aliases)
        if kind == "stats" and (self._has_lesson_table or section not in self._tables_of):
            self.figures += line_figures(section, self.lines)
        tables = self._tables_of.get(section)
        for found in self._prose.loose(section, is_preamble=False):
            # In a file of bullets, an agent appends its next lesson below whatever table comes last.
            if tables and found.start > tables[0].line and not self._has_lesson_table:
                self._found.append(("lesson", found))
            elif found.shape == "bullet" and kind != "stats" and (kind == "tool" or not tables):
                self._found.append((kind, found))
        headings = self._prose.lesson_headings(section)
        for child in section.children:
            found = FoundEntry("heading", child.start, child.end, section)
            is_appended = kind in ("stats", "tool") and (child.is_dated or self._prose.verdict(child))
            if child.kind or (is_appended and child not in headings):
                self._visit(child, is_open=False)
            elif child in headings and child not in self._tables_of and (is_appended or kind != "stats"):
                self._found.append(("lesson" if is_appended else kind, found))
            else:
                self._read_other(child, kind)

    def _read_tables(self, section: Section, is_open: bool, is_ignored: bool) -> None:
        for table in self._tables_of.get(section, ()):
            kind = table.named_kind
            is_log = "date" in table.roles or "id" in table.roles
            has_remedies = table.texts.count("remedy") >= (1 if is_log else 2)
            is_in_place = section.kind == "lesson" and (is_log or not section.is_title)
            is_in_place |= section.hint == hints.SEVERAL and not self._prose.loose(section, is_preamble=False)
            if is_ignored or (not kind and any(map(self.aliases.is_legend, table.names))):
                continue
            if kind == "lesson" or (kind == "suggestion" and {"votes", "status"} & set(table.roles)):
                table.hold(kind, self.lines, self.aliases)
            elif is_open and (has_remedies or is_in_place):
                table.hold("lesson", self.lines, self.aliases)
            elif kind and section.is_title:
                table.hold(kind, self.lines, self.aliases)
            elif is_open and (
                section.is_title or "remedy" in table.texts or self.aliases.is_group(section.title)
            ):
                self._spare_tables.append(table)

    def _read_loose(self, section: Section, *, is_preamble: bool) -> None:
        tables = [table for table in self._tables_of.get(section, ()) if table.kind == "lesson"]
        found = self._prose.loose(section, is_preamble=is_preamble)
        is_for_lessons = section.hint or section.kind == "lesson" or self.aliases.is_group(section.title)
        if (
            not found
            and not is_preamble
            and (is_for_lessons or not section.parent)
            and (section.hint or not section.children)
        ):
            found = [
                FoundEntry("paragraph", *span, section) for span in bare(section, self.lines, self.aliases)
            ]
        # Above a table of lessons, a list explains the table.
        self._found += [("lesson", each) for each in found if not tables or each.start > tables[0].line]

    def _settle_doubts(self) -> None:
        """Read the parts that hold lessons or not according to what the rest of the file holds."""
        self._drop_neighbours_of_log()
        has_others = self._has_lessons()
        only_bullets = not self._has_lesson_table and all(found.shape == "bullet" for _, found in self._found)
        for section in self._asides:
            if only_bullets and not self._prose.instructs(section) and not self._prose.only_points(section):
                self._read_loose(section, is_preamble=False)
        for section in self._preambles:
            has_place = any(child.kind == "lesson" and not child.is_title for child in section.children)
            speaks_of_file = self._prose.instructs(section) or self._is_unused(section)
            has_steps = bool(section.children) and speaks_of_file and self._introduces(section)
            count = len(self._found)
            self._read_loose(section, is_preamble=has_others or has_place or has_steps)
            if has_steps and not (has_others or has_place) and count == len(self._found):
                self._found += [("lesson", found) for found in self._added.after_steps(section)]
        has_lessons = self._has_lessons()
        for table in self._spare_tables:
            if not has_lessons or (
                "remedy" in table.texts and self.aliases.names_lessons(table.section.title)
            ):
                table.hold("lesson", self.lines, self.aliases)

    def _is_unused(self, section: Section) -> bool:
        """Whether it is a template in any language: numbered steps above empty sections."""
        items = [self.lines[block.start] for block in section.blocks if block.kind == "item"]
        are_steps = all(line.lstrip()[:1].isdigit() for line in items)
        return are_steps and all(map(self._prose.is_unfilled, section.children))

    def _introduces(self, section: Section) -> bool:
        """Whether a line leads into its first list, as one does into the steps for keeping the file."""
        first = next((block.start for block in section.blocks if block.kind == "item"), 0)
        return "".join(self.lines[max(0, first - 2) : first]).rstrip("* ").endswith((":", "："))

    def _drop_neighbours_of_log(self) -> None:
        """Beside a Lessons section of dated or numbered entries, a note under a mere topic is no lesson."""
        starts = {found.start for _, found in self._found if found.shape == "heading"}
        parents = {
            log.parent
            for log in self.sections("lesson")
            if log.parent and not log.is_title
            if any(each.start in starts and (each.is_dated or each.is_numbered) for each in log.children)
        }
        notes = {each.start for parent in parents for each in parent.children if self._prose.is_topic(each)}
        self._found = [(kind, found) for kind, found in self._found if found.start not in notes]

    def _snapshot(self, path: str, homeless: list[int], memo: RowMemo) -> Snapshot:
        entries: list[Entry] = []
        for table in self.tables:
            if table.kind in KINDS:
                entries += row_entries(table, self.lines, self.accept_at, memo)
                self.homes |= {row + 1: table for row in table.rows}
            elif table.kind == "stats":
                self.figures += table_figures(table, self.lines)
        rows_taken = set(self.homes) if self._found else set()
        self.aliases.id_prefixes |= id_prefixes(
            leading_code(found.shape, "\n".join(self.lines[found.start : found.start + 2]))
            for _, found in self._found
        )
        read = ProseEntries(self.aliases, self.accept_at, memo).read
        for kind, (shape, start, end, section, category, date) in self._found:
            while end > start + 1 and (end in rows_taken or not self.lines[end - 1].strip()):
                end -= 1
            source = "\n".join(self.lines[start:end])
            entry = read(kind, shape, source, start, section, category)
            entry = entry._replace(id=self._lesson_id) if self._lesson_id else entry
            entries.append(entry._replace(date=date) if date and not entry.value("date") else entry)
            self.homes[start + 1] = section
        by_kind: dict[str, list[Entry]] = {kind: [] for kind in KINDS}
        for kind, run in itertools.groupby(sorted(entries, key=_LINE_OF), _KIND_OF):
            by_kind[kind] += run
        stats = tuple((figure.name, figure.value) for figure in sorted(self.figures) if figure.name)
        name, marker = os.path.basename(path), self._layout.merge_marker
        problem = ""
        if marker is not None:
            problem = (
                f"{name} has merge markers at line {marker + 1}; run `learnboard resolve` to edit it here."
            )
        warnings = [
            f"Line {line + 1} opens a fence or comment that is never closed."
            for line in self._layout.unclosed
        ]
        warnings += [f"Line {row + 1} is a table row that fits no table." for row in homeless[:5]]
        snapshot = Snapshot(path, True, stats=stats, problem=problem, warnings=tuple(warnings))
        return snapshot.with_entries(map(with_ids, by_kind.values()))


def _names_a_tool(line: str) -> bool:
    """A short line, or a name and then a note: `just seed` loads data; ruff - the linter."""
    text = line[marker_end(line) :]
    return len(text.split()) <= 4 or (
        len(text) < 80 and re.match(r"`|\S+(?: \S+)?(?::| [-—–]) ", text) is not None
    )
