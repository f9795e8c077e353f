"""A rule and its trigger. Plain classes, as the hook cannot afford dataclasses."""

from __future__ import annotations

from learnboard_tui.basics.codec import digest
from learnboard_tui.errors import LearnboardError
from learnboard_tui.shell.posix import quote

TRIGGER_KEYS = ("command", "requires", "path", "adds")
PROJECT = "project"
USER = "user"
ANY_TESTS = "tests"
"""As the check that a rule requires: a run of any test runner that learnboard knows."""


class RuleError(LearnboardError):
    """A rule, or the file that holds it, cannot be used as it is."""


class Trigger:
    """When a rule fires: at a `command`, unless `requires` has passed; or at a `path`, if it `adds` text."""

    def __init__(self, command: str = "", requires: str = "", path: str = "", adds: str = "") -> None:
        self.command = command.strip()
        self.requires = requires.strip()
        self.path = path.strip()
        self.adds = adds

    @property
    def values(self) -> tuple[str, str, str, str]:
        """In the order of TRIGGER_KEYS."""
        return self.command, self.requires, self.path, self.adds

    @property
    def key(self) -> str:
        """A short name that equal triggers share."""
        return digest(*self.values, size=3)

    def to_json(self) -> dict[str, str]:
        return dict(zip(TRIGGER_KEYS, self.values, strict=True))

    def __str__(self) -> str:
        """As the options of `learnboard rule add`."""
        return " ".join(f"--{key} {quote(value)}" for key, value in self.to_json().items() if value)

    def __repr__(self) -> str:
        return f"Trigger({self})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Trigger) and self.values == other.values

    def __hash__(self) -> int:
        return hash(self.values)


class Rule:
    """A lesson with a trigger. It reminds, or refuses if `deny`."""

    def __init__(
        self, id: str, text: str, trigger: Trigger, deny: bool = False, lesson: str = "", scope: str = PROJECT
    ) -> None:
        self.id = id
        self.text = text
        self.trigger = trigger
        self.deny = deny
        self.lesson = lesson
        """The id of the lesson that it enforces, if any."""
        self.scope = scope
        """PROJECT or USER."""

    def to_json(self) -> dict[str, object]:
        rest = {"deny": self.deny, "lesson": self.lesson, "scope": self.scope}
        return {"id": self.id, "text": self.text, **self.trigger.to_json(), **rest}
