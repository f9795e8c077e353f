"""Editing JSON that may have comments, so that every byte outside the change stays."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Keys = Sequence[str | int]

# An unclosed string or comment is taken whole too, or the search would be quadratic.
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)|/\*.*", re.DOTALL)
_SPACE = " \t\r\n"
_TOKEN = re.compile(rf'{_STRING}|[{{}}\[\]]|[^\s{{}}\[\],:"]+')


@dataclass
class _Node:
    start: int
    end: int
    lead: int
    """Where its key starts, or the value itself in a list."""
    key: str | int = ""
    children: list[_Node] = field(default_factory=list)


class JsoncDocument:
    """JSON text with comments, which is edited in place.

    Raises ValueError for text that is not JSON once its comments are gone.
    """

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._load(text if text.strip("\ufeff" + _SPACE) else "{}" + self._newline)
        indented = re.search(r'^([ \t]+)"', self._bare, re.MULTILINE)
        self._indent = indented[1] if indented else "  "

    @property
    def comments(self) -> list[str]:
        return _comments(self.text)

    def blank_at(self, path: Keys) -> str | None:
        """The spacing inside the object or list at `path`, if it is there and holds not even a comment."""
        node, depth = self._descend(path)
        inside = self.text[node.start + 1 : node.end - 1]
        is_blank = depth == len(path) and self.text[node.start] in "{[" and not inside.strip()
        return inside if is_blank else None

    def set_blank(self, path: Keys, spacing: str) -> None:
        node = self._descend(path)[0]
        self._splice(node.start + 1, node.end - 1, spacing)

    def set(self, path: Keys, value: object) -> None:
        """Replace or add the value at `path`. Missing objects on the way are made; a list grows by one."""
        node, depth = self._descend(path)
        if depth == len(path):
            self._splice(node.start, node.end, self._render(value, self._margin(node.lead)))
            return
        for key in reversed(path[depth + 1 :]):
            value = [value] if isinstance(key, int) else {key: value}
        label = "" if isinstance(path[depth], int) else f"{json.dumps(path[depth])}: "
        outer = self._margin(node.start)
        last = node.children[-1] if node.children else None
        on_own_line = last and "\n" in self._bare[node.start : last.lead]
        margin = self._margin(last.lead) if last and on_own_line else outer + self._indent
        end = len(self.text[: node.end - 1].rstrip(_SPACE))
        item = self._newline + margin + label + self._render(value, margin)
        if last:
            self._splice(last.end, end, "," + self.text[last.end : end] + item)
        elif end > node.start + 1 or "\n" in self.text[end : node.end]:
            self._splice(end, end, item)
        else:
            self._splice(end, end, item + self._newline + outer)

    def remove(self, path: Keys) -> None:
        """Take out the value at `path`. Comments inside it stay."""
        parent = self._descend(path[:-1])[0]
        position = max(index for index, child in enumerate(parent.children) if child.key == path[-1])
        node = parent.children[position]
        if comments := _comments(self.text[node.lead : node.end]):
            lifted = "".join(each + self._newline + self._margin(node.lead) for each in comments)
            self._splice(node.lead, node.end, lifted + self._bare[node.lead : node.end])
            self.remove(path)
            return
        start = len(self.text[: node.lead].rstrip(_SPACE))
        earlier = _comments(self.text[len(self._bare[: node.lead].rstrip()) : node.lead])
        after_comment = bool(earlier) and earlier[-1].startswith("//")
        if after_comment and not re.match(r",?[ \t]*[\r\n]", self.text[node.end :]):
            # What follows must not end up inside a line comment.
            start = node.lead
        if node is not parent.children[-1]:
            comma = self._bare.index(",", node.end)
            self._splice(start, comma + 1, self.text[node.end : comma])
        elif position:
            comma = self._bare.rindex(",", 0, node.lead)
            self._splice(comma, node.end, self.text[comma + 1 : start])
        elif (self.text[parent.start + 1 : start] + self.text[node.end : parent.end - 1]).strip():
            self._splice(start, node.end, "")
        else:
            self._splice(parent.start + 1, parent.end - 1, "")

    def _load(self, text: str) -> None:
        bare = _STRING_OR_COMMENT.sub(lambda found: re.sub(r"[^\r\n]", " ", found[1] or "") or found[0], text)
        bare = " " + bare[1:] if bare.startswith("\ufeff") else bare
        try:
            self.value: Any = json.loads(bare)
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        self.text, self._bare = text, bare

    def _splice(self, start: int, end: int, replacement: str) -> None:
        self._load(self.text[:start] + replacement + self.text[end:])

    def _descend(self, path: Keys) -> tuple[_Node, int]:
        """The deepest node on the path, and how many keys lead to it. Of two equal keys the last counts."""
        node = _tree(self._bare)
        for depth, key in enumerate(path):
            child = next((each for each in reversed(node.children) if each.key == key), None)
            if child is None:
                return node, depth
            node = child
        return node, len(path)

    def _margin(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _render(self, value: object, margin: str) -> str:
        return json.dumps(value, indent=self._indent).replace("\n", self._newline + margin)


def _comments(text: str) -> list[str]:
    return [comment.rstrip() for comment in _STRING_OR_COMMENT.findall(text) if comment]


def _tree(bare: str) -> _Node:
    """Where each value stands in valid JSON."""
    top = _Node(0, 0, 0)
    open_nodes = [top]
    key: re.Match[str] | None = None
    for token in _TOKEN.finditer(bare):
        parent = open_nodes[-1]
        if token[0] in ("}", "]"):
            open_nodes.pop().end = token.end()
        elif parent is not top and bare[parent.start] == "{" and key is None:
            key = token
        else:
            name = json.loads(key[0]) if key else len(parent.children)
            parent.children.append(node := _Node(token.start(), token.end(), (key or token).start(), name))
            key = None
            if token[0] in ("{", "["):
                open_nodes.append(node)
    return top.children[0]
