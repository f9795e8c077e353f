"""Finding the lessons that are not table rows: which headings are lessons, and which only group them."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from learnboard_tui.notebook.markdown import hints
from learnboard_tui.notebook.markdown.blocks import Block
from learnboard_tui.notebook.markdown.outline import Section
from learnboard_tui.notebook.parsing.aliases import Aliases, fold
from learnboard_tui.notebook.parsing.entry_parts import label_of, marker_end, split_title, summary_span
from learnboard_tui.notebook.parsing.section_content import BOLD_LEAD, FoundEntry, SectionContent, folded
from learnboard_tui.notebook.parsing.title_patterns import (
    ADVICE,
    INSTRUCTS,
    NAMES_THE_FILE,
    is_statement,
)
from learnboard_tui.notebook.parsing.values import (
    find_date,
    is_blank_to_fill,
    is_placeholder,
    is_slot,
    opens_with_blank_date,
    parse_date,
)
from learnboard_tui.notebook.parsing.vocabulary import GENERAL
from learnboard_tui.notebook.upgrade import AddedLessons

_WORDED_BULLET = re.compile(r"[-*] [^\W\d_]")
_SLOT = re.compile(r"[^\[`]{1,40}: \[(?:[^\W\d_]| ){1,24}\](?![(\[])")


class ProseReader(SectionContent):
    """A finder of lessons among headings, bullets and paragraphs."""

    def __init__(self, lines: list[str], root: Section, aliases: Aliases, added: AddedLessons) -> None:
        super().__init__(lines, root, aliases)
        self._added = added
        sections = list(root.walk())
        titles = Counter(fold(each.heading) for each in sections if each.parent and each.parent.title)
        self._recurring_titles = {title for title, count in titles.items() if count >= 2}

        self._chosen = {section: self._by_siblings(section) for section in sections if section.children}
        self._follow_cousins(sections)

    def lesson_headings(self, parent: Section) -> set[Section]:
        """The sub-sections that are one lesson each."""
        return self._chosen.get(parent, set())

    def _follow_cousins(self, sections: list[Section]) -> None:
        """Under topics, headings of one level over lists are all lessons if a third of them are.

        So they are if over two thirds of all the headings of that level are.
        """
        levels = defaultdict(list)
        leads = Counter[int]()
        for parent in sections:
            if not (parent.is_title or parent.is_dated or parent.kind or parent not in self._chosen):
                for child in parent.children:
                    leads[child.level] += 1 if child in self._chosen[parent] else -2
                    if (
                        self._is_only_a_list(child)
                        and self.may_be_lesson(child)
                        and self.verdict(child) is None
                    ):
                        levels[child.level].append((parent, child))
        for level, cousins in levels.items():
            chosen = sum(child in self._chosen[parent] for parent, child in cousins)
            if 3 * chosen >= len(cousins) or leads[level] > 0:
                for parent, child in cousins:
                    self._chosen[parent].add(child)

    def _by_siblings(self, parent: Section) -> set[Section]:
        """A doubtful sub-section goes the way of its siblings."""
        candidates = [child for child in parent.children if self.may_be_lesson(child)]
        verdicts = {child: self.verdict(child) for child in candidates}
        doubtful = [child for child in candidates if verdicts[child] is None]
        leanings = {child: self._leans_to_lesson(child) for child in doubtful}
        sure = sum(verdict is True for verdict in verdicts.values())
        voters = sure + len(doubtful)
        statements = sum(child.is_numbered and is_statement(child.title) for child in doubtful)
        lists = [child for child in candidates if self._is_only_a_list(child)]
        groups = sum(verdicts[child] is False for child in lists)
        lists_are_groups = groups > sum(leanings.get(child, False) for child in lists)
        mostly_lessons = 2 * (sure + sum(leanings.values())) > voters
        chosen = {child for child in candidates if verdicts[child]}
        # Where lessons carry an id or a date, a list under a heading without one is something else.
        are_marked = 2 * sum(child.is_dated or child.is_numbered for child in candidates) > len(candidates)
        for child in doubtful:
            marked = child.is_dated or child.is_numbered
            if not self._items(child):
                is_lesson = self._has_prose(child) or (leanings[child] and (marked or mostly_lessons))
            elif marked:
                is_lesson = mostly_lessons or 3 * (sure + statements) >= voters
            elif lists_are_groups and not leanings[child]:
                is_lesson = False
            else:
                is_lesson = mostly_lessons and (leanings[child] or not are_marked)
            if is_lesson:
                chosen.add(child)
        return chosen

    def may_be_lesson(self, section: Section) -> bool:
        if section.hint:
            return section.hint == hints.ONE
        is_form = bool(section.children) and not is_statement(section.title) and self.is_unfilled(section)
        if (is_form or is_blank_to_fill(section.heading)) and not section.is_dated and not section.has_own_id:
            return False
        if self._is_about_the_file(section) or self.lists_places(section):
            return False
        return not section.kind or (
            section.kind != "ignore" and section.is_numbered and self._is_record(section)
        )

    def verdict(self, section: Section) -> bool | None:
        """Whether a section is plainly one lesson (True) or plainly a group (False)."""
        if section.hint:
            return section.hint == hints.ONE
        if section.children:
            return self._has_field_headings(section)
        if section.is_title and not section.is_dated:
            return False
        if section.has_own_id:
            return True
        if self._is_record(section):
            return len(self._records(section.blocks)) < 2 and not self._aliases.is_group(section.heading)
        if not section.title:
            return self._has_prose(section) and not self._items(section) and len(self._leads(section)) < 2
        if self._aliases.is_group(section.title) and not section.is_dated and not section.is_numbered:
            return False
        if section.title == GENERAL and self._is_only_a_list(section):
            return False
        folds = folded(section, self._lines, self._aliases)
        if folds and folds[0][0] == section.blocks[0].start and not is_statement(section.title):
            return False
        leads = self._leads(section)
        if section.is_dated and len(leads) < 2 and self._opens_with_prose(section):
            return True
        return False if len(leads) >= 2 and leads[0] == section.blocks[0].start else None

    def loose(self, section: Section, *, is_preamble: bool) -> list[FoundEntry]:
        """The bullets, or failing those the paragraphs, of a section that is not itself a lesson."""
        found: list[FoundEntry] = []
        folds = [
            FoundEntry("paragraph", *span, section) for span in folded(section, self._lines, self._aliases)
        ]
        sample = self._sample(section) | {line for each in folds for line in range(each.start, each.end)}
        blocks = [block for block in section.blocks if block.start not in sample]
        records = self._records(blocks) if self._is_record(section) else []
        # Bullets that each open with a label, in no steady order, are lessons of their own.
        is_list = any(len(record) == 1 and record[0].kind == "item" for record in records)
        if is_list or section.hint == hints.BULLETS:
            records = []
        if len(records) == 1 and not section.is_dated and opens_with_blank_date(section.heading):
            sample |= set(range(records[0][0].start, records[0][-1].end))
        elif len(records) >= 2 or (
            records and not is_preamble and len(self._labels[section]) >= 2 and not section.children
        ):
            for record in records:
                shape = "bullet" if record[0].kind == "item" else "paragraph"
                found.append(FoundEntry(shape, record[0].start, record[-1].end, section))
        taken = sample | {line for each in found for line in range(each.start, each.end)}
        taken |= self._opening_links(section)
        bullets = [each for each in self._bullets(section, is_preamble) if each.start not in taken]
        paragraphs = [each for each in self._paragraphs(section, is_preamble) if each.start not in taken]
        inside = {line for each in paragraphs for line in range(each.start, each.end)}
        if 2 * sum(bool(_SLOT.match(self._lines[each.start])) for each in bullets) > len(bullets) > 1:
            bullets = []
        singles = [self._lines[each.start] for each in bullets if each.end - each.start == 1]
        if len(singles) == len(bullets) > 1 and all(is_slot(line[marker_end(line) :]) for line in singles):
            bullets = []
        found += folds + paragraphs + [each for each in bullets if each.start not in inside]
        return [each for each in found if not self.is_template(each)]

    def is_template(self, found: FoundEntry) -> bool:
        """Whether an entry is a sample with its blanks unfilled."""
        lines = self._lines[found.start : found.end]
        if len(lines) == 1 and _WORDED_BULLET.match(lines[0]) and "YYYY" not in lines[0][:30].upper():
            return False
        first = lines[0].lstrip("#")
        summary = summary_span(source := "\n".join(lines[:3]))
        opening = source[slice(*summary)] if summary else first[marker_end(first) :].strip()
        if (
            is_blank_to_fill(opening)
            and not find_date(opening)
            and (found.shape != "heading" or len(lines) < 2)
        ):
            return True
        slot = re.match(r"\[([^\]]{2,12})\] [-—–]", opening)
        if slot and self._aliases.role(slot[1]) == "date":
            return True
        if opens_with_blank_date(opening, is_heading=found.shape == "heading"):
            return True
        fields = [line[marker_end(line) :].strip() for line in lines if line.strip() and line[0] != "#"]
        if len(fields) >= 2 and all(map(is_slot, fields)) and not find_date(opening):
            is_unnamed = found.shape != "heading" or is_blank_to_fill(opening) or not is_statement(opening)
            if is_unnamed:
                return True
        values = [line[label[1] :] for line in lines if (label := label_of(line, self._aliases))]
        blanks = sum(is_blank_to_fill(value) or value.strip() in ("...", "…") for value in values)
        return len(lines) > 1 and blanks >= 2 and 2 * blanks > len(values)

    def is_topic(self, section: Section) -> bool:
        """Whether nothing in its heading or its fields marks it as a lesson."""
        is_marked = section.is_dated or section.is_numbered or is_statement(section.title)
        return not is_marked and not self.verdict(section)

    def is_footer(self, line: str) -> bool:
        """Whether a closing line speaks about the file: `*Last updated: …*`."""
        name = re.split("[:：]", line[:40])[0]
        return (
            self._aliases.is_file_note(name)
            or is_placeholder(line)
            or bool(NAMES_THE_FILE.search(line[:300]))
        )

    def _sample(self, section: Section) -> set[int]:
        """Where the undated, labelled blocks below a line such as `Format:` start."""
        starts: set[int] = set()
        names: set[str] | None = None
        for block in section.blocks:
            name = self._field_of(block)
            if name and names is not None and name not in names and not find_date(self._lines[block.start]):
                names.add(name)
                starts.add(block.start)
            else:
                last = self._lines[block.end - 1]
                names = (
                    set() if block.kind == "paragraph" and self._aliases.section(last) == "ignore" else None
                )
        return starts

    def _is_about_the_file(self, section: Section) -> bool:
        if section.is_dated or section.is_numbered or not section.blocks or is_statement(section.title):
            return False
        first = section.blocks[0]
        opening = "" if self._field_of(first) else self._lines[first.start][:80]
        return first.kind == "paragraph" and NAMES_THE_FILE.search(opening) is not None

    def _bullets(self, section: Section, is_preamble: bool) -> Iterator[FoundEntry]:
        category, explains = "", False
        for block in section.blocks:
            line = self._lines[block.start]
            if block.kind == "item":
                text = line[marker_end(line) :].strip()
                dated = find_date(text[:32]) is not None
                if dated and (day := self._day_of(block, section, category)) is not None:
                    yield from day
                elif (dated or not explains) and not self._is_filler(text, block, is_preamble):
                    yield FoundEntry("bullet", block.start, block.end, section, category)
            elif block.kind == "paragraph":
                last = self._lines[block.end - 1].strip()
                bold = BOLD_LEAD.fullmatch(last.rstrip(":"))
                category = bold[1].rstrip(":") if bold else category
                introduces = last.rstrip("*").endswith((":", "："))
                about_file = self._aliases.section(last) == "ignore" or (
                    introduces and INSTRUCTS.search(last[:300]) and section.is_title
                )
                explains = bool(about_file or (is_preamble and (introduces or bold)))
            elif block.kind == "rule":
                explains = False

    def _day_of(self, block: Block, section: Section, category: str) -> list[FoundEntry] | None:
        """The sub-bullets of a bullet that is only a date. None for any other, or if they are fields."""
        first = self._lines[block.start]
        title = split_title(first, marker_end(first), len(first.rstrip()), heading=False)
        below = [index for index in range(block.start + 1, block.end) if self._lines[index].strip()]
        if title.start < title.end or len(title.marks) > 1:
            return None
        if not below:
            return []
        opening = self._lines[below[0]]
        if not marker_end(opening) or label_of(opening, self._aliases):
            return None
        depth = _indent(opening)
        starts = [
            index
            for index in below
            if _indent(self._lines[index]) <= depth and marker_end(self._lines[index])
        ]
        return [
            FoundEntry("bullet", start, end, section, category, parse_date(first))
            for start, end in zip(starts, [*starts[1:], block.end], strict=True)
        ]

    def _is_filler(self, text: str, block: Block, is_preamble: bool) -> bool:
        if block.end - block.start == 1 and is_placeholder(text):
            return True
        if text[:1] == "[" and len(text) < 300 and re.fullmatch(r"\[[^\]]*\]\(#[^)]*\)", text):
            return True
        name = text[:40].replace("*", "").partition(":")[0]
        return is_preamble and (
            self._aliases.is_file_note(name) or NAMES_THE_FILE.search(text[:300]) is not None
        )

    def _paragraphs(self, section: Section, is_preamble: bool) -> Iterator[FoundEntry]:
        """Each runs from its opening to the next, or to a rule or table."""
        leads = self._leads(section, dated_only=is_preamble)
        if not leads:
            return
        stops = {block.start for block in section.blocks if block.kind in ("rule", "rows", "comment")}
        ends = {block.end for block in section.blocks}
        for start, limit in zip(leads, [*leads[1:], section.blocks[-1].end], strict=True):
            limit = next((line for line in range(start, limit) if line in stops), limit)
            while limit > start + 1 and limit not in ends and not self._lines[limit - 1].strip():
                limit -= 1
            yield FoundEntry("paragraph", start, limit, section)

    def _has_field_headings(self, section: Section) -> bool:
        """Whether its sub-sections are the parts of one lesson: Summary, Details, Fix."""
        children = section.children
        if any(child.has_own_id or child.is_dated for child in children):
            return False
        known = sum(self._aliases.is_field(child.title) for child in children)
        if section.is_title:
            others = sum(not (each.kind or self._aliases.is_field(each.title)) for each in children)
            is_list = self._aliases.names_lessons(section.title) and len(section.title.split()) < 5
            if not is_list and any(self._aliases.opens_story(each.title) for each in children[:2]):
                are_parts = known >= max(3, others + 1)
            else:
                is_flat = not any(each.children for each in children)
                are_parts = known >= 3 and 3 * known >= 2 * len(children) and is_flat
            return are_parts and not self._added.below(section)
        tells_a_story = section.is_dated and section.title and self._aliases.opens_story(children[0].title)
        if section.has_own_id or (tells_a_story and not self._added.below(section)):
            return True
        if not section.title and any(self._aliases.is_group(child.title) for child in children):
            return known == len(children) and any(map(self._has_prose, children))
        recurring = sum(
            fold(child.heading) in self._recurring_titles and self._has_prose(child) for child in children
        )
        if section.title and 2 * recurring > len(children) > 1:
            return True
        if any(self._is_record(child) and not self._aliases.is_field(child.title) for child in children):
            return False
        return (2 * known >= len(children) and not self._added.known_below(section)) or self._is_record(
            section
        )

    def _leans_to_lesson(self, section: Section) -> bool:
        items = self._items(section)
        if not items:
            return self._has_prose(section) or is_statement(section.title) or section.is_dated
        lines = [self._lines[block.start] for block in items]
        titled = sum(
            line[marker_end(line) :].startswith(("**", "[")) or bool(find_date(line[:40])) for line in lines
        )
        if 2 * titled > len(items) and not ADVICE.search(section.title[:200]):
            return False
        prose = sum(
            len(line)
            for block in section.blocks
            if block.kind != "item"
            for line in self._lines[block.start : block.end]
        )
        return is_statement(section.title) or (self._has_prose(section) and 2 * prose > sum(map(len, lines)))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
