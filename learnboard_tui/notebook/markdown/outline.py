"""A file as a tree of sections."""

from __future__ import annotations

import re
from collections.abc import Iterator

from learnboard_tui.notebook.markdown import hints
from learnboard_tui.notebook.markdown.blocks import Block
from learnboard_tui.notebook.markdown.hints import is_literal
from learnboard_tui.notebook.parsing.aliases import Aliases
from learnboard_tui.notebook.parsing.entry_parts import heading_span, split_title
from learnboard_tui.notebook.parsing.values import PERIOD, find_date, parse_date

_ABOUT_THE_FILE = re.compile(
    r"(?i)\bthis (?:file|document|doc|log|napkin)\b|^\W*(?:template|format|example)s? ?(?:for\b|[:(]|\d)"
    r"|^\W*(?:why (?:this exists|keep this)|what (?:goes|belongs) (?:here|in)"
    r"|how to (?:read|use) th(?:is|ese))\b"
    r"|^\W*(?:(?:how|when|what) to (?:add|record|write|log|append|capture|update|maintain|contribute)|adding)"
    r"(?:$| (?:an? )?(?:new )?(?:lesson|learning|entr|here))"
)


class Section:
    """A heading with all that is under it. The root has level 0 and no heading."""

    def __init__(self, parent: Section | None, level: int, start: int) -> None:
        self.parent = parent
        self.level = level
        self.start = start
        self.heading_end = start
        self.end = start
        """After its last block, sub-sections included."""
        self.heading = ""
        self.title = ""
        """The heading less its id, date and tag."""
        self.kind = ""
        """What its name says that it holds: see `Aliases.section`."""
        self.date: str | None = None
        self.is_dated = False
        self.is_numbered = False
        self.has_own_id = False
        self.is_title = parent is None
        """Whether it stands for the whole file."""
        self.hint = ""
        """How a comment on the line above it says to read it."""
        self.blocks: list[Block] = []
        """Those before its first sub-section."""
        self.children: list[Section] = []

    def walk(self) -> Iterator[Section]:
        yield self
        for child in self.children:
            yield from child.walk()

    def lineage(self) -> Iterator[Section]:
        """Itself, then each section around it."""
        yield self
        if self.parent:
            yield from self.parent.lineage()


def build_outline(lines: list[str], blocks: list[Block], aliases: Aliases) -> Section:
    root = current = Section(None, 0, 0)
    hinted = {}
    for block in blocks:
        if block.kind == "comment" and (hint := hints.hint_in(lines[block.start])):
            hinted[block.end] = hint
            if hint.startswith(hints.IDS):
                aliases.id_prefixes |= {hint.removeprefix(hints.IDS)}
            elif current is root and not "".join(lines[block.end : block.end + 1]).strip():
                root.hint = hint
            continue
        if block.kind == "heading":
            while current.parent and current.level >= block.level:
                current = current.parent
            section = Section(current, block.level, block.start)
            section.heading_end = block.end
            _name(section, lines[block.start], aliases)
            section.hint = section.hint or hinted.get(block.start, "")
            current.children.append(section)
            current = section
        else:
            current.blocks.append(block)
        if block.kind != "rule":
            for around in current.lineage():
                around.end = block.end
    _mark_titles(root)
    return root


def _name(section: Section, line: str, aliases: Aliases) -> None:
    start, end = heading_span(line)
    title = split_title(line, start, end, heading=True)
    section.heading = line[start:end]
    section.title = line[title.start : title.end]
    section.has_own_id = title.has_own_id
    section.hint = hints.ONE if is_literal(section.title) else ""
    section.is_numbered = any(mark.role == "id" for mark in title.marks)
    section.is_dated = find_date(section.heading) is not None
    section.date = parse_date(section.heading[:200]) if section.is_dated else None
    if any(map(str.isdigit, section.title[:24])) and re.fullmatch(
        rf"(?i)\W?(?:(?:session|day|week|sprint|phase) ?#?\d+|{PERIOD})\W?", section.title[:40]
    ):
        section.title, section.is_dated = "", True
    if not section.has_own_id:
        about = _ABOUT_THE_FILE.search(section.title[:120]) and len(section.title.split()) <= 7
        section.kind = aliases.section(section.title) or ("ignore" if about else "")
        if section.is_dated and section.kind != "stats":
            section.kind = ""


def _mark_titles(root: Section) -> None:
    """The first heading names the file if it is of level 1, or if all the others are under it."""
    for position, section in enumerate(root.children):
        plain = not section.has_own_id and not section.is_numbered and bool(section.title)
        plain = plain and section.hint != hints.ONE
        alone = len(root.children) == 1 and bool(section.children) and not section.is_dated
        if not plain or not (section.level == 1 or alone) or section.kind not in ("", "lesson", "ignore"):
            return
        if section.is_dated and len(root.children) > 1:
            return
        section.is_title = True
        # Some files open with several level-1 lines, written as if they were comments.
        if section.blocks or section.children or position > 8:
            return
