"""A file's top-level blocks and their lines, found by mistletoe's block tokens."""

from __future__ import annotations

import builtins
import functools
import importlib.machinery
import importlib.util
import re
import threading
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

_LOCK = threading.Lock()  # mistletoe keeps its state on its classes
_MAX_LINE = 160
_MAX_UNCLOSED = 8
_MERGE_MARKER = re.compile(r"(?:<{7}|\|{7}|>{7})(?: |$)")
_HEADING = re.compile(r" {0,3}#{1,6}(?:\s|$)")
_PLAIN = re.compile(r"(?P<hashes>#{1,6}) \S|(?P<bullet>[-*] )(?:\*\*)?[^\W_]|(?:\*\*)?[^\W\d_]")
_TYPED_BULLET = re.compile(r"[•・] ?|\d{1,3}、")
_UNSPACED_HEADING = re.compile(r"#{2,6}(?=\w)")


class Block(NamedTuple):
    """A run of lines that is one piece of Markdown, such as a heading or a table."""

    kind: str
    """heading, paragraph, item, rows, code, quote, rule or comment."""
    start: int
    end: int
    level: int = 0


class Blocks(NamedTuple):
    """A file's blocks, and what is unresolved or unclosed in it."""

    blocks: list[Block]
    merge_marker: int | None
    """The line, from 0, at which an unresolved merge begins."""
    unclosed: list[int]
    """Lines that open a fence or comment which nothing closes. They are read as text."""


def is_delimiter_row(line: str) -> bool:
    return not line.strip("|-:—– \t") and "|" in line and bool(line.strip("|: \t"))


def find_blocks(lines: list[str], start: int = 0) -> Blocks:
    outline = ["|\n" if line[:2] == "| " and line[2:3].isalnum() else _outline(line) for line in lines]
    for index in range(1, len(lines)):
        if outline[index] == "|-|\n" and "|" in lines[index - 1] and outline[index - 1][:1] not in " \t|":
            is_heading = _HEADING.match(lines[index - 1]) and not lines[index - 1].startswith("# |")
            outline[index - 1] = outline[index - 1] if is_heading else "|\n"
    markers = _merge_markers(lines)
    for index in markers:
        outline[index] = "\n"
    with _LOCK:
        blocks, unclosed = _walk(outline, start)
    quoted = {index for block in blocks if block.kind == "code" for index in range(block.start, block.end)}
    # A whole conflict inside one fence is an example of a conflict.
    return Blocks(blocks, next((index for index in markers if index not in quoted), None), unclosed)


def _outline(line: str) -> str:
    """As much of a line as decides its block. Some of mistletoe's patterns are quadratic in its length."""
    if not line or line.isspace():
        return "\n"
    if line[0] in "|-:" and is_delimiter_row(line):
        return "|-|\n"
    if line[0] == "|" and "<" not in line and ">" not in line:
        return "|\n"
    if line.startswith("##") and (hashes := _UNSPACED_HEADING.match(line)):
        return f"{hashes[0]} x\n"
    if not line[:12].isascii():
        # Text pasted from a browser or typed in a CJK input mode has other spaces after its `-` or `#`.
        line = line[:12].replace("\xa0", " ").replace("\u3000", " ") + line[12:]
        if bullet := _TYPED_BULLET.match(line):
            line = "- " + line[bullet.end() :]
    if len(line) > _MAX_LINE:
        marks = "".join(mark for mark in ("|", "-->") if mark in line)
        return f"{line[:_MAX_LINE]}x{marks}\n"
    return line + "\n"


def _merge_markers(lines: list[str]) -> list[int]:
    markers, inside = [], False
    for index, line in enumerate(lines):
        if line[:2] in ("<<", "||", ">>", "==") and (
            (inside and line.rstrip() == "=======")
            or (_MERGE_MARKER.match(line) and (inside or line[0] != "|"))
        ):
            markers.append(index)
            inside = line[0] != ">"
    return markers


class _Rows:
    """A run of table rows, with or without a header: agents strand rows anywhere."""

    @staticmethod
    def start(line: str) -> bool:
        return line.lstrip(" ").startswith("|")

    @classmethod
    def check_interrupts_paragraph(cls, reader: Any) -> bool:
        return cls.start(reader.peek())

    @classmethod
    def read(cls, reader: Any) -> None:
        next(reader)
        others = _tokens().interrupting
        while "|" in (line := reader.peek() or "") and (
            line[0] == "|" or cls.start(line) or not any(t.start(line) for t in others)
        ):
            next(reader)


def _walk(outline: list[str], start: int) -> tuple[list[Block], list[int]]:
    tokens = _tokens()
    reader = tokens.Reader(outline)
    blocks: list[Block] = []
    unclosed: list[int] = []
    while start < len(outline):
        line = outline[start]
        if line == "\n":
            start += 1
            continue
        if plain := _plain_block(outline, start):
            blocks.append(plain)
            start += 1
            continue
        reader.set_pos(start - 1)
        if line == "|\n":
            # All but the last of a run of rows need no second look.
            last = next((at for at in range(start, len(outline)) if outline[at][0] != "|"), len(outline)) - 1
            reader.set_pos(last - 1)
        kind, token = next(pair for pair in tokens.order if pair[1].start(line))
        result = (tokens.ListItem if kind == "item" else token).read(reader)
        end = max(reader.get_pos() + 1, start + 1)
        while outline[end - 1] == "\n":
            end -= 1
        opens = kind == "comment" or token is tokens.CodeFence
        if opens and len(unclosed) < _MAX_UNCLOSED and not _is_closed(kind, outline, start, end):
            unclosed.append(start)
            outline[start] = "text\n"
            continue
        level = result[0] if kind == "heading" else 0
        # Underlined text is a heading only if it is one line; else it is a paragraph above a rule.
        if kind == "paragraph" and not isinstance(result, list):
            if end - start == 2 and not _reads_as_prose(line):
                kind, level = "heading", result.level
            else:
                end -= 1
        blocks.append(Block(kind, start, end, level))
        start = end
    return blocks, unclosed


def _plain_block(outline: list[str], at: int) -> Block | None:
    """A block of one line that leaves no doubt. Most are such, and mistletoe is ten times slower."""
    found = _PLAIN.match(outline[at])
    if found is None:
        return None
    if found["hashes"]:
        return Block("heading", at, at + 1, len(found["hashes"]))
    following, after = [*outline[at + 1 : at + 3], "\n", "x"][:2]
    if not found["bullet"]:
        return Block("paragraph", at, at + 1) if following == "\n" else None
    is_over = following.startswith(found["bullet"]) or (following == "\n" and not after[0].isspace())
    return Block("item", at, at + 1) if is_over else None


def _reads_as_prose(line: str) -> bool:
    return line.rstrip().endswith((".", "。")) or ":**" in line or "**:" in line


def _is_closed(kind: str, outline: list[str], start: int, end: int) -> bool:
    last = outline[end - 1]
    if kind == "comment":
        return ">" in last and ("-->" in last or "<!--" not in outline[start])
    return end - start > 1 and last.lstrip().startswith(outline[start].lstrip()[:3])


@functools.cache
def _tokens() -> SimpleNamespace:
    """A private copy of mistletoe's block level, without its span level.

    Importing the package classifies every Unicode code point for the sake of emphasis, which takes
    longer than the board takes to start. The copy leaves `sys.modules`, and so any other user of
    mistletoe, untouched. It leans on internals: the version is pinned, and a test compares the two.
    """
    never = "(?!)"
    spans = SimpleNamespace(_open_tag=never, _closing_tag=never, _tags=(), tokenize_inner=lambda _: [])
    unused = dict.fromkeys(
        ("follows", "shift_whitespace", "whitespace", "is_control_char", "normalize_label")
    )
    tokenizer = _load("block_tokenizer", None)
    # What is nested in a list item or a quote belongs to it, so there is no need to descend.
    vars(tokenizer)["tokenize_block"] = lambda *_, **__: tokenizer.ParseBuffer()
    package = SimpleNamespace(
        block_tokenizer=tokenizer, token=_load("token", None), span_token=spans, **unused
    )
    block = _load("block_token", package)
    order = [
        ("code", block.BlockCode),
        ("rows", _Rows),
        ("comment", block.HtmlBlock),
        ("heading", block.Heading),
        ("quote", block.Quote),
        ("code", block.CodeFence),
        ("rule", block.ThematicBreak),
        ("item", block.List),
        ("paragraph", block.Paragraph),
    ]
    vars(block)["_token_types"] = [token for _, token in order]
    return SimpleNamespace(
        order=order,
        interrupting=[token for _, token in order[2:-1]],
        Reader=tokenizer.FileWrapper,
        ListItem=block.ListItem,
        CodeFence=block.CodeFence,
    )


def _load(name: str, package: SimpleNamespace | None) -> ModuleType:
    """Run one of mistletoe's modules, with `package` standing in for the others."""

    def importer(wanted: str, *arguments: Any) -> object:
        return package if wanted.startswith("mistletoe") else builtins.__import__(wanted, *arguments)

    outer = importlib.util.find_spec("mistletoe")
    spec = outer and importlib.machinery.PathFinder.find_spec(name, outer.submodule_search_locations)
    if spec is None or spec.loader is None:
        raise ModuleNotFoundError(f"No module named 'mistletoe.{name}'")
    module = importlib.util.module_from_spec(spec)
    vars(module)["__builtins__"] = {**vars(builtins), "__import__": importer}
    spec.loader.exec_module(module)
    return module
