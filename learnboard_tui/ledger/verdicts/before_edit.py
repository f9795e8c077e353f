"""Whether an edit would repeat a failed trial, or come close to one.

A repeat is denied only with proof. The failure was the fix's to answer for (`blame`), or it would be no
attempt. Nothing that bears on it has changed (`bearing`). And the edit is no way back, as is decided here.
"""

from __future__ import annotations

from learnboard_tui.keywords.overlap import overlap
from learnboard_tui.ledger.fingerprints.places import sketch
from learnboard_tui.ledger.source import tracked_files
from learnboard_tui.ledger.source.in_place import (
    added_count,
    is_in_place,
    may_be_in_place,
    only_removes,
    removed_lines,
)
from learnboard_tui.ledger.source.working_tree import WorkingTree, committed_texts
from learnboard_tui.ledger.storage.events import WHOLE_FILE, change_at, fixes_of
from learnboard_tui.ledger.verdicts import messages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.edits import Texts
    from learnboard_tui.ledger.fingerprints.places import Place
    from learnboard_tui.ledger.storage.event_types import AttemptEvent, HashName, PlaceChange
    from learnboard_tui.ledger.verdicts.context import Remark, VerdictContext

    Spot = tuple[str, str]
    """A file and a place in it."""

_MAX_SPOTS = 200
_ALWAYS_PARSED_CHARS = 8000
_FEWEST_PHRASES = 6
_MAX_SMALL_FIX_LINES = 6
_MAX_REPEATS_WEIGHED = 2


def judge_edit(context: VerdictContext, texts: Texts, *, is_done: bool = False) -> Remark | None:
    """A denial or a note, if there is one to give. An edit that `is_done` can only be named a repeat."""
    if not _may_matter(context, texts):
        return None
    return _Edit(context, texts, is_done).judge()


def _may_matter(context: VerdictContext, texts: Texts) -> bool:
    """Whether the text suggests a repeat or a variant, so that a large file is worth parsing."""
    is_small = sum(len(after or "") for _, after in texts.values()) < _ALWAYS_PARSED_CHARS
    if is_small or context.settings.match == "shape":
        return True
    before, after = (
        WorkingTree(context.project, {file: pair[side] for file, pair in texts.items()}) for side in (0, 1)
    )
    return any(
        _could_be_noted(context, attempt)
        or (
            may_be_in_place(attempt["diff"], after.text)
            and not is_in_place(attempt["diff"], before.text, share=1)
        )
        for file in texts
        for attempt in context.history.live_in(file)
    )


def _could_be_noted(context: VerdictContext, attempt: AttemptEvent) -> bool:
    """Whether a variant of it deserves a note: it is a small fix to code whose tests still fail."""
    fixes = fixes_of(attempt)
    is_small = len(fixes) == 1 and added_count(attempt["diff"]) <= _MAX_SMALL_FIX_LINES
    failed_tests = bool(attempt["tests"]) or not attempt["packages"]
    return (
        is_small
        and failed_tests
        and not tracked_files.is_test(fixes[0]["file"])
        and context.history.is_standing(attempt["id"])
    )


class _Edit:
    def __init__(self, context: VerdictContext, texts: Texts, is_done: bool) -> None:
        self._is_done = is_done
        self._context, self._history, self._settings = context, context.history, context.settings
        self._before = WorkingTree(context.project, {file: before for file, (before, _) in texts.items()})
        self._after = WorkingTree(
            context.project, {file: after for file, (_, after) in texts.items()}, self._before
        )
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
        return self._context.is_safe(*spot, place.core, check)

    def judge(self) -> Remark | None:
        repeats = self._completed("core")
        is_exact = bool(repeats)
        if not repeats and self._settings.match == "shape":
            repeats = self._completed("shape")
        repeats = repeats[:_MAX_REPEATS_WEIGHED]
        if not repeats:
            return self._judge_variant()
        if any(map(self._is_way_back, repeats)):
            return None
        from learnboard_tui.ledger.verdicts.bearing import find_doubt

        remark = None
        for attempt in repeats:
            doubt = find_doubt(self._context, self._after, attempt, is_exact=is_exact)
            if doubt is None:
                return self._refuse(attempt, "the same fix" if is_exact else "other values")
            if doubt.is_worth_a_note and not remark:
                remark = self._note(attempt, doubt.reason)
        # Under `match = "shape"`, other values that may work this time are still a variant.
        return remark if remark or is_exact else self._judge_variant()

    def _judge_variant(self) -> Remark | None:
        """A note on an edit that is nearly a failed fix, where the difference is unlikely to be the point."""
        variants = [(attempt, "other values") for attempt in self._completed("shape")]
        variants += [(attempt, "other names") for attempt in self._completed("outline")]
        for attempt, why in variants or self._alike():
            if self._is_worth_a_note(attempt, why) and not self._is_way_back(attempt):
                return self._note(attempt, why)
        return None

    def _is_worth_a_note(self, attempt: AttemptEvent, why: str) -> bool:
        if not _could_be_noted(self._context, attempt):
            return False
        fixes = fixes_of(attempt)
        # With the failed fix still there, the agent is correcting it, unless it only tries one more value.
        return not self._before.holds(fixes) or (why == "other values" and fixes[0]["retunes"])

    def _note(self, attempt: AttemptEvent, why: str) -> Remark:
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
        """Whether the edit backs out of something worse or something added, or returns to kept code."""
        if self._fixes_syntax or _takes_out_an_addition(self._before, self._after, attempt):
            return True
        for file, name in self._spots:
            current = self._before.place(file, name)
            for later in self._history.failed_with(file, name, "core", current.core) if current else []:
                if _is_worse(later, attempt):
                    return True
        return _returns_to_kept_code(self._context, self._touched(attempt))

    def _refuse(self, attempt: AttemptEvent, why: str) -> Remark:
        context, touched = self._context, self._touched(attempt)
        failures = self._history.times_failed(attempt["key"])
        if failures < self._settings.min_failures:
            kind = "note"
        elif self._settings.mode == "block":
            kind = "note" if self._is_done else "deny"
        else:
            kind = "warn"
        if kind == "deny":
            text = messages.denial(attempt, touched, why, failures, context.now)
        else:
            context.files.note_retry(attempt["id"])
            text = messages.warning(attempt, context.now)
        return context.hit_event(kind, attempt, touched, why), text

    def _alike(self) -> list[tuple[AttemptEvent, str]]:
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
                if len(fixes_of(attempt)) != 1 or self._is_safe((file, name), place, attempt["check"]):
                    continue
                if len(theirs) >= _FEWEST_PHRASES and likeness >= self._settings.threshold:
                    return [(attempt, "small differences")]
        return []


def _takes_out_an_addition(before: WorkingTree, after: WorkingTree, attempt: AttemptEvent) -> bool:
    """Whether the edit only removes lines that came after the attempt: a workaround, or a debug print."""
    gone = [only_removes(before.text(file) or "", after.text(file) or "") for file in after.given]
    return all(gone) and removed_lines(attempt["diff"]).isdisjoint(set().union(*gone))


def _returns_to_kept_code(context: VerdictContext, fixes: list[PlaceChange]) -> bool:
    """Whether these places would be as they are committed, or as the session found them."""
    project = context.project
    found = WorkingTree(project, {each.file: each.texts[0] for each in context.files.edited() if each.texts})
    if all(found.holds([fix]) and context.is_origin(fix["file"], fix["place"], fix["core"]) for fix in fixes):
        return True
    files = [fix["file"] for fix in fixes]
    committed = committed_texts(project.root, files)
    return set(files) <= set(committed) and WorkingTree(project, {**committed}).holds(fixes)


def _is_worse(later: AttemptEvent, earlier: AttemptEvent) -> bool:
    """Whether `later` broke more than `earlier` did, so that backing out of it is right."""
    if later["key"] == earlier["key"]:
        return False
    if later["failures"] and earlier["failures"] and later["failures"] > earlier["failures"]:
        return later["kind"] == earlier["kind"] or earlier["kind"] == "test"
    if later["check"] != earlier["check"]:
        return later["regressed"] or (earlier["kind"] == "test" and later["kind"] != "test")
    # The same check, but it no longer gets as far.
    fewer_ran = (later["tests_run"] or 0) < (earlier["tests_run"] or 0)
    return fewer_ran or bool(earlier["failures"] and not later["failures"])
