"""A pitfall, its evidence, and how it is put into words."""

from __future__ import annotations

import time
from bisect import bisect_left, bisect_right

from learnboard_tui.basics import codec
from learnboard_tui.basics.text import counted
from learnboard_tui.basics.tuples import NamedTuple
from learnboard_tui.pitfalls import forms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

COMMAND, PATH, LINT, STANDING = "command", "path", "lint", "standing"
ACTIVE, UNPROVEN, RETIRED, FADED, DISMISSED = "active", "unproven", "retired", "faded", "dismissed"
SHELL = "shell"
"""The kind of a pass that says that a session's shell let a known mistake through."""
MATCHED_EXACTLY = (COMMAND, PATH)
"""One of these that is known by a secret could never match once that is masked, so it is not kept."""
# A project that lies idle does not change, so fading takes both days and sessions. A year is enough alone.
FADE_AFTER, _FADE_SESSIONS, OLDEST = 60 * 86400, 20, 365 * 86400
# For each session that met a pitfall, this many may pass without it before it leaves the briefing.
_QUIET_SESSIONS = 10
# A line costs in every session, so one that says little is worth it only if one in so many meets it.
_HABIT_ONE_IN, _PATH_ONE_IN = 20, 5


class Sighting(NamedTuple):
    """One time that an agent ran into a pitfall. Its text is masked."""

    session: str
    """The client's id."""
    time: float
    command: str
    error: str
    worked: str = ""
    """The form that worked just afterwards."""
    untouched: bool = False
    """The session had changed nothing yet."""


class Rate(NamedTuple):
    """How often a pitfall was met in a span of sessions."""

    sightings: int
    sessions: int

    def __str__(self) -> str:
        return f"{counted(self.sightings, 'time')} in {counted(self.sessions, 'session')}"


class Pitfall:
    """Something that agents get wrong here again and again."""

    def __init__(
        self, row: tuple[Any, ...], sightings: list[Sighting], starts: list[float], live: bool
    ) -> None:
        """From its stored row, all its sightings, and the start of every session, oldest first."""
        # Here, since a project that has no pitfall is briefed without the shell's parser.
        from learnboard_tui.pitfalls.mistake import Mistake

        self.was_seen_live = live
        self.id: str = row[0]
        self.kind: str = row[1]
        """command, path, lint or standing."""
        self.fields: list[str] = codec.decode(row[2])
        """A mistake's fields; a path; a rule and a file; or a failure's name, check, file and worktree."""
        self.mistake = Mistake(*self.fields) if self.kind == COMMAND else Mistake("", "", "")
        """Empty for the other kinds."""
        worked_at, dismissed, told = row[3:]
        since_it_worked = [each for each in sightings if each.time > worked_at]
        # One refusal shows that the old shell is back.
        self.sightings = (
            since_it_worked if since_it_worked and not self.mistake.is_about_the_shell else sightings
        )
        """Oldest first, and never empty. Unless it is retired, those since it last worked."""
        self.count, self.last_seen = len(self.sightings), self.sightings[-1].time
        self.sessions = list(dict.fromkeys(each.session for each in reversed(self.sightings)))
        """Latest first."""
        self.tally = str(Rate(self.count, len(self.sessions)))
        self._starts = starts
        self._sessions_since = len(starts) - bisect_right(starts, self.last_seen)
        self.state = DISMISSED if dismissed else self._open_state() if since_it_worked else RETIRED
        """active, unproven (seen too seldom), retired, faded or dismissed. Only an active one is told."""
        self.first_told: float | None = told
        self.before = self._rate(sightings, 0, told) if told else Rate(self.count, len(self.sessions))
        """From its first sighting until it was first told, among all the sessions of that time."""
        self.after = self._rate(sightings, told) if told else None
        remedies = [each.worked for each in reversed(self.sightings) if self._is_remedy(each.worked)]
        self.worked = _commonest(remedies)
        """The form that worked most often; for a path, where the file is now."""

    def _open_state(self) -> str:
        if not self.is_proven:
            return UNPROVEN
        is_behind = self._sessions_since >= _FADE_SESSIONS and self._starts[-1] - self.last_seen > FADE_AFTER
        is_faded = (
            is_behind and not self.mistake.is_about_the_shell
        ) or time.time() - self.last_seen > OLDEST
        return FADED if is_faded else ACTIVE

    def _rate(self, sightings: list[Sighting], start: float, end: float = float("inf")) -> Rate:
        seen = [each for each in sightings if start <= each.time < end]
        first = sightings[0].time
        begun = max(bisect_left(self._starts, end) - bisect_right(self._starts, start or first), 0)
        if not start:
            begun += 1  # The session of the first sighting began before it.
        return Rate(len(seen), max(begun, len({each.session for each in seen})))

    def _is_remedy(self, form: str) -> bool:
        """Earlier versions stored any like command, so the test is made again."""
        if not form or self.mistake.form == forms.FLAG:
            return bool(form)
        from learnboard_tui.pitfalls.remedies import names_same_job

        return names_same_job(self.mistake, form.split()[-1])

    @property
    def is_current(self) -> bool:
        """Whether sessions still meet it, and often enough for a line about it to pay."""
        if self.kind == STANDING:
            return not self._sessions_since  # A later session may have mended it unseen.
        met, among = len(self.sessions), self._rate(self.sightings, 0).sessions
        if self.kind == LINT and among > _HABIT_ONE_IN * met:
            return False
        if self.kind == PATH and (met < 2 or (not self.worked and among > _PATH_ONE_IN * met)):
            return False
        # What a system refuses to read stays so, met or not.
        return self.mistake.form == forms.SHAPE or self._sessions_since < _QUIET_SESSIONS * met

    @property
    def is_likely_again(self) -> bool:
        """Whether a new session may well meet it. One session's guess is not the next one's."""
        return self.is_current and (self.mistake.form == forms.SHAPE or len(self.sessions) > 1)

    @property
    def is_proven(self) -> bool:
        least_sessions = {LINT: 3, STANDING: 2}.get(self.kind, 1)
        return self.count >= 2 and len(self.sessions) >= least_sessions

    @property
    def subject(self) -> str:
        """The command's words, the path, the rule or the test."""
        if self.kind != COMMAND:
            return self.fields[0]
        mistake = self.mistake
        if mistake.caller == forms.READ_ONLY:
            return f"{mistake.word}="
        return mistake.pattern or forms.SHAPES[mistake.word][0].replace("`", "").rstrip(",")

    @property
    def trigger(self) -> str:
        """A command pattern for a rule; "" if no pattern can say it."""
        return "" if self.mistake.directory else self.mistake.pattern

    @property
    def text(self) -> str:
        """A sentence that stands alone, for the briefing or a lesson."""
        errors = [each.error for each in reversed(self.sightings[-20:])]
        error = _commonest(errors)
        if self.kind == PATH:
            return f"`{self.subject}` does not exist" + (f"; see `{self.worked}`." if self.worked else ".")
        if self.kind == LINT:
            return f'Lint rule `{self.subject}` is often broken here, as in "{_shared_wording(errors)}".'
        if self.kind == STANDING:
            days = " to ".join(dict.fromkeys([day(self.sightings[0].time), day(self.last_seen)]))
            return f"`{self.subject}` kept failing ({days})" + (f': "{error}".' if error else ".")
        mistake = self.mistake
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

    def to_json(self) -> dict[str, object]:
        names = "id kind state subject text worked trigger count sessions last_seen first_told"
        return {
            **{name: getattr(self, name) for name in names.split()},
            "before": self.before._asdict(),
            "after": self.after and self.after._asdict(),
            "sightings": [each._asdict() for each in self.sightings],
        }


def _commonest(texts: list[str]) -> str:
    return max(dict.fromkeys(texts), key=texts.count, default="")


def _shared_wording(errors: list[str]) -> str:
    """The most typical one, without the names and numbers that were only that slip's."""
    worded = [each.rstrip(".").split() for each in errors]
    words = [word for each in worded for word in set(each)]
    shared = {word for word in words if 2 * words.count(word) > len(errors)}
    best = max(worded, key=lambda each: len(shared.intersection(each)))
    # A bracket that the shared words open stays closed.
    kept = [word if word in shared else "…)" if word.count(")") > word.count("(") else "…" for word in best]
    once = [word for at, word in enumerate(kept) if word != "…" or kept[at - 1 : at] != ["…"]]
    return " ".join(once if 2 * len(shared) > min(len(best), 8) else best)


def day(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(moment))
