"""Editing TOML so that every byte outside the change stays."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

Keys = tuple[str, ...]

_STRING = r'''"""(?:[^\\]|\\.)*?"{3,5}|\'\'\'.*?'{3,5}|"(?:[^"\\]|\\.)*+"|'[^']*+\''''
_TOKEN = re.compile(rf"""{_STRING}|#[^\r\n]*|[\[\]{{}}=,\n]|[^\s\ufeff"'#\[\]{{}}=,]+""", re.DOTALL)


@dataclass
class _Entry:
    """A key with its value, or a table's header."""

    path: Keys
    table: Keys
    """The table in which it stands. A header stands in its own."""
    start: int
    value_start: int
    end: int
    is_inline: bool = False


class TomlDocument:
    """TOML text, which is edited in place. `remove` undoes `set` to the byte.

    Reading the `value` of text that is not TOML raises ValueError.
    """

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._top = 1 if text.startswith("\ufeff") else 0
        self.text = text

    @property
    def value(self) -> dict[str, Any]:
        return _parsed(self.text)

    @property
    def comments(self) -> list[str]:
        return _comments(self.text)

    def set(self, path: Keys, value: str | list[str]) -> None:
        """Replace or add the value at `path`, in the spelling that its table has."""
        entries, parent = _entries(self.text), path[:-1]
        written = tomlkit.item(value).as_string()
        holders = [each for each in entries if each.path == path[: len(each.path)] != each.table]
        siblings = [
            each
            for each in entries
            if each.path[: len(parent)] == parent and len(each.table) <= len(parent) and not each.is_inline
        ]
        holder = max(holders, key=lambda each: len(each.path), default=None)
        if holder and holder.path == path:
            self._splice(holder.value_start, holder.end, written)
        elif holder:
            inside = holder.value_start + 1
            comma = ", " if any(each.table == holder.path for each in entries) else ""
            self._splice(inside, inside, f"{'.'.join(path[len(holder.path) :])} = {written}{comma}")
        elif siblings:
            last = max(siblings, key=lambda each: each.end)
            end = self._line_end(last.end)
            self._splice(end, end, f"{self._newline}{'.'.join(path[len(last.table) :])} = {written}")
        else:
            self._append(f"[{'.'.join(parent)}]{self._newline}{path[-1]} = {written}")

    def prepend(self, path: Keys, items: Sequence[str]) -> None:
        """Add to the list at `path`."""
        inside = next(each for each in _entries(self.text) if each.path == path).value_start + 1
        self._splice(inside, inside, "".join(f"{tomlkit.item(item).as_string()}, " for item in items))

    def remove(self, path: Keys) -> None:
        """Take out all that is at or below `path`, but for the comments."""
        while found := [
            each
            for each in _entries(self.text)
            if each.path[: len(path)] == path and not (each.is_inline and len(each.table) >= len(path))
        ]:
            self._cut(max(found, key=lambda each: each.start))

    def _cut(self, entry: _Entry) -> None:
        start, end = entry.start, entry.end
        before, after = self.text[:start], self.text[end:]
        comments = _comments(self.text[start:end])
        if entry.is_inline:
            if following := re.match(r"\s*, ?", after):
                end += following.end()
            elif before.rstrip(" \t").endswith(","):
                start = before.rindex(",")
            self._splice(start, end, "".join(comment + self._newline for comment in comments))
            return
        if not comments and not self.text[end : self._line_end(end)].strip():
            end = self._line_end(end)
            before = before.rstrip(" \t")
            if len(before) == self._top:
                end = self.text.find("\n", end) + 1 or end
            before = _without_newline(before)
            if entry.path == entry.table:
                before = _without_newline(before)
            start = len(before)
        self._splice(start, end, self._newline.join(comments))

    def _append(self, table: str) -> None:
        end = len(_without_newline(self.text))
        if len(self.text) == self._top:
            self._splice(end, end, table + self._newline)
        else:
            self._splice(end, end, self._newline * 2 + table)

    def _line_end(self, position: int) -> int:
        return position + len(re.split(r"\r?\n", self.text[position:], maxsplit=1)[0])

    def _splice(self, start: int, end: int, replacement: str) -> None:
        self.text = self.text[:start] + replacement + self.text[end:]


@functools.lru_cache(maxsize=2)
def _parsed(text: str) -> dict[str, Any]:
    try:
        return tomlkit.parse(text.removeprefix("\ufeff")).unwrap()
    except (TOMLKitError, RecursionError) as error:
        raise ValueError(str(error)) from None


def _comments(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token.startswith("#")]


def _without_newline(text: str) -> str:
    return text.removesuffix("\n").removesuffix("\r")


def _entries(text: str) -> list[_Entry]:
    """Where each header and each key stands in valid TOML, except those inside lists."""
    tokens = [token for token in _TOKEN.finditer(text) if not token[0].startswith("#")]
    entries: list[_Entry] = []

    def end_of(at: int, enders: tuple[str, ...]) -> int:
        depth = 0
        while at < len(tokens) and (depth or tokens[at][0] not in enders):
            if tokens[at][0] in ("[", "{"):
                depth += 1
            elif tokens[at][0] in ("]", "}"):
                depth -= 1
            at += 1
        return at

    def read(at: int, stop: int, table: Keys, is_inline: bool) -> None:
        while at < stop:
            if tokens[at][0] in ("\n", ","):
                at += 1
                continue
            start, after = tokens[at].start(), end_of(at, ("\n", ",", "}"))
            end = tokens[after - 1].end()
            if tokens[at][0] == "[":
                table = _key(text[start:end].strip("[]"))
                entries.append(_Entry(table, table, start, start, end))
            else:
                equals = end_of(at, ("=",))
                path = table + _key(text[start : tokens[equals].start()])
                entries.append(_Entry(path, table, start, tokens[equals + 1].start(), end, is_inline))
                if tokens[equals + 1][0] == "{":
                    read(equals + 2, after - 1, path, True)
            at = after

    read(0, len(tokens), (), False)
    return entries


@functools.cache
def _key(written: str) -> Keys:
    parts = re.findall(rf"{_STRING}|[^\s.]+", written)
    return tuple(str(tomlkit.value(part)) if part[0] in "\"'" else part for part in parts)
