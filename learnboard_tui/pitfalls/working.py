"""Which of a line's checks are advice for the next session: whole, and seen to do what their kind says."""

from __future__ import annotations

import posixpath
import re

from learnboard_tui.basics.text import one_line
from learnboard_tui.ledger.runs.check import Check
from learnboard_tui.ledger.runs.judge import Run
from learnboard_tui.ledger.runs.names import kind_of_name
from learnboard_tui.ledger.runs.output import plain
from learnboard_tui.ledger.runs.parsed_output import ParsedOutput
from learnboard_tui.ledger.runs.toolchain import ANY
from learnboard_tui.ledger.runs.toolchains import heard_in
from learnboard_tui.pitfalls.calls import Call

_PICKS_SOME = ("-p=", "--package=", "--shard", "--affected", "--stale", "--testmon")


def working_commands(run: Run, calls: list[Call], output: str) -> list[tuple[str, str]]:
    """The kind and the typed words of each check that passed, as it is run from the root."""
    if run.verdict != "pass" or run.check.count("; ") + 1 != len(run.line_checks):
        return []
    # Their own words are not all that made them work, or they change files as well.
    prepared = {call.index for call in calls if call.has_own_path or call.shell or call.writes}
    exported = min((call.index for call in calls if call.words[:1] == ["export"]), default=float("inf"))
    tests = [check for _, check in run.line_checks.values() if check.kind == "test"]
    found = []
    for index, (step, check) in run.line_checks.items():
        command = " ".join(step.spellings)
        if index in prepared or index > exported or is_part(check) or "$" in command or "/tmp/" in command:
            continue
        # Behind a name such as `check` may be only a linter. Of two such, either may have printed.
        is_in_doubt = check.toolchain.drives == ANY and len(tests) > 1
        if check in tests and (is_in_doubt or not _shows_tests(check, output)):
            continue
        if check.directory:
            command = f"cd {check.directory} && {command}"
        if one_line(command, 200) == command:
            found.append(("typecheck" if checks_types(check) else check.kind, command))
    return found


def is_part(check: Check) -> bool:
    """Whether it picks tests by name, single files, one package, or one side of a build or lint."""
    # `build:css` is not the build, and `go vet` is the least of a project's linters.
    words = [word for task in check.tasks for word in re.findall(r"[A-Za-z][a-z]*", task)]
    if (
        check.filters
        or check.name == "go vet"
        or (check.kind != "test" and not all(map(kind_of_name, words)))
    ):
        return True
    if check.toolchain.languages == (".go",):
        return not all(each in ("./...", "...", ".") for each in check.targets)
    is_whole = not check.targets or any(each in (".", "src") or kind_of_name(each) for each in check.targets)
    if check.kind == "test" and (not is_whole or any(each.startswith(_PICKS_SOME) for each in check.options)):
        return True
    return any(posixpath.splitext(each)[1] for each in check.targets)


def checks_types(check: Check) -> bool:
    """Such a check builds nothing, and finds nothing that a linter does."""
    names = " ".join([check.name, *check.tasks]).lower()
    return check.kind != "test" and bool(re.search(r"\b(?:typ(?:e|ing)|tsc\b|mypy|pyright)", names))


def _shows_tests(check: Check, output: str) -> bool:
    text = plain(output)
    heard = (check.toolchain, *heard_in(text, check.toolchain))
    runners = (each for each in heard if each.kind == "test" and each.drives != ANY)
    return any(ParsedOutput(each, text).shows_success for each in runners)
