"""A rule and its trigger. Plain classes, as the hook cannot afford dataclasses."""

from __future__ import annotations

import re

from learnboard_tui.basics.codec import digest
from learnboard_tui.errors import LearnboardError
from learnboard_tui.rules.moments import COMMIT, MOMENTS
from learnboard_tui.shell.posix import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

TRIGGER_KEYS = ("command", "requires", "path", "adds", "at", "edited")
PROJECT = "project"
USER = "user"
ANY_TESTS = "tests"
"""As the check that a rule requires: a run of any test runner that learnboard knows."""
_CLIPPED_AT = 400
_ALTERNATIVE = r"""(?s)((?:"[^"]*+"?|'[^']*+'?|(?!\|\|).)*+)(?:\|\||$)"""
OR = " || "
"""Between alternative checks. Earlier versions skip such a rule, as they do one with `at` or `edited`."""


class RuleError(LearnboardError):
    """A rule, or the file that holds it, cannot be used as it is."""


class Trigger:
    """When a rule fires: at a `command` or `at` a moment, or else at a `path`, if the edit `adds` some text.

    The first two can be limited to work that `edited` some files, and waived by a check that it `requires`.
    """

    def __init__(
        self,
        command: str = "",
        requires: str | Sequence[str] = "",
        path: str = "",
        adds: str = "",
        at: str = "",
        edited: str = "",
    ) -> None:
        self.command = command.strip()
        self.checks = _alternatives(requires if isinstance(requires, str) else OR.join(requires))
        """Any one of them will do."""
        self.requires = OR.join(self.checks)
        self.path = path.strip()
        self.adds = adds
        self.at = at.strip()
        self.edited = edited.strip()

    @classmethod
    def of(cls, fields: Mapping[str, object]) -> Trigger:
        """The trigger of a rule, a proposal or command options, usable or not. `requires` may be a list."""
        values = []
        for key in TRIGGER_KEYS:
            value = fields.get(key) or ""
            values.append(OR.join(map(str, value)) if isinstance(value, list | tuple) else str(value))
        return cls(*values)

    @property
    def commands(self) -> tuple[str, ...]:
        """The patterns of the commands that set it off."""
        return (self.command,) if self.command else MOMENTS.get(self.at, ())

    @property
    def is_commit(self) -> bool:
        return self.at == COMMIT or self.command.startswith(MOMENTS[COMMIT])

    @property
    def values(self) -> tuple[str, ...]:
        """In the order of TRIGGER_KEYS."""
        return self.command, self.requires, self.path, self.adds, self.at, self.edited

    @property
    def key(self) -> str:
        """A short name that equal triggers share."""
        return self.name_in()

    def name_in(self, *scope: str) -> str:
        """A short name. Names are stored, so a trigger with no `at` or `edited` keeps its earlier one."""
        values = self.values if self.at or self.edited else self.values[:4]
        return digest(*scope, *values, size=3)

    def to_json(self) -> dict[str, str]:
        return dict(zip(TRIGGER_KEYS, self.values, strict=True))

    def __str__(self) -> str:
        """As the options of `learnboard rule add`."""
        options = [("command", self.command), ("at", self.at), ("edited", self.edited)]
        options += [("requires", check) for check in self.checks]
        options += [("path", self.path), ("adds", self.adds)]
        return " ".join(f"--{key} {quote(value)}" for key, value in options if value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Trigger) and self.values == other.values

    def __hash__(self) -> int:
        return hash(self.values)


def _alternatives(text: str) -> tuple[str, ...]:
    """The parts between each `||` that stands outside quotes."""
    parts = re.findall(_ALTERNATIVE, text) if "||" in text else [text]
    return tuple(dict.fromkeys(filter(None, map(str.strip, parts))))


class Rule:
    """A lesson with a trigger. It reminds, or refuses if `deny`."""

    def __init__(
        self,
        id: str,
        text: str,
        trigger: Trigger,
        deny: bool = False,
        lesson: str = "",
        scope: str = PROJECT,
        lesson_text: str = "",
    ) -> None:
        self.id = id
        self.text = text
        self.trigger = trigger
        self.deny = deny
        self.lesson = lesson
        """The id of the lesson that it enforces, if any."""
        self.scope = scope
        """PROJECT or USER."""
        self.lesson_text = lesson_text
        """What that lesson said when the rule was tied to it."""

    @property
    def values(self) -> tuple[str, str, tuple[str, ...], bool, str, str, str]:
        """Its arguments, with the trigger's in place of the trigger."""
        return self.id, self.text, self.trigger.values, self.deny, self.lesson, self.scope, self.lesson_text

    @property
    def repeats_lesson(self) -> bool:
        """Whether its text was its lesson's own words, and so follows them. A long lesson's are clipped."""
        words = " ".join(self.lesson_text.split())
        # A rule of the user's does not say which project's lesson it names.
        is_found = self.scope == PROJECT or self.lesson.startswith(f"{USER}:")
        is_same = self.text == words or (len(self.lesson_text) >= _CLIPPED_AT and self.text.startswith(words))
        return is_found and is_same

    def to_json(self) -> dict[str, object]:
        rest = {"deny": self.deny, "lesson": self.lesson, "scope": self.scope}
        return {"id": self.id, "text": self.text, **self.trigger.to_json(), **rest}
