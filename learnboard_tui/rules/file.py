"""One `rules.toml`: reading it whatever it holds, and changing one rule while the rest stays as written."""

from __future__ import annotations

import os
import re
import tomllib
from typing import Any

from learnboard_tui.basics.decoding import UNKNOWN, encoding_of
from learnboard_tui.basics.text import one_line
from learnboard_tui.errors import LearnboardError
from learnboard_tui.rules.model import PROJECT, TRIGGER_KEYS, Rule, RuleError, Trigger
from learnboard_tui.rules.validation import MAX_TEXT, require_usable
from learnboard_tui.secrets import redact

VERSION = 1
MAX_RULES = 500
_MAX_BYTES = 256 << 10
_MAX_LINE = 8000
_MAX_PROBLEMS = 20
_TEXT_KEYS = ("id", "text", *TRIGGER_KEYS, "lesson", "lesson_text")
_HEADING = f"# Rules for coding agents. `learnboard rule --help` explains them.\nversion = {VERSION}\n"
_REMOVED = "learnboard-removed-rule"

Fields = dict[str, Any]
"""A rule as the file has it."""


class RuleFile:
    """The file as it was when read. A broken rule is named in `problems`, and the others are in use."""

    def __init__(self, path: str, scope: str) -> None:
        self.path = path
        self.scope = scope
        self.text = ""
        self.rules: list[Rule] = []
        self.problems: list[str] = []
        self.is_readable = False
        self._encoding = "utf-8"
        self._tables: dict[str, tuple[int, Fields]] = {}
        try:
            self.text = self._read()
            tables = _tables(self.text)
        except RuleError as error:
            self._note(f"{path} is not in use: {error}")
            return
        except OSError as error:
            self._note(f"{path} is not in use: it cannot be read ({error.strerror}); fix that.")
            return
        self.is_readable = True
        for position, table in enumerate(tables[:MAX_RULES]):
            self._add(position, table)
        if len(tables) > MAX_RULES:
            self.problems.append(f"{path} has over {MAX_RULES} rules, and the rest are skipped; remove some.")

    def fields(self, rule_id: str) -> Fields | None:
        """A rule as it is written, also a broken one, so that it can be mended or removed."""
        return dict(self._tables[rule_id][1]) if rule_id in self._tables else None

    def may_have_lost(self, rule: Rule) -> bool:
        """Whether an earlier rule is missing through a mistake, and not because it was removed."""
        usable = {each.id for each in self.rules}
        return not self.is_readable or any(
            rule_id == rule.id or table.get("text") == rule.text
            for rule_id, (_, table) in self._tables.items()
            if rule_id not in usable
        )

    def with_rule(self, rule_id: str, fields: Fields | None) -> str:
        """The file's text with that rule added, replaced or, for None, removed."""
        import tomlkit

        if not self.is_readable:
            raise RuleError(self.problems[0])
        if self._encoding != "utf-8":
            raise RuleError(f"{self.path} is not in UTF-8, so it was left alone; save it as UTF-8.")
        bom = "\ufeff" if self.text.startswith("\ufeff") else ""
        text = self.text.removeprefix(bom).replace("\r\n", "\n")
        expected = _tables(text)
        if rule_id in self._tables:
            position = self._tables[rule_id][0]
            text = _changed(text, position, fields)
            expected[position : position + 1] = [fields] if fields else []
        elif fields:
            if len(expected) >= MAX_RULES:
                raise RuleError(f"{self.path} is full at {MAX_RULES} rules; remove some.")
            text = f"{(text if text.strip() else _HEADING).rstrip()}\n\n[[rule]]\n{tomlkit.dumps(fields)}"
            expected.append(fields)
        if not _reads_as(text, expected):
            raise RuleError(
                f"{self.path} is too long, or laid out in a way that could be damaged; edit it by hand."
            )
        return bom + (text.replace("\n", "\r\n") if "\r\n" in self.text else text)

    def _read(self) -> str:
        if self.scope == PROJECT and any(map(os.path.islink, (self.path, os.path.dirname(self.path)))):
            raise RuleError("it is behind a link, which could lead out of the project; make it a plain file.")
        if not os.path.exists(self.path):
            return ""
        if not os.path.isfile(self.path):
            raise RuleError("it is not a regular file; remove it.")
        with open(self.path, "rb") as file:
            data = file.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise RuleError("it is over 256 KB; shorten it.")
        self._encoding = encoding_of(data) or "utf-8"
        try:
            return data.decode(self._encoding)
        except UnicodeDecodeError:
            raise RuleError(f"it {UNKNOWN}; save it as UTF-8.") from None

    def _add(self, position: int, table: Fields) -> None:
        given = table.get("id")
        is_name = isinstance(given, str) and len(given) <= 40 and re.fullmatch(r"[_-]*[^\W_][\w-]*", given)
        rule_id = str(given) if is_name else Trigger.of(table).key
        while rule_id in self._tables:
            rule_id += "x"
        self._tables[rule_id] = position, table
        try:
            self.rules.append(rule_from(table, rule_id, self.scope, is_stored=True))
        except LearnboardError as error:
            self._note(f"Rule {rule_id} in {self.path} is skipped. {str(error).removeprefix('Not saved: ')}")

    def _note(self, problem: str) -> None:
        if len(self.problems) < _MAX_PROBLEMS:
            self.problems.append(one_line(redact(problem), 600))


def rule_from(table: Fields, rule_id: str, scope: str, *, is_stored: bool = False) -> Rule:
    """The rule that a table gives, with its text masked and printable. Raises if it is unusable."""
    for key, value in table.items():
        if key not in (*_TEXT_KEYS, "deny"):
            raise RuleError(f"A rule has no key {key[:40]!r}; use {', '.join(_TEXT_KEYS)} or deny.")
        if key == "deny" and not isinstance(value, bool):
            raise RuleError("`deny` is neither true nor false; write one of them, without quotes.")
        is_number = key in ("id", "lesson") and type(value) is int
        texts = value if key == "requires" and isinstance(value, list) else [value]
        if key in _TEXT_KEYS and not is_number and not all(isinstance(each, str) for each in texts):
            raise RuleError(f"`{key}` is not text; put it in quotes.")
    if not table.get("text", "").strip():
        raise RuleError("A rule needs a text; say what to do instead.")
    trigger = Trigger.of(table)
    require_usable(trigger, is_stored=is_stored)
    text, lesson = one_line(redact(table["text"]), MAX_TEXT), one_line(str(table.get("lesson", "")), 80)
    lesson_text = redact(table.get("lesson_text", ""))
    return Rule(rule_id, text, trigger, table.get("deny", False), lesson, scope, lesson_text)


def trigger_from(fields: object) -> Trigger:
    """The trigger that an agent proposed, read as a rule's is. Raises if it is unusable."""
    if not isinstance(fields, dict):
        raise RuleError(f"It must be an object with some of {', '.join(TRIGGER_KEYS)}.")
    for key in fields.keys() - TRIGGER_KEYS:
        raise RuleError(f"It has no `{one_line(redact(key), 40)}`; it takes {', '.join(TRIGGER_KEYS)}.")
    given = {key: value for key, value in fields.items() if value}
    return rule_from({**given, "text": "proposed"}, "", PROJECT).trigger


def _tables(text: str) -> list[Fields]:
    lines = text.split("\n")
    # The parser's time grows with the square of a dotted key's length.
    if any(
        len(line) > _MAX_LINE or line.partition("=")[0].partition("#")[0].count(".") > 40 for line in lines
    ):
        raise RuleError("it has a line that is far too long; shorten it.")
    try:
        document = tomllib.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise RuleError(f"it is not valid TOML ({str(error)[:120]}); fix that line.") from None
    if str(document.get("version", VERSION)) != str(VERSION):
        raise RuleError(f"its version is not {VERSION}; upgrade learnboard.")
    tables = document.get("rule", [])
    if document.keys() - {"version", "rule"} or not (
        isinstance(tables, list) and all(isinstance(table, dict) for table in tables)
    ):
        raise RuleError("it holds something other than `version` and rules; start each rule with [[rule]].")
    return tables


def _reads_as(text: str, expected: list[Fields]) -> bool:
    try:
        return len(text.encode()) <= _MAX_BYTES and _tables(text) == expected
    except RuleError:
        return False


def _changed(text: str, position: int, fields: Fields | None) -> str:
    import tomlkit

    document: Any = tomlkit.parse(text)
    table = document["rule"][position]
    if fields is None:
        # Deleting the table would take along the comments that introduce the next rule.
        fields = {_REMOVED: True}
    for key, value in fields.items():
        if table.get(key) != value:
            table[key] = value
    for key in [key for key in table if key not in fields]:
        del table[key]
    lines = tomlkit.dumps(document).split("\n")
    if _REMOVED not in fields:
        return "\n".join(lines)
    mark = next(number for number, line in enumerate(lines) if _REMOVED in line)
    header = max((number for number in range(mark) if lines[number].lstrip().startswith("[[")), default=mark)
    above = "\n".join(lines[:header]).rstrip("\n")
    below = "\n".join(lines[header + 1 : mark] + lines[mark + 1 :]).strip("\n")
    return "\n\n".join(filter(None, (above, below))) + "\n"
