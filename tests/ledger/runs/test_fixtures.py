"""Output of real toolchains, with model-labelled verdicts. Only `written.jsonl` was not captured."""

import itertools
import json
from functools import cache
from pathlib import Path

import pytest

from learnboard_tui.ledger.runs.covers import covers
from learnboard_tui.ledger.runs.judge import judge_run
from learnboard_tui.ledger.runs.toolchains import TOOLCHAINS

CASES = {
    case["id"]: case
    for path in sorted(Path(__file__).with_name("fixtures").glob("*.jsonl"))
    for case in map(json.loads, path.read_bytes().splitlines())
}


@cache
def judged(name):
    case = CASES[name]
    return judge_run(case["command"], case["exit_code"], case["output"])


@pytest.mark.parametrize("name", CASES)
def test_verdict_and_signature(name):
    case, run = CASES[name], judged(name)
    assert run.verdict == case["expect"]
    assert not case["signature_has"] or any(part in run.signature for part in case["signature_has"])
    assert run.verdict == "none" or covers(run.check, run.check)


def test_repeats_share_a_wall_and_nothing_else_does():
    walled = [name for name, case in CASES.items() if case["wall"]]
    wrong = [
        (first, second)
        for first, second in itertools.combinations(walled, 2)
        if (CASES[first]["wall"] == CASES[second]["wall"]) != (judged(first).wall == judged(second).wall)
    ]
    assert wrong == []


def test_nothing_is_blamed_for_lack_of_an_exit_code_or_of_the_end():
    blamed = [
        name
        for name, case in CASES.items()
        if case["expect"] != "fail" and judge_run(case["command"], None, case["output"]).verdict == "fail"
    ]
    assert blamed == []
    cut = {name: case["output"][: len(case["output"]) // 2] for name, case in CASES.items()}
    praised = [
        name
        for name, case in CASES.items()
        if case["exit_code"] and judge_run(case["command"], case["exit_code"], cut[name]).verdict == "pass"
    ]
    assert praised == []


def test_windows_line_ends_change_nothing():
    for name, case in CASES.items():
        run = judge_run(case["command"], case["exit_code"], case["output"].replace("\n", "\r\n"))
        assert (run.verdict, run.wall) == (judged(name).verdict, judged(name).wall), name


def test_every_toolchain_that_reads_output_has_a_failing_fixture():
    heard = {judged(name).toolchain for name in CASES if judged(name).verdict == "fail"}
    assert {name for name, each in TOOLCHAINS.items() if each.failures and not each.crash} <= heard


@pytest.mark.parametrize(
    ("name", "failures", "tests_run"),
    [
        ("pytest-pass", 0, 3),
        ("pytest-assert", 1, 3),
        ("py-assert-27", None, None),  # -x
        ("pytest-import", None, None),
        ("py-unittest-63", 2, 3),
        ("unittest-import", None, None),
        ("jest-typeerror", 2, 2),
        ("jest-import", None, None),
        ("vitest-import", None, None),
        ("nodetest-import", None, None),
        ("go-assert-9", 1, None),
        ("gotest-panic", None, None),
        ("gotest-compile", None, None),
        ("cargotest-compile", None, None),
        ("maven-assert", 1, 1),
        ("gradle-assert-8", 1, 2),
        ("dotnettest-assert-again", 1, 6),
        ("rspec-load", None, None),
        ("prove-assert", 1, 1),
        ("py-ruff-56", 2, None),
        ("py-mypysyntax-45", None, None),
    ],
)
def test_failures_are_counted_only_when_the_run_went_to_its_end(name, failures, tests_run):
    assert (judged(name).failures, judged(name).tests_run) == (failures, tests_run)


FILTERS = {
    "tail -200": lambda lines: lines[-200:],
    "tail -5": lambda lines: lines[-5:],
    "tail -n 1": lambda lines: lines[-1:],
    "head -5": lambda lines: lines[:5],
    "head -20": lambda lines: lines[:20],
    "grep -i pass": lambda lines: [line for line in lines if "pass" in line.lower()],
    "grep FAIL": lambda lines: [line for line in lines if "FAIL" in line],
}


@pytest.mark.parametrize("pipe", FILTERS)
@pytest.mark.slow
def test_no_filter_turns_a_verdict_into_its_opposite(pipe):
    flipped = []
    for name, case in CASES.items():
        if not set("|;>") & set(case["command"]):
            output = "".join(FILTERS[pipe](case["output"].splitlines(keepends=True)))
            verdict = judge_run(f"{case['command']} 2>&1 | {pipe}", 0, output).verdict
            flipped += [name] if {verdict, case["expect"]} == {"pass", "fail"} else []
    assert flipped == []


def test_a_failure_whose_heading_was_cut_off_keeps_its_wall():
    end = "".join(CASES["pytest-tmp-1"]["output"].splitlines(keepends=True)[-8:])
    assert judge_run("pytest | tail -8", 0, end).wall == judged("pytest-tmp-2").wall
