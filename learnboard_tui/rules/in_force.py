"""The rules in force: those in the files, and the last good copy of any that a mistake or git took away.

The copies are in the user's data folder, where neither git nor a cloned repository reaches them.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from typing import Any

from learnboard_tui.basics import codec, files, jsonl
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project
from learnboard_tui.rules import compiled, records
from learnboard_tui.rules.file import Fields, RuleFile, rule_from
from learnboard_tui.rules.model import PROJECT, Rule


class InForce:
    """What holds now. Making one writes nothing; `save` makes it the last good copy."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._path = compiled.last_good_file(project)
        self._stored = jsonl.last_bytes(self._path, 4 << 20)
        self.files = [RuleFile(path, scope) for scope, path in compiled.rule_files(project).items()]
        self._rules = {(rule.scope, rule.id): rule for file in self.files for rule in file.rules}
        self._spared: list[Rule] = []
        self._taken: dict[str, str] = {}
        """By the id of each rule that git took: what the project's file has had under that id since."""
        for rule, left in self._last_good():
            file = next(file for file in self.files if file.scope == rule.scope)
            if left is not None and left == self._in_file(rule.id):
                self._taken[rule.id] = left
            elif (rule.scope, rule.id) not in self._rules and file.may_have_lost(rule):
                self._spared.append(rule)
            else:
                continue
            self._rules[rule.scope, rule.id] = rule

    @property
    def rules(self) -> list[Rule]:
        return list(self._rules.values())

    @property
    def problems(self) -> list[str]:
        """For a person: what is wrong in the files, and what holds in spite of it."""
        problems = [each for file in self.files for each in file.problems]
        if self._spared:
            ids = ", ".join(rule.id for rule in self._spared)
            problems.append(f"Until that is mended, these rules hold as they last were: {ids}.")
        return problems + self._news_of_git()

    @property
    def notice(self) -> str:
        """The same for an agent to pass on, with nothing quoted from a file."""
        broken = [
            f"{file.path} has a mistake, and `learnboard doctor` names it."
            for file in self.files
            if file.problems
        ]
        spared = ["The rules that it broke hold as they last were."] if self._spared else []
        return " ".join([*broken, *spared, *self._news_of_git()])

    def taken(self, rule_id: str) -> Fields | None:
        """A rule that git took from the project's file."""
        return _fields(self._rules[PROJECT, rule_id]) if rule_id in self._taken else None

    def keep(self, earlier: Iterable[Rule]) -> None:
        """After an agent's git command: hold on to each of the project's rules that it took or weakened."""
        for rule in earlier:
            now = self._rules.get((PROJECT, rule.id))
            if rule.scope == PROJECT and (not now or now.trigger != rule.trigger or now.deny < rule.deny):
                self._rules[PROJECT, rule.id] = rule
                self._taken[rule.id] = self._in_file(rule.id)

    def release(self, rule_id: str) -> None:
        """A person has changed or removed the rule, so the file is right about it."""
        if self._taken.pop(rule_id, None) is not None:
            del self._rules[PROJECT, rule_id]

    def save(self) -> None:
        """Make these the last good copy. It never raises, since a full disk must not lift a rule."""
        rows = [
            {"scope": rule.scope, "fields": _fields(rule), "left": self._taken.get(rule.id)}
            for rule in self.rules
        ]
        data = codec.encode({"v": records.FORMAT, "rules": rows})
        with contextlib.suppress(OSError, LearnboardError):
            if not rows:
                files.discard(self._path)
            elif data != self._stored:
                records.make_folder(self._project)
                files.write_atomic(self._path, data, private=True, durable=False)

    def _news_of_git(self) -> list[str]:
        if not self._taken:
            return []
        return [
            f"An agent's git command took these rules from {compiled.FILE_NAME}: {', '.join(self._taken)}. "
            "They still hold, until the user runs `learnboard rule rm ID`."
        ]

    def _in_file(self, rule_id: str) -> str:
        return codec.digest(repr(self.files[0].fields(rule_id)))

    def _last_good(self) -> list[tuple[Rule, str | None]]:
        try:
            stored: Any = codec.decode(self._stored)
            rows = stored["rules"] if stored["v"] == records.FORMAT else []
            return [
                (rule_from(row["fields"], row["fields"]["id"], row["scope"], is_stored=True), row["left"])
                for row in rows
            ]
        except (ValueError, TypeError, KeyError, LearnboardError):
            return []


def _fields(rule: Rule) -> Fields:
    fields = rule.to_json() | {"lesson_text": rule.lesson_text}
    return {key: value for key, value in fields.items() if value and key != "scope"}
