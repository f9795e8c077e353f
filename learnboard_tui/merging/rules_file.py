"""Merging `rules.toml` by rule. No rule is lost or weakened that neither side removed or weakened."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

import tomlkit

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.toml_text import parse_toml
from learnboard_tui.merging.notebook.markers import Style
from learnboard_tui.merging.notebook.merge import Merged, Versions
from learnboard_tui.merging.notebook.pieces import TEXT, Piece, TreeBuilder
from learnboard_tui.merging.notebook.sides import OURS, THEIRS, UnmergeableError, changed, is_contested
from learnboard_tui.merging.notebook.weave import Content, Variants, lay_out, weave
from learnboard_tui.rules.file import Fields
from learnboard_tui.rules.model import TRIGGER_KEYS, Trigger

_HEADER = re.compile(r"\s*\[\[\s*rule\s*\]\]")
_LINK_KEYS = ("lesson", "lesson_text")


def merge_rules(texts: Versions, style: Style) -> Merged:
    ours, theirs = _tree(texts.ours), _tree(texts.theirs)
    roots = [_tree(_common_part(ours, theirs) if texts.base is None else texts.base), ours, theirs]
    merge = _RuleMerge(roots, style.favoured)
    layout = lay_out(weave(roots, merge.settle), roots, style)
    return Merged(layout.lines, layout.conflicts, notes=merge.notes)


class _RuleMerge:
    def __init__(self, roots: Sequence[Piece], favoured: int | None) -> None:
        self._favoured = favoured
        self._taken = {
            _id_of(_fields(each.lines)) for root in roots for each in root.children if each.is_item
        }
        self._given: set[str] = set()
        self.notes: list[str] = []

    def settle(self, variants: Variants) -> list[Content]:
        base, ours, theirs = (each.lines if each else None for each in variants)
        if ours and theirs:
            versions = self._merged(base, ours, theirs)
        elif base and self._favoured and not variants[self._favoured]:
            versions = []
        elif (kept := ours or theirs) and not (base and _fields(kept) == _fields(base)):
            versions = [kept]
            if base:
                name = _id_of(_fields(kept))
                self.notes.append(f"Kept rule {name}, which one side removed and the other changed.")
        else:
            versions = []
        return [self._unique(lines) for lines in versions]

    def _merged(
        self, base: Sequence[str] | None, ours: Sequence[str], theirs: Sequence[str]
    ) -> list[Sequence[str]]:
        if not is_contested(base, ours, theirs):
            return [theirs if ours == base else ours]
        lines = {OURS: ours, THEIRS: theirs}
        fields = [_fields(base) if base else {}, _fields(ours), _fields(theirs)]
        if not base and Trigger.of(fields[OURS]) != Trigger.of(fields[THEIRS]):
            return [ours, theirs]
        merged = {side: _merged_fields(fields, side) for side in lines}
        if merged[OURS] != merged[THEIRS]:
            return [
                _with_fields(lines[side], merged[side]) for side in lines if self._favoured in (None, side)
            ]
        remarks = [each for each in theirs if "#" in each and each not in (*ours, *(base or ()))]
        return [[*_with_fields(ours, merged[OURS]), *filter(None, map(_comment, remarks))]]

    def _unique(self, lines: Sequence[str]) -> Sequence[str]:
        fields = _fields(lines)
        wanted = rule_id = _id_of(fields)
        if wanted in self._given:
            while rule_id in self._taken:
                rule_id = digest(rule_id, size=3)
            self.notes.append(
                f"Two rules had the id {wanted}, and the second is now {rule_id}; check that both hold."
            )
            lines = _with_fields(lines, fields | {"id": rule_id})
        self._given.add(rule_id)
        self._taken.add(rule_id)
        return lines


def _merged_fields(fields: Sequence[Fields], favoured: int) -> Fields:
    """Merge by key. A trigger is one value, as half of each side's would be a rule that nobody wrote."""
    keys = dict.fromkeys(key for each in fields for key in each if key not in (*TRIGGER_KEYS, *_LINK_KEYS))
    merged: Fields = {}
    for group in (TRIGGER_KEYS, _LINK_KEYS, *((key,) for key in keys)):
        values = [{key: each[key] for key in group if key in each} for each in fields]
        merged |= values[favoured] if is_contested(*values) and group != _LINK_KEYS else changed(*values)
    return merged


def _tree(lines: list[str]) -> Piece:
    starts = [index for index, line in enumerate(lines) if _HEADER.match(line)]
    builder, seen = TreeBuilder(), Counter[str]()

    def add_text(text: list[str], *, leads: bool) -> None:
        """With `leads`, the comments at its end belong to the rule below."""
        end = len(text)
        while leads and end and _is_comment(text[end - 1]):
            end -= 1
        for line in text[:end]:
            if line.strip():
                builder.add(Piece(TEXT, line, (line,)))
            else:
                builder.gap.append(line)
        builder.lead = text[end:]

    at = 0
    for start, following in zip(starts, (*starts[1:], len(lines)), strict=False):
        add_text(lines[at:start], leads=at > 0 or not all(map(_is_comment, lines[:start])))
        at = 1 + max(index for index in range(start, following) if lines[index].strip()[:1] not in ("", "#"))
        rule_id = _id_of(_fields(lines[start:at]))
        seen[rule_id] += 1
        builder.add(Piece("rule", (rule_id, seen[rule_id]), lines[start:at]))
    add_text(lines[at:], leads=False)
    return builder.finish()


def _common_part(ours: Piece, theirs: Piece) -> list[str]:
    shared: set[Hashable] = {tuple(each.lines) for each in theirs.children}
    return [
        line for each in ours.children if tuple(each.lines) in shared for line in (*each.gap, *each.lines)
    ]


def _fields(lines: Sequence[str]) -> Fields:
    try:
        fields: Fields = parse_toml("\n".join(lines))["rule"][0]
    except ValueError:
        raise UnmergeableError("One side of the rules is not valid TOML; merge them by hand.") from None
    return fields


def _with_fields(lines: Sequence[str], fields: Fields) -> list[str]:
    document: Any = tomlkit.parse("\n".join([*lines, ""]))
    table = document["rule"][0]
    for key in [key for key in table if key not in fields]:
        del table[key]
    for key, value in fields.items():
        if table.get(key) != value:
            table[key] = value
    return tomlkit.dumps(document).rstrip("\n").split("\n")


def _id_of(fields: Fields) -> str:
    return str(fields.get("id") or Trigger.of(fields).key)


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _comment(line: str) -> str:
    """The comment that a line is or ends with."""
    found = re.fullmatch(r"""(?:[^#"']|"(?:[^"\\]|\\.)*+"|'[^']*+')*+(#.*)""", line)
    return found[1] if found else ""
