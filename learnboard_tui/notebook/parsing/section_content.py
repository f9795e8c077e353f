"""What a section is made of: fields, lists, prose, or paragraphs and `<details>` that are lessons."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from learnboard_tui.notebook.markdown import hints
from learnboard_tui.notebook.markdown.blocks import Block
from learnboard_tui.notebook.markdown.cells import Span
from learnboard_tui.notebook.markdown.hints import holds_literal, is_literal
from learnboard_tui.notebook.markdown.outline import Section
from learnboard_tui.notebook.parsing.aliases import Aliases
from learnboard_tui.notebook.parsing.entry_parts import label_of, marker_end, split_title, summary_span
from learnboard_tui.notebook.parsing.title_patterns import (
    INSTRUCTS,
    INTRODUCES,
    NAMES_THE_FILE,
    NOTHING_FOUND,
    ONLY_A_LINK,
    POINTS,
    TO_DOCUMENT,
    is_reference,
    is_statement,
)
from learnboard_tui.notebook.parsing.values import find_date, is_blank_to_fill, is_placeholder, is_slot

BOLD_LEAD = re.compile(r"\*\*([^*\n]{2,200})\*\*")

_DRAWER = r"(?i)\W*(?:old|older|archived?|earlier|previous|more|history|click)\b(?:\W+\w+){0,2}\W*"


class FoundEntry(NamedTuple):
    """The place and shape of an entry that is not a table row."""

    shape: str
    start: int
    end: int
    section: Section
    """The one that holds it."""
    category: str = ""
    date: str | None = None
    """Of the bullet above it, where that is only a date."""


class SectionContent:
    """The questions that can be answered from a section's own blocks."""

    def __init__(self, lines: list[str], root: Section, aliases: Aliases) -> None:
        self._lines = lines
        self._aliases = aliases
        sections = list(root.walk())
        self._labels = {section: self._own_labels(section) for section in sections}
        # A label or sub-heading that recurs from lesson to lesson is a field, in any language.
        labels = Counter(name for names in self._labels.values() for name in set(names))
        self._recurring_labels = {name for name, count in labels.items() if count >= 2}

    def instructs(self, section: Section) -> bool:
        """Whether a section talks about keeping the file."""
        openings = (self._lines[block.start][:300] for block in section.blocks)
        return any(NAMES_THE_FILE.search(line) and not holds_literal(line) for line in openings)

    def only_points(self, section: Section) -> bool:
        """Whether its bullets are mostly addresses or bare paths, as in a list of references."""
        texts = [self._lines[block.start][:500] for block in self._items(section)]
        return 2 * sum("://" in text or len(text.split()) == 2 for text in texts) > len(texts)

    def lists_places(self, section: Section) -> bool:
        """Whether it is a list such as Key Files, whose bullets say where things are."""
        if section.is_title or section.has_own_id:
            return False
        items = self._item_texts(section)
        if self._aliases.names_pointers(section.title):
            return 2 * sum(POINTS.match(text) is not None for text in items.values()) > len(items)
        # Under any other topic, in any language, it takes a list of nothing else.
        if not section.title or section.kind or section.is_dated or section.is_numbered or not section.blocks:
            return False
        if is_statement(section.title) or self._aliases.is_group(section.title):
            return False
        lines = self._lines[section.blocks[0].start : section.blocks[-1].end]
        if not section.children and all(
            re.fullmatch(ONLY_A_LINK, each[marker_end(each) :]) for each in lines
        ):
            return True
        is_flat = len(items) > 1 and all(block.end - block.start == 1 for block in items)
        return is_flat and not self._has_prose(section) and all(map(is_reference, items.values()))

    def _opening_links(self, section: Section) -> set[int]:
        """The lines of two or more bare links, or of an index, that open its list. Lessons go below them."""
        if section.hint or section.is_dated or (section.kind not in ("", "aside") and not section.is_title):
            return set()
        items = self._item_texts(section)
        # One line that says more than what its document is about makes them all lessons.
        is_index = all(is_reference(text) for text in items.values() if re.search(TO_DOCUMENT, text))
        links = set()
        for block, text in items.items():
            is_bare = ("://" in text or "](" in text) and len(re.sub(r"\[.*\]", "", text).split()) <= 3
            is_link = is_index if re.search(TO_DOCUMENT + ".", text) else is_bare
            if not is_link or block.end - block.start > 1 or not is_reference(text):
                break
            links.add(block.start)
        return links if len(links) > 1 else set()

    def is_unfilled(self, section: Section) -> bool:
        """Whether it and its parts hold only headings, comments and blanks to fill."""
        values = self._item_texts(section).values()
        if self.has_content(section) or not all(is_placeholder(each) or is_slot(each) for each in values):
            return False
        return all(map(self.is_unfilled, section.children))

    def has_content(self, section: Section) -> bool:
        return self._has_prose(section) or any(block.kind == "rows" for block in section.blocks)

    def _is_only_a_list(self, section: Section) -> bool:
        return bool(self._items(section)) and not section.children and not self._has_prose(section)

    def _opens_with_prose(self, section: Section) -> bool:
        """With a sentence of its own, rather than with a line that introduces a list."""
        first = section.blocks[0] if section.blocks else None
        return (
            first is not None
            and first.kind == "paragraph"
            and self._lines[first.end - 1].rstrip().endswith((".", "。"))
            and self._has_prose(section)
        )

    def _leads(self, section: Section, dated_only: bool = False) -> list[int]:
        """The lines that open a paragraph of its own lesson: with a date, an id or a bold title."""
        leads = []
        blocks = section.blocks
        for position, block in enumerate(blocks):
            following = blocks[position + 1].kind if position + 1 < len(blocks) else ""
            for index in range(block.start, block.end) if block.kind == "paragraph" else ():
                line = self._lines[index].rstrip()
                title = split_title(line, 0, len(line), heading=False)
                marked = title.start > 0 and any(mark.role != "category" for mark in title.marks)
                if marked and title.start < title.end and not line.startswith("Session"):
                    if not re.fullmatch(ONLY_A_LINK, line):
                        leads.append(index)
                elif index == block.start and not dated_only and (bold := BOLD_LEAD.match(line)):
                    name = bold[1].strip(":： ")
                    is_titled = is_statement(name) or find_date(name) is not None
                    heads_list = (
                        following in ("item", "rule", "")
                        and block.end == index + 1
                        and len(line) - bold.end() < 2
                    )
                    is_label = (
                        self._is_field(name)
                        or self._aliases.is_file_note(name)
                        or self._aliases.section(name)
                    )
                    if not is_label and not line.rstrip("*").endswith(":") and (not heads_list or is_titled):
                        leads.append(index)
        return leads

    def _own_labels(self, section: Section) -> list[str]:
        labels = []
        for block in section.blocks:
            if block.kind not in ("paragraph", "item", "quote"):
                continue
            last = block.end if block.kind == "paragraph" else block.start + 1
            labels += [
                label[0]
                for line in self._lines[block.start : last]
                if (label := label_of(line, self._aliases))
            ]
        return labels

    def _is_field(self, name: str) -> bool:
        return name in self._recurring_labels or self._aliases.is_field(name)

    def _is_record(self, section: Section) -> bool:
        """Whether it is made of labelled fields, such as Problem, Cause and Fix."""
        fields = [name for name in self._labels[section] if self._is_field(name)]
        if section.is_title:
            fields = [name for name in fields if not self._aliases.is_file_note(name)]
        items = self._items(section)
        labelled_items = sum(self._field_of(block) is not None for block in items)
        if len(fields) > labelled_items:
            return True
        return len(set(fields)) >= min(2, len(items)) > 0 and 2 * labelled_items >= len(items)

    def _field_of(self, block: Block) -> str | None:
        label = (
            label_of(self._lines[block.start], self._aliases) if block.kind in ("item", "paragraph") else None
        )
        return label[0] if label and self._is_field(label[0]) else None

    def _records(self, blocks: list[Block]) -> list[list[Block]]:
        """Labelled blocks in runs: each time the first label comes again, another lesson begins."""
        records: list[list[Block]] = []
        opening, is_open = None, False
        for block in blocks:
            name = self._field_of(block)
            if name and opening is None and self._aliases.is_file_note(name):
                continue
            opening = opening or name
            if name and name == opening:
                records.append([block])
                is_open = True
            elif block.kind in ("rule", "rows") or (
                block.kind == "item" and not name and records and records[-1][0].kind == "item"
            ):
                is_open = False
            elif is_open:
                records[-1].append(block)
        return records

    def _has_prose(self, section: Section) -> bool:
        for block in section.blocks:
            if block.kind not in ("code", "paragraph", "quote"):
                continue
            text = " ".join(self._lines[block.start : block.end][:3]).strip()
            is_note = is_placeholder(text.lstrip("> ")) or is_blank_to_fill(text) or text.startswith("<")
            is_note = is_note or (len(text) < 200 and NOTHING_FOUND.match(text) is not None)
            if block.kind == "code" or not is_note:
                return True
        return False

    def _item_texts(self, section: Section) -> dict[Block, str]:
        """How each item of its list opens, after the marker."""
        lines = {block: self._lines[block.start][:300] for block in self._items(section)}
        return {block: line[marker_end(line) :] for block, line in lines.items()}

    @staticmethod
    def _items(section: Section) -> list[Block]:
        return [block for block in section.blocks if block.kind == "item"]


def folded(section: Section, lines: list[str], aliases: Aliases) -> list[Span]:
    """Each `<details>` element that is one entry, and not a drawer for a list or a table of them."""
    spans: list[Span] = []
    prose = (block for block in section.blocks if block.kind in ("paragraph", "item"))
    for start in (index for block in prose for index in range(block.start, block.end)):
        if not lines[start].startswith("<details") or (spans and start < spans[-1][1]):
            continue
        end = _closing(lines, start, section.blocks[-1].end)
        source = "\n".join(lines[start:end])
        if (span := summary_span(source)) is None:
            continue
        summary = source[slice(*span)]
        inside = [line for line in source[span[1] :].split("\n")[1:] if line.strip()[:1] not in ("", "<")]
        is_list = bool(inside) and all(line[0] in "-*+| 0123456789" and line[:2] != "**" for line in inside)
        is_drawer = aliases.section(summary) or aliases.is_group(summary) or aliases.is_field(summary)
        if not is_drawer and not re.fullmatch(_DRAWER, summary) and (is_statement(summary) or not is_list):
            spans.append((start, end))
    return spans


def _closing(lines: list[str], start: int, limit: int) -> int:
    """After the element's last line; its start, if nothing closes it."""
    depth = 0
    for index in range(start, min(limit, start + 500)):
        depth += lines[index].count("<details") - lines[index].count("</details>")
        if depth <= 0:
            return index + 1
    return start


def bare(section: Section, lines: list[str], aliases: Aliases) -> list[Span]:
    """The quotes, or else the paragraphs, of a section that has two or more. Code goes with the one above."""
    if any(block.kind in ("item", "rows") for block in section.blocks):
        return []
    for kind in ("quote", "paragraph"):
        spans: list[Span] = []
        is_open = False
        for position, block in enumerate(section.blocks):
            following = section.blocks[position + 1].kind if position + 1 < len(section.blocks) else ""
            if block.kind == kind and _says_something(block, lines, aliases, not spans, following == "code"):
                spans.append((block.start, block.end))
                is_open = True
            elif block.kind == "code" and is_open:
                spans[-1] = spans[-1][0], block.end
            else:
                is_open = False
        if len(spans) >= 2 or (spans and section.hint == hints.SEVERAL):
            return spans
    return []


def _says_something(block: Block, lines: list[str], aliases: Aliases, is_first: bool, has_code: bool) -> bool:
    text = " ".join(line.lstrip("> ") for line in lines[block.start : block.end]).strip()[:400]
    if is_literal(text):
        return True
    if is_placeholder(text) or is_blank_to_fill(text) or NOTHING_FOUND.match(text) or text[0] in "<!":
        return False
    if aliases.is_file_note(re.split("[:：]", text[:40])[0]) or (text.endswith((":", "：")) and not has_code):
        return False
    return not INSTRUCTS.search(text) and not (is_first and INTRODUCES.search(text))
