"""Weighing the exit code and the output of a script that is no known check."""

from __future__ import annotations

import re

from learnboard_tui.ledger.runs.command_line import CommandLine
from learnboard_tui.ledger.runs.judge import CUT_SHORT, Run, own_exit_code
from learnboard_tui.ledger.runs.output import cannot_run, names_trouble, plain
from learnboard_tui.ledger.runs.parsed_output import ParsedOutput
from learnboard_tui.ledger.runs.scripts import only_script
from learnboard_tui.ledger.runs.toolchains import TOOLCHAINS

_COMPILERS = ("go build", "cargo build")
"""`go run` and `cargo run` build first."""


def judge_script(command: str, exit_code: int | None, output: str, *, cwd: str = "", root: str = "") -> Run:
    """A failure needs a crash in the output, and a pass a sure exit code of 0."""
    script = only_script(command, cwd)
    if script is None:
        return Run()
    run = _judge_step(command, script.index, exit_code, output)
    run.toolchain, run.kind, run.check = "script", "test", script.key(root)
    return run


def _judge_step(command: str, index: int, exit_code: int | None, output: str) -> Run:
    line, text = CommandLine(command, edits_known=True), plain(output)
    code = own_exit_code(line, index, exit_code, text)
    if not line.ran_on_final_code([index]) or code in CUT_SHORT or (code or 0) < 0:
        return Run()
    readers = [each for each in TOOLCHAINS.values() if each.crash or each.name in _COMPILERS]
    readings = (ParsedOutput(each, text) for each in readers if any(hint in text for hint in each.hints))
    crash = next((each for each in readings if each.shows_failure), None)
    if crash is None:
        # A script that prints its findings exits with 0 whatever they are.
        complains = re.search(r"\bFAIL(?:ED|URE)?\b|^Traceback |^\w*Error\b", text, re.MULTILINE)
        return Run("pass" if code == 0 and not complains else "none")
    is_own = line.is_alone(index) or (bool(code) and line.owns_exit(index))
    if code == 0 or not is_own or names_trouble(text) or cannot_run(text):
        return Run()
    if crash.has(crash.toolchain.trouble):
        return Run()
    run = Run("fail")
    run.describe(crash.failures(), "the script failed")
    return run
