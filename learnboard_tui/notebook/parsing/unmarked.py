"""Lessons with no bullet, heading or label to mark them: folded in `<details>`, quoted, or bare."""

from __future__ import annotations

import re

from learnboard_tui.notebook.markdown import hints
from learnboard_tui.notebook.markdown.blocks import Block
from learnboard_tui.notebook.markdown.literal import is_literal
from learnboard_tui.notebook.markdown.outline import Section
from learnboard_tui.notebook.parsing.aliases import Aliases
from learnboard_tui.notebook.parsing.entry_parts import summary_span
from learnboard_tui.notebook.parsing.title_patterns import INSTRUCTS, INTRODUCES, NOTHING_FOUND, is_statement
from learnboard_tui.notebook.parsing.values import is_blank_to_fill, is_placeholder

Span = tuple[int, int]

_DRAWER = r"(?i)\W*(?:old|older|archived?|earlier|previous|more|history|click)\b(?:\W+\w+){0,2}\W*"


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
