"""From a session's edits to a trial: the places that it changed, and which of those changes are fixes.

A change that is no fix but may be to blame, such as a new test or someone else's edit to the same
file, is kept as context, and is never denied.
"""

from __future__ import annotations

import re

from learnboard_tui.basics.codec import digest
from learnboard_tui.ledger.fingerprints.parts import is_test_case
from learnboard_tui.ledger.fingerprints.places import FLAWS, Code, sketch
from learnboard_tui.ledger.source import diffs, tracked_files
from learnboard_tui.ledger.source.working_tree import WorkingTree, committed_texts
from learnboard_tui.ledger.storage.events import REST, WHOLE_FILE
from learnboard_tui.ledger.storage.session_files import JudgedFile
from learnboard_tui.ledger.verdicts.blame import is_covered
from learnboard_tui.secrets import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.ledger.runs.judge import Run
    from learnboard_tui.ledger.storage.event_types import PlaceChange, PlaceState
    from learnboard_tui.ledger.verdicts.context import VerdictContext

_MAX_PLACES = 40
_MAX_FILES = 60
_CASE = r"(?i)assert|expect|should|require\.|t\.(?:error|fatal)|^\s*+[(\[{]"
_LOGGING_NAMES = set("logging logger log getLogger __name__ basicConfig level DEBUG pprint".split())


class Trial:
    """What one check judges: this session's files that it covers, as they are on disk."""

    def __init__(self, context: VerdictContext, tree: WorkingTree, run: Run | None, check: str) -> None:
        """With no `run`, the trial is empty and the session's edits go on waiting."""
        self._context, self._tree, self._check = context, tree, check
        self.origins: list[PlaceState] = []
        """States that turned out to be starting points, and so may always come back."""
        self.fresh: list[JudgedFile] = []
        """The files that no earlier check has judged."""
        parts = self._gather(run) if run else []
        self.changes = [change for part in parts for change in part.changes]
        # A file that is as it was judged need not be parsed again.
        moved = {part.file for part in parts if part.text_hash != self._hash(part.file)}
        if len(parts) > _MAX_FILES or not tree.holds(fix for fix in self.fixes if fix["file"] in moved):
            self.changes = []
        self.diff = diffs.bounded("\n".join(part.diff for part in parts if part.changes))
        self.id = digest(*sorted(part.nonce for part in parts), size=6)

    @property
    def fixes(self) -> list[PlaceChange]:
        return [change for change in self.changes if change["fix"]]

    @property
    def key(self) -> str:
        """Equal for trials that leave the same code."""
        return digest(*sorted(f"{each['file']}\0{each['place']}\0{each['core']}" for each in self.fixes))

    def _hash(self, file: str) -> str:
        return digest(self._tree.text(file) or "")

    def _gather(self, run: Run) -> list[JudgedFile]:
        edited = [each for each in self._context.files.edited() if is_covered(run, each.file)]
        files = [each.file for each in edited]
        # Going back to committed code is never a failed fix.
        committed = committed_texts(self._context.project.root, files) if run.verdict == "fail" else {}
        for each in edited:
            changes, diff = self._examine(each.file, each.texts, committed.get(each.file))
            self.fresh.append(
                JudgedFile(each.file, each.agent, each.nonce, changes, diff, self._hash(each.file))
            )
        earlier = [each for each in self._context.files.judged() if is_covered(run, each.file)]
        parts = self.fresh + [each for each in earlier if each.file not in files]
        return sorted(parts, key=lambda part: part.file)

    def _examine(
        self, file: str, texts: list[str | None], committed: str | None
    ) -> tuple[list[PlaceChange], str]:
        now = self._tree.code(file)
        if now is None or len(texts) < 2:
            return [], ""
        codes = {text: now if text == now.text else Code(file, text, now) for text in dict.fromkeys(texts)}
        first = codes[texts[0]]
        pairs = [
            (codes[before], codes[after]) for before, after in zip(texts[::2], texts[1::2], strict=False)
        ]
        # For each place that the session changed itself, the code before it first did.
        starts: dict[str, Code] = {}
        for before, after in pairs:
            for name in after.changed_from(before):
                starts.setdefault(name, before)
        self._find_origins(file, starts, first, committed)
        names = list(dict.fromkeys([*starts, *now.changed_from(first)]))
        if len(names) <= _MAX_PLACES and all(now.is_comparable(code) for code in codes.values()):
            changes = self._by_place(file, names, starts, first, now, pairs[-1][1])
            if changes and not now.parses:
                # The grammar may be at fault, or a real syntax error may be why the check failed.
                changes.append(_change(file, FLAWS, first, now, False))
        elif self._is_undo(file, WHOLE_FILE, now) or (tracked_files.is_test(file) and _only_grew(first, now)):
            changes = []
        else:
            changed = now.place(WHOLE_FILE).core != first.place(WHOLE_FILE).core
            is_own = now.place(WHOLE_FILE).core == pairs[-1][1].place(WHOLE_FILE).core
            changes = [_change(file, WHOLE_FILE, first, now, is_own)] if changed else []
        return changes, diffs.file_diff(file, first.text, now.text) if changes else ""

    def _find_origins(self, file: str, starts: dict[str, Code], first: Code, committed: str | None) -> None:
        context = self._context

        def is_start(name: str, code: Code) -> bool:
            return context.is_origin(file, name, code.place(name).core)

        found = []
        if is_start(WHOLE_FILE, first):
            found = [
                (name, code.place(name).core)
                for name, code in starts.items()
                if code.knows(name) and is_start(name, code)
            ]
            # A file that holds a failed fix is no starting point as a whole.
            if all(
                is_start(name, first) for name in context.history.failed_places(file) if first.knows(name)
            ):
                found.append((WHOLE_FILE, first.place(WHOLE_FILE).core))
        if committed is not None:
            head = first if committed == first.text else Code(file, committed, first)
            found += [(name, head.place(name).core) for name in [*starts, WHOLE_FILE] if head.knows(name)]
        self.origins += [
            {"file": file, "place": name, "core": core, "check": ""}
            for name, core in dict.fromkeys(found)
            if not context.is_safe(file, name, core) and redact(name) == name
        ]

    def _is_undo(self, file: str, name: str, now: Code) -> bool:
        core = now.place(name).core
        is_start = {"file": file, "place": name, "core": core, "check": ""} in self.origins
        return is_start or self._context.is_safe(file, name, core, self._check)

    def _by_place(
        self, file: str, names: list[str], starts: dict[str, Code], first: Code, now: Code, left: Code
    ) -> list[PlaceChange]:
        if self._is_undo(file, WHOLE_FILE, now):
            return []
        changes, has_prints, has_tests = {}, False, False
        for name in names:
            start = starts.get(name, first)
            before, after = start.place(name), now.place(name)
            if before.core == after.core:
                has_prints = has_prints or before.asides < after.asides
                # A print that was reworded, and not just added, may be what the test looks at.
                if before.state != after.state and before.asides == after.asides:
                    changes[name] = _change(file, name, start, now, False)
            elif not self._is_undo(file, name, now):
                is_new_test = _is_test(file, name, now) and _adds_test(name, start, now)
                has_tests = has_tests or is_new_test
                # What git or a person brought after the session's last edit is no fix of the session's.
                is_own = name in starts and left.place(name).core == after.core
                # A place that redaction would rename could not be found again.
                if redact(name) != name:
                    return []
                changes[name] = _change(file, name, start, now, is_own and not is_new_test)
        if REST in changes:
            before, after = starts.get(REST, first).place(REST), now.place(REST)
            only_grew = _is_within(before.tokens, after.tokens)
            for_logging = bool(new := after.names - before.names) and new <= _LOGGING_NAMES
            alone = not any(change["fix"] for name, change in changes.items() if name != REST)
            if only_grew and alone and (has_prints or has_tests or for_logging):
                changes[REST]["fix"] = False
        return list(changes.values())


def _change(file: str, name: str, start: Code, now: Code, is_fix: bool) -> PlaceChange:
    before, after = start.place(name), now.place(name)
    is_compared = is_fix and not tracked_files.holds_secrets(file)
    return {
        "file": file,
        "place": name,
        "fix": is_fix,
        "retunes": is_fix and before.shape == after.shape,
        "state": after.state,
        "core": after.core,
        "shape": after.shape if is_fix else "",
        "outline": after.outline if is_fix else "",
        "raw": after.raw if is_fix else "",
        "uses": [],
        "support": "",
        "added": " ".join(sorted(sketch(after.phrases - before.phrases))) if is_compared else "",
    }


def _is_test(file: str, name: str, code: Code) -> bool:
    is_among_tests = tracked_files.is_test(file) or name.startswith(("tests.", "test."))
    return is_among_tests or is_test_case(file, name, code.source(name))


def _adds_test(name: str, before: Code, after: Code) -> bool:
    """Whether the place is new, or only gained an assertion or a row of cases."""
    if before.text is None or (name != REST and not before.place(name).state):
        return True
    old, new = before.source(name).split("\n"), after.source(name).split("\n")
    is_case = any(re.search(_CASE, line) for line in set(new) - set(old))
    return name != REST and is_case and _is_within(old, new)


def _only_grew(before: Code, after: Code) -> bool:
    return _is_within((before.text or "").split("\n"), [*(after.text or "").split("\n"), ""])


def _is_within(shorter: list[str], longer: list[str]) -> bool:
    remaining = iter(longer)
    return all(item in remaining for item in shorter)
