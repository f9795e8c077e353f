"""Whether an edit would repeat a failed trial, or come close to one."""

from __future__ import annotations

from learnboard_tui.keywords.overlap import overlap
from learnboard_tui.ledger.fingerprints.places import sketch
from learnboard_tui.ledger.rules import messages
from learnboard_tui.ledger.rules.exemptions import find_doubt
from learnboard_tui.ledger.rules.way_back import is_origin, is_safe, is_worse
from learnboard_tui.ledger.source.working_tree import WorkingTree
from learnboard_tui.ledger.storage.events import WHOLE_FILE, change_at, fixes_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.edits import Texts
    from learnboard_tui.ledger.fingerprints.places import Place
    from learnboard_tui.ledger.rules.context import Remark, RuleContext
    from learnboard_tui.ledger.storage.event_types import AttemptEvent, HashName, PlaceChange

    Spot = tuple[str, str]
    """A file and a place in it."""

_MAX_SPOTS = 200
_FEWEST_PHRASES = 6
_LIKENESSES: tuple[tuple[HashName, str], ...] = (
    ("core", "the same fix"),
    ("shape", "other values"),
    ("outline", "other names"),
)


def judge_edit(context: RuleContext, texts: Texts) -> Remark | None:
    """None if there is nothing to say."""
    return _Edit(context, texts).judge()


class _Edit:
    def __init__(self, context: RuleContext, texts: Texts) -> None:
        self._context, self._history, self._settings = context, context.history, context.settings
        self._before = WorkingTree(context.project, {file: before for file, (before, _) in texts.items()})
        self._after = WorkingTree(context.project, {file: after for file, (_, after) in texts.items()})
        self._fixes_syntax = False
        self._spots: dict[Spot, Place] = {}
        """Where the edit leaves other code than it found, unless that is code from before the attempts."""
        for file in texts:
            self._find_spots(file)

    def _find_spots(self, file: str) -> None:
        before, after = self._before.code(file), self._after.code(file)
        if before is None or after is None or self._is_safe((file, WHOLE_FILE), after.place(WHOLE_FILE)):
            return
        names = [WHOLE_FILE]
        if (after.has_grammar and after.parses) or after.is_comparable(before):
            self._fixes_syntax = self._fixes_syntax or (after.parses and not before.parses)
            changed = [
                name
                for name in after.changed_from(before)
                if after.place(name).core != before.place(name).core
            ]
            changed = [
                name for name in changed[:_MAX_SPOTS] if not self._is_safe((file, name), after.place(name))
            ]
            names = [*changed, WHOLE_FILE] if changed else []
        elif after.place(WHOLE_FILE).core == before.place(WHOLE_FILE).core:
            names = []
        self._spots.update({(file, name): after.place(name) for name in names})

    def _is_safe(self, spot: Spot, place: Place, check: str = "") -> bool:
        return is_safe(self._context, *spot, place.core, check)

    def judge(self) -> Remark | None:
        near: tuple[AttemptEvent, str] | None = None
        for form, why in _LIKENESSES:
            for attempt in self._completed(form):
                if self._is_way_back(attempt):
                    return None
                exact = form == "core" or (form == "shape" and self._settings.match == "shape")
                doubt = (
                    find_doubt(attempt, form, self._after, set(self._spots), self._context) if exact else why
                )
                if not doubt:
                    return self._refuse(attempt, why)
                near = near or (attempt, doubt)
        near = near or self._alike()
        if near is None:
            return None
        attempt, why = near
        hit = self._context.hit_event("note", attempt, self._touched(attempt), why)
        return hit, messages.note(attempt, why, self._context.now)

    def _completed(self, form: HashName) -> list[AttemptEvent]:
        """The failed attempts that would be whole again after this edit, by the hash that `form` names."""
        found: dict[str, AttemptEvent] = {}
        for (file, name), place in self._spots.items():
            # The line-based form of a parsed file is costly, and seldom what failed.
            if form != "core" and not self._history.has_failures(file, name):
                continue
            for attempt in self._history.failed_with(file, name, form, getattr(place, form)):
                if not self._is_safe((file, name), place, attempt["check"]):
                    found[attempt["id"]] = attempt
        newest = sorted(found.values(), key=lambda attempt: -attempt["ts"])
        return [attempt for attempt in newest if self._after.holds(fixes_of(attempt), form)]

    def _touched(self, attempt: AttemptEvent) -> list[PlaceChange]:
        return [fix for fix in fixes_of(attempt) if (fix["file"], fix["place"]) in self._spots]

    def _is_way_back(self, attempt: AttemptEvent) -> bool:
        """Whether the edit backs out of something worse, or returns to what the session started from."""
        if self._fixes_syntax:
            return True
        for file, name in self._spots:
            current = self._before.place(file, name)
            for later in self._history.failed_with(file, name, "core", current.core) if current else []:
                if is_worse(later, attempt):
                    return True
        context = self._context
        started = WorkingTree(
            context.project, {each.file: each.texts[0] for each in context.files.edited() if each.texts}
        )
        return all(
            started.holds([fix]) and is_origin(context, fix["file"], fix["place"], fix["core"])
            for fix in self._touched(attempt)
        )

    def _refuse(self, attempt: AttemptEvent, why: str) -> Remark:
        context, touched = self._context, self._touched(attempt)
        failures = self._history.times_failed(attempt["key"])
        if failures < self._settings.min_failures:
            kind = "note"
        else:
            kind = "deny" if self._settings.mode == "block" else "warn"
        if kind == "deny":
            text = messages.denial(attempt, touched, why, failures, context.now)
        else:
            context.files.note_retry(attempt["id"])
            text = messages.warning(attempt, context.now)
        return context.hit_event(kind, attempt, touched, why), text

    def _alike(self) -> tuple[AttemptEvent, str] | None:
        """A recent failed fix in one place that added nearly the same tokens as this edit."""
        for (file, name), place in self._spots.items():
            before = self._before.place(file, name)
            recent = self._history.latest_at(file, name, only_live=True)
            if before is None or not recent:
                continue
            added = sketch(place.phrases - before.phrases)
            for attempt in recent:
                theirs = set(change_at(attempt, file, name)["added"].split())
                likeness = overlap(added, theirs)
                is_single = len(fixes_of(attempt)) == 1 and not self._is_safe(
                    (file, name), place, attempt["check"]
                )
                if is_single and len(theirs) >= _FEWEST_PHRASES and likeness >= self._settings.threshold:
                    return attempt, "small differences"
        return None
