"""From a session's edits to a trial: the places that it changed, and which of those changes are fixes.

A change that is no fix but may be to blame, such as a new test or someone else's edit to the same
file, is kept as context: it is never denied, and a repeat counts only while it is still there.
"""

from __future__ import annotations

import re

from learnboard_tui.codec import digest
from learnboard_tui.ledger.edits import MAX_SOURCE_BYTES, from_bytes
from learnboard_tui.ledger.fingerprints.places import ANY_NAME, FLAWS, Code, bare_name, name_hash
from learnboard_tui.ledger.rules.before_edit import sketch
from learnboard_tui.ledger.source import diffs, tracked_files
from learnboard_tui.ledger.storage.events import REST, WHOLE_FILE
from learnboard_tui.secrets import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learnboard_tui.ledger.recorder import Recorder
    from learnboard_tui.ledger.rules.history import Change, History, WorkingTree
    from learnboard_tui.ledger.runs.judge import Run

_MAX_PLACES = 40
_MAX_FILES = 60
_MAX_USES = 30
_TEST_MARKS = ("#[test]", "::test]", "#[rstest]", "@Test", "[Fact]", "[Test]", "[Theory]")
_CASE = r"(?i)assert|expect|should|require\.|t\.(?:error|fatal)|^\s*+[(\[{]"
_LOGGING_NAMES = {
    "logging",
    "logger",
    "log",
    "getLogger",
    "__name__",
    "basicConfig",
    "level",
    "DEBUG",
    "pprint",
}


class Trial:
    """What one check judges: this session's files in the check's languages, as they are on disk."""

    def __init__(self, recorder: Recorder, history: History, tree: WorkingTree, run: Run | None) -> None:
        """With no `run`, the trial is empty and the session's edits go on waiting."""
        self._recorder, self._history, self._tree = recorder, history, tree
        self.origins: list[Change] = []
        """States that turned out to be starting points, and so may always come back."""
        self._fresh: list[dict[str, Any]] = []
        parts = self._gather(run) if run else []
        self.changes: list[Change] = [change for part in parts for change in part["changes"]]
        if len(parts) > _MAX_FILES or not tree.holds(self.fixes):
            self.changes = []
        self.diff = diffs.bounded("\n".join(part["diff"] for part in parts if part["changes"]))
        self.id = digest(*sorted(part["nonce"] for part in parts), size=6)
        self.is_fresh = bool(self._fresh)
        """Whether no earlier check has judged it."""

    @property
    def fixes(self) -> list[Change]:
        return [change for change in self.changes if change["fix"]]

    @property
    def key(self) -> str:
        """Equal for trials that leave the same code."""
        return digest(*sorted(f"{each['file']}\0{each['place']}\0{each['core']}" for each in self.fixes))

    def seal(self) -> None:
        """Delete the text that was kept, once the verdict is in the log."""
        for part in self._fresh:
            self._recorder.scratch.seal(part)

    def _gather(self, run: Run) -> list[dict[str, Any]]:
        def is_judged(file: str) -> bool:
            return not run.languages or tracked_files.suffix_of(file) in run.languages

        scratch = self._recorder.scratch
        edited = [entry for entry in scratch.edited() if is_judged(entry[0]["file"])]
        files = [header["file"] for header, _ in edited]
        committed = _committed(self._recorder.project.root, files) if run.verdict == "fail" else {}
        for header, texts in edited:
            file = header["file"]
            changes, diff = self._examine(file, texts, committed.get(file), run)
            self._fresh.append({**header, "changes": changes, "diff": diff})
        earlier = [header for header, _ in scratch.judged() if is_judged(header["file"])]
        parts = self._fresh + [header for header in earlier if header["file"] not in files]
        return sorted(parts, key=lambda part: str(part["file"]))

    def _examine(
        self, file: str, texts: list[str | None], committed: str | None, run: Run
    ) -> tuple[list[Change], str]:
        now = self._tree.code(file)
        if now is None or len(texts) < 2:
            return [], ""
        codes = {text: now if text == now.text else Code(file, text) for text in dict.fromkeys(texts)}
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
            changes = self._by_place(file, names, starts, first, now, run)
            if changes and not now.parses:
                # The grammar may be at fault, or a real syntax error may be why the check failed.
                changes.append(_change(file, FLAWS, first, now, False, run))
        elif self._is_undo(file, WHOLE_FILE, now, run.check) or (
            tracked_files.is_test(file) and _only_grew(first, now)
        ):
            changes = []
        else:
            changed = now.place(WHOLE_FILE).core != first.place(WHOLE_FILE).core
            is_own = now.place(WHOLE_FILE).core == pairs[-1][1].place(WHOLE_FILE).core
            changes = [_change(file, WHOLE_FILE, first, now, is_own, run)] if changed else []
        return changes, diffs.file_diff(file, first.text, now.text) if changes else ""

    def _find_origins(self, file: str, starts: dict[str, Code], first: Code, committed: str | None) -> None:
        def is_origin(name: str, code: Code) -> bool:
            recorder = self._recorder
            return self._history.is_origin(
                file, name, code.place(name).core, recorder.session, recorder.clock()
            )

        found = []
        if is_origin(WHOLE_FILE, first):
            found = [
                (name, code.place(name).core)
                for name, code in starts.items()
                if code.knows(name) and is_origin(name, code)
            ]
            # A file that holds a failed fix is no starting point as a whole.
            if all(is_origin(name, first) for name in self._history.failed_places(file) if first.knows(name)):
                found.append((WHOLE_FILE, first.place(WHOLE_FILE).core))
        if committed is not None:
            head = first if committed == first.text else Code(file, committed)
            found += [(name, head.place(name).core) for name in [*starts, WHOLE_FILE] if head.knows(name)]
        self.origins += [
            {"file": file, "place": name, "core": core}
            for name, core in dict.fromkeys(found)
            if not self._history.is_safe(file, name, core) and redact(name) == name
        ]

    def _is_undo(self, file: str, name: str, now: Code, check: str) -> bool:
        core = now.place(name).core
        is_origin = {"file": file, "place": name, "core": core} in self.origins
        return is_origin or self._history.is_safe(file, name, core, check)

    def _by_place(
        self, file: str, names: list[str], starts: dict[str, Code], first: Code, now: Code, run: Run
    ) -> list[Change]:
        if self._is_undo(file, WHOLE_FILE, now, run.check):
            return []
        changes, has_prints, has_tests = {}, False, False
        for name in names:
            start = starts.get(name, first)
            before, after = start.place(name), now.place(name)
            if before.core == after.core:
                has_prints = has_prints or before.asides < after.asides
                # A print that was reworded, and not just added, may be what the test looks at.
                if before.state != after.state and before.asides == after.asides:
                    changes[name] = _change(file, name, start, now, False, run)
            elif not self._is_undo(file, name, now, run.check):
                is_new_test = _is_test(file, name, now) and _adds_test(name, start, now)
                has_tests = has_tests or is_new_test
                # A place that redaction would rename could not be found again.
                if redact(name) != name:
                    return []
                changes[name] = _change(file, name, start, now, name in starts and not is_new_test, run)
        if REST in changes:
            before, after = starts.get(REST, first).place(REST), now.place(REST)
            only_grew = _is_within(before.tokens, after.tokens)
            for_logging = bool(new := after.names - before.names) and new <= _LOGGING_NAMES
            alone = not any(change["fix"] for name, change in changes.items() if name != REST)
            if only_grew and alone and (has_prints or has_tests or for_logging):
                changes[REST]["fix"] = False
        return list(changes.values())


def _change(file: str, name: str, start: Code, now: Code, is_fix: bool, run: Run) -> Change:
    before, after = start.place(name), now.place(name)
    change = {"file": file, "place": name, "fix": is_fix, "state": after.state, "core": after.core}
    if not is_fix:
        return change
    # In the line-based form the whole file is compared, so nothing is elsewhere.
    names = set() if name == WHOLE_FILE else after.names - {bare_name(name)}
    blamed = names & set(re.findall(r"\w+", run.signature))
    # If the tests ran and the error names nothing here, no import was missing.
    may_lack_import = blamed or (names and not run.tests_run and "assertion" not in run.signature.lower())
    used = [*sorted(blamed), *sorted(names - before.names - blamed)][:_MAX_USES]
    uses = [name_hash(each) for each in ([*used, ANY_NAME] if may_lack_import else used)]
    is_secret = tracked_files.holds_secrets(file)
    return {
        **change,
        "shape": after.shape,
        "outline": after.outline,
        "raw": after.raw,
        "uses": uses,
        "support": now.support(name, uses),
        "added": "" if is_secret else " ".join(sorted(sketch(after.phrases - before.phrases))),
    }


def _is_test(file: str, name: str, code: Code) -> bool:
    if (
        tracked_files.is_test(file)
        or name.startswith(("tests.", "test."))
        or bare_name(name).startswith("test_")
    ):
        return True
    return any(mark in code.source(name)[:200] for mark in _TEST_MARKS)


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


def _committed(root: str, files: list[str]) -> dict[str, str]:
    """The files as of git's HEAD. Going back to committed code is never a failed fix."""
    import subprocess

    files = [file for file in files if "\n" not in file][:_MAX_FILES]
    if not files:
        return {}
    asked = "".join(f"HEAD:./{file}\n" for file in files).encode()
    try:
        done = subprocess.run(
            ["git", "cat-file", "--batch"], cwd=root, input=asked, capture_output=True, timeout=1
        )
    except (OSError, subprocess.TimeoutExpired):
        return {}
    texts, rest = {}, done.stdout
    for file in files:
        head, _, rest = rest.partition(b"\n")
        if (last := head.rpartition(b" ")[2]).isdigit():
            if b" blob " in head and int(last) <= MAX_SOURCE_BYTES:
                texts[file] = from_bytes(rest[: int(last)])
            rest = rest[int(last) + 1 :]
    return texts
