"""The parts of an entry that is not a table row, by position in its source.

Reading takes the values from these spans and editing replaces them, so the two cannot disagree.
"""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from learnboard_tui.notebook.markdown.hints import is_literal
from learnboard_tui.notebook.parsing.aliases import Aliases
from learnboard_tui.notebook.parsing.values import DATE, find_date

_NUMBERED = "(?i:lesson|learning|rule|entry|gotcha|pitfall|pattern|mistake|issue|bug)|교훈|教訓|教训|经验"
_GAP = r"(?:[ \t\xa0]{0,4}(?:[:：.)、·|]|[-—–]{1,2}(?= )|[—–]))?[ \t\xa0\u3000]{0,4}"
_MARKS = {
    "date": rf"(?:Session:? )?(\*\*)?[\[(（【]?(?P<value>{DATE})"
    rf"(?: ?\(\w{{1,3}}\))?[\])）】]?(?(1):?\*\*){_GAP}",
    "id": rf"(\*\*)?\[?(?P<value>[A-Z]{{1,6}}(?:-[A-Z]{{1,6}})?-\d[\w-]{{0,24}}+"
    rf"|[A-Z]{{1,3}}\d{{1,4}}+)(?!\.\d)"
    rf"(?:\]|(?=[:：.]| [-—–(\[]|\*\*|$)|(?<=\d\d\d)(?= ))(?(1):?\*\*){_GAP}",
    "named": rf"(?:{_NUMBERED}) ?#?(?P<value>\d{{1,5}})(?![\w.]\d){_GAP}",
    "number": rf"#?(?P<value>\d{{1,4}}(?:\.\d{{1,3}})?)(?:[.):](?= )|[、：]| [-—–](?= )){_GAP}",
    "boxed": r"\[#?(?P<value>\d{1,5})\](?=[\s:])" + _GAP,
    "category": r"\[(?P<value>[^\[\]\n]{2,40})\](?=[\s:])" + _GAP,
}
_TRAILING_DATE = rf"(?:[(（\[](?P<a>{DATE})[)）\]]|[-—–] (?P<b>{DATE}))$"
_MARKER = re.compile(
    r"[ \t]{0,12}(?:(?:[-*+]|\d{1,9}[.)])(?:[ \t\xa0\u3000]{1,4}|$)|[•・] ?|\d{1,3}、)" r"(?:\[[ xX]\] )?"
)
_LABEL = re.compile(
    r"[ \t]{0,12}(?:[-*+] |\d{1,3}\. |> )?(?:\*\*(?P<bold>[^*\n:：]{1,40})(?:[:：]\*\*|\*\* ?[:：])"
    r"|(?P<plain>[^\W\d_][\w /'-]{0,28})(?::(?= |$)|：))[ \t]{0,8}"
)
_SUMMARY = (
    r"\s*<details[^>]*>\s*<summary[^>]*>\s*(?:<\w+>)?(\S.{0,16400}?)(?:</(?:b|strong|em|h\d)>)?\s*</summary>"
)
_DIGIT = re.compile(r"\d")
_FENCES = ("```", "~~~")
_ROLE_NAMES = {"id": "ID", "date": "Date", "category": "Category"}
_CODE_PARTS = re.compile(r"([A-Z]+(?:-[A-Z]+)?-?)(\d+)(?:-(\d+))?(.*)")
_LESSON_PREFIXES = frozenset(("L", "LL", "LRN", "LSN", "LES", "LESSON", "LEARN", "RULE"))
_CATALOGUES = r"(?:CVE|CWE|GHSA|RFC|PEP|ISO|IEEE|ORA|SHA|MD|UTF|HTTP|TLS|SSL|IPV|ES|TS|CS|SC|GPT)-?"
_MAX_STEP = 2


class Part(NamedTuple):
    """One field of a prose entry, and where it stands."""

    name: str
    role: str
    start: int
    end: int
    labelled: bool = True
    """Whether it has a line of its own, rather than standing in the title."""


class Title(NamedTuple):
    """A heading or a bullet's opening, less its id, date and [tag]."""

    start: int
    end: int
    marks: list[Part]
    has_own_id: bool
    """`L-007` or `Lesson 7`; a bare number may only count sections."""


class Anatomy(NamedTuple):
    """The places of a prose entry's text, body and fields."""

    text: tuple[int, int]
    body: int
    """Where the body starts. It runs to the end."""
    indent: int
    parts: list[Part]


@functools.cache
def _pattern(name: str) -> re.Pattern[str]:
    """Compiled when first needed, as a file of tables needs few of them."""
    return re.compile(_MARKS.get(name, _TRAILING_DATE))


def split_title(
    source: str, start: int, end: int, *, heading: bool, id_prefixes: frozenset[str] | None = None
) -> Title:
    """Given `id_prefixes`, a code with any other prefix is a part of the text."""
    marks: dict[str, Part] = {}
    has_own_id = False
    while start < end and (mark := _leading_mark(source, start, end, heading, marks)):
        name, role, found = mark
        if name == "id" and id_prefixes is not None and prefix_of(found["value"]) not in id_prefixes:
            break
        marks[role] = Part(_ROLE_NAMES[role], role, *found.span("value"), labelled=False)
        has_own_id |= name in ("id", "named") or (name == "boxed" and found["value"][0] == "0")
        start = found.end()
    tail = max(start, end - 50)
    has_year = "20" in source[tail:end] and "date" not in marks
    if has_year and (last := _pattern("trailing").search(source, tail, end)):
        marks["date"] = Part("Date", "date", *last.span("a" if last["a"] else "b"), labelled=False)
        end = start + len(source[start : last.start()].rstrip())
    return Title(start, end, list(marks.values()), has_own_id)


def _leading_mark(
    source: str, start: int, end: int, heading: bool, taken: dict[str, Part]
) -> tuple[str, str, re.Match[str]] | None:
    head = source[start : min(end, start + 24)]
    if ("[" not in head and not _DIGIT.search(head)) or is_literal(head):
        return None
    if heading and not taken:
        start += next(
            (index for index, char in enumerate(head[:4]) if char.isalnum() or char in "[(*`#【（"), 0
        )
    for name in _MARKS if heading else ("date", "id", "boxed", "category"):
        role = name if name in _ROLE_NAMES else "id"
        if role not in taken and (found := _pattern(name).match(source, start, end)):
            return name, role, found
    return None


def heading_span(line: str) -> tuple[int, int]:
    """Where a heading's own words lie in its line."""
    start = len(line) - len(line.lstrip(" ").lstrip("#").lstrip())
    words = line.rstrip()
    unclosed = words.rstrip("#")
    return start, max(start, len(unclosed.rstrip() if unclosed.endswith(" ") else words))


def summary_span(source: str) -> tuple[int, int] | None:
    """Where the words of a `<details>` element's summary lie."""
    found = re.match(_SUMMARY, source) if "<details" in source[:12] else None
    return found.span(1) if found else None


def split_closing(source: str) -> tuple[str, str]:
    """A `<details>` entry without its closing tag, and that tag. Any other entry has none."""
    if not source.rstrip().endswith("</details>") or not summary_span(source):
        return source, ""
    inside = source.rstrip().removesuffix("</details>").rstrip()
    return inside, source[len(inside) :]


def leading_code(shape: str, source: str) -> tuple[str, bool]:
    """The id or the like with which an entry opens, and whether it is set off from the sentence."""
    line = source.partition("\n")[0]
    if not _DIGIT.search(source):
        return "", False
    start, end = heading_span(line) if shape == "heading" else (marker_end(line), len(line.rstrip()))
    if line.startswith("> "):
        start += 2
    start, end = summary_span(source) or (start, end)
    marks = split_title(source, start, end, heading=shape == "heading").marks
    for mark in marks:
        if mark.role == "id":
            return source[mark.start : mark.end], not re.match(" [a-z]", source[mark.end : mark.end + 2])
    return "", False


def marker_end(line: str) -> int:
    found = _MARKER.match(line)
    return found.end() if found else 0


def item_indent(marker: str) -> int:
    """How far the further lines of a bullet with this marker are indented."""
    return max(2, len(marker.partition("[")[0])) if marker else 0


def label_of(line: str, aliases: Aliases) -> tuple[str, int] | None:
    """The label that opens a line, and where its value starts. A plain label must be a known one."""
    found = _LABEL.match(line) if ":" in line or "：" in line else None
    if found is None or (found["plain"] and not aliases.is_field(found["plain"])):
        return None
    return (found["bold"] or found["plain"]).strip(), found.end()


def dissect(shape: str, source: str, aliases: Aliases) -> Anatomy:
    if shape == "file":
        return _dissect_file(source, aliases)
    first = source.partition("\n")[0]
    if shape == "heading":
        return _dissect_heading(source, first, aliases)
    if shape == "paragraph" and (summary := summary_span(source)):
        title = split_title(source, *summary, heading=False, id_prefixes=aliases.id_prefixes)
        body = _next_content(source, _line_end(source, summary[1]))
        return Anatomy((title.start, title.end), body, 0, title.marks + _labelled(source, body, aliases))
    start = marker_end(first) if shape == "bullet" else len(first) - len(first.lstrip("> \t"))
    indent = item_indent(first[:start]) if shape == "bullet" else 0
    is_quote = shape == "paragraph" and ">" in first[:start]
    end = _quote_end(source, start) if is_quote else _paragraph_end(source, start, aliases)
    title = split_title(source, start, end, heading=False, id_prefixes=aliases.id_prefixes)
    opening = label_of(first, aliases) if end < len(source) else None
    is_record = opening is not None and aliases.is_field(opening[0])
    parts = title.marks + _labelled(source, 0 if is_record else end + 1, aliases)
    if (date := find_date(first[: start + 32])) and not any(part.role == "date" for part in parts):
        parts.append(Part("Date", "date", *date.span(), labelled=False))
    named = _best_text(parts, aliases)
    if (
        named
        and not is_literal(source[title.start : title.end])
        and (is_record or (title.marks and named.name.casefold() == "lesson"))
    ):
        return Anatomy((named.start, named.end), 0, 0, parts)
    text = (title.start, title.end) if title.start < title.end else (start, end)
    return Anatomy(text, _next_content(source, end), indent, parts)


def _dissect_heading(source: str, first: str, aliases: Aliases) -> Anatomy:
    title = split_title(source, *heading_span(first), heading=True, id_prefixes=aliases.id_prefixes)
    is_underlined = not first.lstrip().startswith("#")
    body = _next_content(source, _line_end(source, len(first) + 1) if is_underlined else len(first))
    parts = title.marks + _labelled(source, body, aliases)
    words = source[title.start : title.end]
    named = _best_text(parts, aliases)
    is_kind = title.has_own_id and re.fullmatch(r"[a-z_-]{1,30}", words) and named and named.name == "Summary"
    if words and not is_kind:
        return Anatomy((title.start, title.end), body, 0, parts)
    if words:
        parts.append(Part("Kind", "category", title.start, title.end, labelled=False))
    if named:
        return Anatomy((named.start, named.end), body, 0, parts)
    if body == len(source):
        return Anatomy(heading_span(first), body, 0, parts)
    start = body + marker_end(source[body : _line_end(source, body)])
    return Anatomy((start, _paragraph_end(source, start, aliases)), body, 0, parts)


def _dissect_file(source: str, aliases: Aliases) -> Anatomy:
    closing = re.search(r"\n(?:---|\.\.\.)[ \t]*+(?:\n|$)", source) if source.startswith("---") else None
    matter_end = closing.start() if closing else 0
    body = _next_content(source, closing.end() - 1) if closing else 0
    parts = []
    for found in re.finditer(r"(?m)^ {0,4}([\w-]{1,40}): ++([\"']?)(.+)", source[:matter_end]):
        value = found[3].rstrip()
        value = value.removesuffix(found[2])
        if value.strip(">|-+"):
            parts.append(Part(found[1], aliases.role(found[1]), found.start(3), found.start(3) + len(value)))
    parts += [] if closing else _labelled(source, 0, aliases)
    by_name = {part.name: (part.start, part.end) for part in parts}
    text = (by_name.get("description") or by_name.get("title")) if closing else None
    if text is None and body < len(source):
        start, end = heading_span(source[body : _line_end(source, body)])
        is_titled = source.startswith("# ", body)
        text = (body + start, body + end) if is_titled else (body, _paragraph_end(source, body, aliases))
    return Anatomy(text or by_name.get("name", (0, 0)), body, 0, parts)


def _labelled(source: str, start: int, aliases: Aliases) -> list[Part]:
    """The `**Label**: value` lines from `start` on, and the first paragraph under each sub-heading."""
    parts, fenced = [], False
    for line in source[start:].split("\n") if start < len(source) else ():
        end = start + len(line)
        if line.lstrip().startswith(_FENCES):
            fenced = not fenced
        elif not fenced and (label := _label_or_subheading(line, aliases)):
            name, offset = label
            role = aliases.role(name)
            begin = start + offset
            if role:
                parts.append(Part(name, role, begin, max(begin, start + len(line.rstrip()))))
            else:
                below = _next_content(source, end) if not line[offset:].strip() else begin
                following = source[below : _line_end(source, below)]
                is_label = name != "Summary" and label_of(following, aliases)
                if below == begin or not (following.startswith(("#", *_FENCES)) or is_label):
                    begin = below + (marker_end(following) if below != begin else 0)
                    parts.append(Part(name, "", begin, _paragraph_end(source, begin, aliases)))
        start = end + 1
    return parts


def _label_or_subheading(line: str, aliases: Aliases) -> tuple[str, int] | None:
    if line.startswith("##"):
        name = line[slice(*heading_span(line))]
        return (name, len(line)) if aliases.is_field(name) and not aliases.role(name) else None
    return label_of(line, aliases)


def _best_text(parts: list[Part], aliases: Aliases) -> Part | None:
    named = [part for part in parts if part.end > part.start and not part.role and aliases.text_of(part.name)]
    return min(named, key=lambda part: (part.name != "Summary", aliases.text_rank(part.name)), default=None)


def _line_end(source: str, position: int) -> int:
    end = source.find("\n", position)
    return len(source) if end < 0 else end


def _next_content(source: str, line_end: int) -> int:
    """The start of the first line after `line_end` that is not blank."""
    while line_end < len(source):
        start, line_end = line_end + 1, _line_end(source, line_end + 1)
        if source[start:line_end].strip():
            return start
    return len(source)


def _quote_end(source: str, start: int) -> int:
    found = re.search(r"\n[> ]*(?:\n|$|[-*+] |```)|\n[^>]", source[start:])
    return start + len(source[start : start + found.start() if found else None].rstrip())


def _paragraph_end(source: str, start: int, aliases: Aliases) -> int:
    """Wrapped lines go on until a blank line, another block or a label."""
    end = _line_end(source, start)
    while end < len(source):
        line = source[end + 1 : _line_end(source, end + 1)]
        opens_block = line.lstrip().startswith((*_FENCES, "|", ">", "# ", "##", "<!--", "---"))
        if not line.strip() or opens_block or marker_end(line) or label_of(line, aliases):
            break
        end += 1 + len(line)
    return start + len(source[start:end].rstrip())


def prefix_of(code: str) -> str:
    found = _CODE_PARTS.match(code)
    return found[1] if found else ""


def id_prefixes(codes: Iterable[tuple[str, bool]]) -> frozenset[str]:
    """The prefixes that count lessons (`L-007`, not `E501`): they say so, or run on from one to the next.

    Each comes with whether it is set off from the text. The subject of a sentence proves nothing alone.
    """
    numbers = defaultdict(set)
    plain = set()
    for code, is_set_off in codes:
        if not (found := _CODE_PARTS.match(code)):
            continue
        prefix, number, serial, rest = found.groups()
        numbers[prefix].add(int(serial or number))
        is_padded = prefix.endswith("-") and number[0] == "0" and len(number) <= 4
        is_stamped = len(number) == 8 and number.startswith("20")
        is_first = int(number) == 1 and not serial and not rest and (prefix.endswith("-") or len(number) < 3)
        if ((is_padded or is_first) and is_set_off) or is_stamped or prefix.rstrip("-") in _LESSON_PREFIXES:
            plain.add(prefix)
    series = {prefix for prefix, own in numbers.items() if prefix in plain or _run_on(prefix, own)}
    # TS-001 and SC-002 may well count a team's own lessons.
    return frozenset(each for each in series if not re.fullmatch(_CATALOGUES, each) or _starts(numbers[each]))


def _starts(numbers: set[int]) -> bool:
    return len(numbers) > 1 and min(numbers) + 1 in numbers and min(numbers) < 100


def _run_on(prefix: str, numbers: set[int]) -> bool:
    steps = [step for size in range(1, _MAX_STEP + 1) for step in (-size, size)]
    close = sum(any(number + step in numbers for step in steps) for number in numbers)
    # Error codes have neighbours too, such as E711, E712 and E713, but start in the hundreds.
    least = 2 if prefix.endswith("-") or min(numbers) < 100 else 10
    return close >= least and 2 * close >= len(numbers)
