"""A pitfall, its evidence, and how it is put into words. Plain classes, since the hook uses them."""

from __future__ import annotations

import time

from learnboard_tui.basics.text import counted
from learnboard_tui.pitfalls import mistake as forms
from learnboard_tui.pitfalls.mistake import Mistake

COMMAND, PATH, LINT, STANDING = "command", "path", "lint", "standing"
ACTIVE, UNPROVEN, RETIRED, FADED, DISMISSED = "active", "unproven", "retired", "faded", "dismissed"
# For each session that met a pitfall, this many may pass without it before it leaves the briefing.
_QUIET_SESSIONS = 10


class Sighting:
    """One time that an agent ran into a pitfall. Its text is masked."""

    def __init__(
        self, session: str, time: float, command: str, error: str, worked: str = "", untouched: bool = False
    ) -> None:
        self.session = session
        """The client's id."""
        self.time = time
        self.command = command
        self.error = error
        self.worked = worked
        """The form that worked just afterwards."""
        self.untouched = bool(untouched)
        """The session had changed nothing yet."""

    def to_json(self) -> dict[str, object]:
        return dict(vars(self))


class Rate:
    """How often a pitfall was met in a span of sessions."""

    def __init__(self, sightings: int, sessions: int) -> None:
        self.sightings = sightings
        self.sessions = sessions

    def __str__(self) -> str:
        return f"{counted(self.sightings, 'time')} in {counted(self.sessions, 'session')}"

    def to_json(self) -> dict[str, object]:
        return dict(vars(self))


class WorkingCommand:
    """A check that passes here, as agents typed it."""

    def __init__(self, kind: str, command: str, sessions: int, last_passed: float) -> None:
        self.kind = kind
        """test, lint or build."""
        self.command = command
        self.sessions = sessions
        self.last_passed = last_passed

    def to_json(self) -> dict[str, object]:
        return dict(vars(self))


class Pitfall:
    """Something that agents get wrong here again and again."""

    def __init__(self, id: str, kind: str, fields: list[str], sightings: list[Sighting]) -> None:
        self.id = id
        self.kind = kind
        """command, path, lint or standing."""
        self.fields = fields
        """A mistake's fields; a path; a rule; or a failure's name, check, file and worktree."""
        self.sightings = sightings
        """Oldest first, and never empty. Unless it is retired, those since it last worked."""
        self.state = UNPROVEN
        """active, unproven (seen too seldom), retired, faded or dismissed. Only an active one is told."""
        self.first_told: float | None = None
        self.before = Rate(self.count, len(self.sessions))
        """From its first sighting until it was first told, among all the sessions of that time."""
        self.after: Rate | None = None
        self.sessions_since = 0
        """How many have begun since it was last seen."""
        self.worked = _commonest(
            [each.worked for each in reversed(sightings) if self._is_remedy(each.worked)]
        )
        """The form that worked most often; for a path, where the file is now."""

    def _is_remedy(self, form: str) -> bool:
        """Earlier versions stored any like command, so the test is made again."""
        if not form or self.kind != COMMAND or self.fields[0] == forms.FLAG:
            return bool(form)
        from learnboard_tui.pitfalls.remedies import names_same_job

        return names_same_job(Mistake(*self.fields), form.split()[-1])

    @property
    def is_about_the_shell(self) -> bool:
        return self.kind == COMMAND and Mistake(*self.fields).is_about_the_shell

    @property
    def is_current(self) -> bool:
        """Whether sessions still meet it. What a system refuses to read stays so, met or not."""
        return self._is_way_of_writing or self.sessions_since < _QUIET_SESSIONS * len(self.sessions)

    @property
    def is_likely_again(self) -> bool:
        """Whether a new session may well meet it. One session's guess is not the next one's."""
        return self._is_way_of_writing or (self.is_current and len(self.sessions) > 1)

    @property
    def _is_way_of_writing(self) -> bool:
        return self.kind == COMMAND and self.fields[0] == forms.SHAPE

    @property
    def count(self) -> int:
        return len(self.sightings)

    @property
    def sessions(self) -> list[str]:
        """Latest first."""
        return list(dict.fromkeys(each.session for each in reversed(self.sightings)))

    @property
    def last_seen(self) -> float:
        return self.sightings[-1].time

    @property
    def is_proven(self) -> bool:
        if self.kind == LINT:
            return len(self.sessions) >= 3
        if self.kind == STANDING:
            return len(self.sessions) >= 2
        return self.count >= 2

    @property
    def subject(self) -> str:
        """The command's words, the path, the rule or the test."""
        if self.kind != COMMAND:
            return self.fields[0]
        mistake = Mistake(*self.fields)
        if mistake.caller == forms.READ_ONLY:
            return f"{mistake.word}="
        return mistake.pattern or forms.SHAPES[mistake.word][0].replace("`", "").rstrip(",")

    @property
    def trigger(self) -> str:
        """A command pattern for a rule; "" if no pattern can say it."""
        is_everywhere = self.kind == COMMAND and not self.fields[3]
        return Mistake(*self.fields).pattern if is_everywhere else ""

    @property
    def text(self) -> str:
        """A sentence that stands alone, for the briefing or a lesson."""
        error = _commonest([each.error for each in reversed(self.sightings[-20:])])
        if self.kind == PATH:
            return f"`{self.subject}` does not exist" + (f"; see `{self.worked}`." if self.worked else ".")
        if self.kind == LINT:
            return f'Lint rule `{self.subject}` is often broken here, as in "{error}".'
        if self.kind == STANDING:
            since = day(self.sightings[0].time)
            return f"`{self.subject}` has been failing since {since}" + (f': "{error}".' if error else ".")
        mistake = Mistake(*self.fields)
        if mistake.caller == forms.READ_ONLY:
            return f"`{mistake.word}` is a read-only variable in this shell. Use another name."
        if mistake.form == forms.SHAPE:
            name, advice = forms.SHAPES[mistake.word]
            return f"{name} fails in this shell. {advice}"
        place = f"in `{mistake.directory}`" if mistake.directory else "here"
        place = "at the project's root" if mistake.form == forms.SCRIPT and place == "here" else place
        is_less = set(self.worked.split()) < set(mistake.pattern.split())
        remedy = f" {'Plain ' if is_less else ''}`{self.worked}` worked." if self.worked else ""
        return f'`{mistake.pattern}` fails {place}: "{error}".{remedy}'

    @property
    def tally(self) -> str:
        return str(Rate(self.count, len(self.sessions)))

    def to_json(self) -> dict[str, object]:
        names = "id kind state subject text worked trigger count sessions last_seen first_told"
        return {
            **{name: getattr(self, name) for name in names.split()},
            "before": self.before.to_json(),
            "after": self.after and self.after.to_json(),
            "sightings": [each.to_json() for each in self.sightings],
        }


def _commonest(texts: list[str]) -> str:
    return max(dict.fromkeys(texts), key=texts.count, default="")


def stood_alone(sightings: list[Sighting]) -> bool:
    """Whether a failure was there without a session's edits: before any, or from an earlier session on."""
    return any(each.untouched for each in sightings) or len({each.session for each in sightings}) > 1


def day(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(moment))
