"""Cutting a Markdown file such as CLAUDE.md into statements that can each stand alone."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.tree import SyntaxTreeNode

from learnboard_tui.memory.errors import FactError
from learnboard_tui.memory.operations.validation import MAX_BYTES

_MAX_LINES = 200_000
_MAX_CHARACTERS = 20_000_000
_BULLET = re.compile(r"[\s>]*+(?:[-*+]|\d++[.)])\s*+(?:\[[ xX]\] )?")
_WARNING = re.compile(
    r"(?i)\b(?:not|never|avoid|don['’]?ts?|forbidden|prohibited|banned|deprecated|wrong|bad|anti-?patterns?)\b"
    r"|금지|말 것|말아야|禁止|不要"
)
_INVISIBLE = "[\u200b\u2060\ufeff]"
_GAP = rf"(?:\s|{_INVISIBLE})"
_LEAD = re.compile(rf"{_GAP}*+(?:(?:[-*+>]|#{{1,6}}|\d{{1,9}}[.)]){_GAP}++(?:\[[\sxX]\]\s)?)?")
_GENERATED = re.compile(r"<!-- learnboard:(begin|end)\b")


class Statement(NamedTuple):
    """A piece of a Markdown file that could be a fact."""

    line: int
    text: str
    heading: str = ""


class _Block(NamedTuple):
    kind: str
    """heading, paragraph, item, code or row."""
    line: int
    text: str


def statements(lines: Iterable[str]) -> Iterator[Statement]:
    """Each top-level list item, paragraph and table row. Code stays with the text above it."""
    heading = ""
    lead_in: Statement | None = None
    led = False
    for kind, line, text in _with_code_attached(_blocks(_bounded(lines))):
        if lead_in and kind != "item":
            if not led:
                yield lead_in
            lead_in = None
        if kind == "heading":
            heading = text[:200]
        elif kind == "paragraph" and len(text) < 200 and text.rstrip("*_").endswith((":", "：")):
            lead_in, led = Statement(line, text, heading), False
        elif any(map(str.isalnum, text)) and not re.fullmatch(r"@\S+", text):
            # "Never:" above a list is half of what each item says.
            if lead_in:
                text, led = f"{lead_in.text} {text}", True
            yield Statement(line, _with_heading(text, heading), heading)
    if lead_in and not led:
        yield lead_in


def _with_heading(text: str, heading: str) -> str:
    """The text, led by its heading if it is short, or if the heading reverses it, as "Forbidden" does."""
    is_short = len(text.encode()) < 25
    return f"{heading}: {text}" if heading and (is_short or _WARNING.search(heading)) else text


def _with_code_attached(blocks: Iterator[_Block]) -> Iterator[_Block]:
    held = None
    for block in blocks:
        if (
            block.kind == "code"
            and held
            and held.kind in ("paragraph", "item")
            and len(held.text) < MAX_BYTES
        ):
            held = held._replace(text=f"{held.text}\n{block.text}")
            continue
        if held:
            yield held
        held = block
    if held:
        yield held


def _bounded(lines: Iterable[str]) -> list[str]:
    """All the lines, unless they are too many to hold: the parser needs the whole file at once."""
    kept, characters = [], 0
    for line in lines:
        kept.append(line.rstrip())
        characters += len(line)
        if len(kept) > _MAX_LINES or characters > _MAX_CHARACTERS:
            raise FactError(f"Nothing was imported: that is over {_MAX_LINES:,} lines or 20 MB; split it.")
    return kept


def _blocks(lines: list[str]) -> Iterator[_Block]:
    """The file's blocks, less comments and what `learnboard brief --write` put there."""
    parser = MarkdownIt("commonmark", {"maxNesting": 100})
    parser.enable("table").disable(["inline", "code", "reference"])
    parser.block.ruler.at("html_block", _comment, {"alt": ["paragraph", "blockquote"]})
    tokens = parser.parse("\n".join(map(_plainly_spaced, lines)))
    is_generated = False
    for node in SyntaxTreeNode(tokens).children:
        if node.type == "html_block" and (marker := _GENERATED.match(node.content)):
            is_generated = marker[1] == "begin"
        elif not is_generated:
            yield from _blocks_of(node, lines)


def _comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The parser's rule for HTML, for comments only: a tag like `<rules>` would swallow the list below."""
    is_comment = state.src.startswith("<!--", state.bMarks[start] + state.tShift[start])
    return is_comment and html_block(state, start, end, silent)


def _blocks_of(node: SyntaxTreeNode, lines: list[str]) -> Iterator[_Block]:
    span = _span(node)
    if node.type == "heading" and len(span) <= 2:  # A longer one is a paragraph above a rule.
        yield _Block("heading", span.start + 1, node.children[0].content.strip("*_ "))
    elif node.type in ("paragraph", "heading"):
        yield _Block("paragraph", span.start + 1, node.children[0].content)
    elif node.type == "fence":
        yield _Block("code", span.start + 1, "\n".join(lines[at] for at in span).strip())
    elif node.type == "list_item":
        yield _Block("item", span.start + 1, _item_text(node, lines))
    elif node.type == "table":
        for at in span[2:]:
            yield _Block("row", at + 1, _row_text(lines[span.start], lines[at]))
    else:
        for child in node.children:
            yield from _blocks_of(child, lines)


def _item_text(item: SyntaxTreeNode, lines: list[str]) -> str:
    """A list item's text as it is written, with what is nested in it."""
    comments = {at for node in item.walk() if node.type == "html_block" for at in _span(node)}
    code = {at for node in item.walk() if node.type == "fence" for at in _span(node)}
    kept = [
        lines[at] if at in code else _plainly_spaced(lines[at]).lstrip(">")
        for at in _span(item)
        if at in code or (lines[at] and at not in comments)
    ]
    text = "\n".join(kept)
    bullet = _BULLET.match(text)
    return text[bullet.end() :] if bullet else text


def _span(node: SyntaxTreeNode) -> range:
    return range(*node.map or (0, 0))


def _row_text(header: str, row: str) -> str:
    """Each cell under its column's name. The parser's own cells leave out those past the last column."""
    if "|" not in row:
        return row
    pairs = zip_longest(_cells(header), _cells(row), fillvalue="")
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)


def _cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.lstrip("> \t").strip("|"))
    return [cell.strip().replace("\\|", "|") for cell in cells]


def _plainly_spaced(line: str) -> str:
    """The line with plain spaces around its bullet or heading mark, where editors may put other ones."""
    if line.isascii() or not (lead := _LEAD.match(line)):
        return line
    return re.sub(r"[^\S\t]", " ", re.sub(_INVISIBLE, "", lead[0])) + line[lead.end() :]
