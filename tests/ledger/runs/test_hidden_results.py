"""Runs behind task runners and filters. The output here is written from each tool's format."""

import pytest

from learnboard_tui.ledger.runs.covers import covers
from learnboard_tui.ledger.runs.judge import judge_run

OK = "ok  \tshop/cart\t0.1s\n"
LINT = "[lint:go] cart.go:3:2: result is not checked (errcheck)\n"
LINT += "[lint:go] 1 issues:\n[lint:go] ERROR task failed\n"
XCTEST = "Test Suite 'All tests' passed at 1.\n\t Executed 2 tests, with 0 failures (0 unexpected)\n"
SWIFT = "✘ Test sum() recorded an issue at A.swift:5:3: Expectation failed: 5 == 6\n"
PASSED = "3 passed in 0.02s\n"


@pytest.mark.parametrize(
    ("command", "code", "output", "verdict"),
    [
        ("go test ./... | tail -3", 0, OK + OK + "FAIL\n", "fail"),
        ("go test ./... | grep -v warning | tail -3", 0, OK, "pass"),
        ("go test ./... | grep -E '^(ok|FAIL)'", 0, OK, "pass"),
        ("go test ./... | grep -v FAIL", 0, OK, "none"),
        ("go test ./... | grep ok", 0, OK, "none"),
        ("go test ./... 2>&1 | grep -v '^ok'", 0, "", "pass"),
        ("go test ./...", 1, "--- FAIL: TestA (0.0s)\npanic: bind: operation not permitted\nFAIL\n", "none"),
        ("go build ./... 2>&1 | head; echo done; ls", 0, "done\ngo.mod\n", "pass"),
        ("go build ./... 2>&1 | head; echo done", 0, "go: no main module\ndone\n", "none"),
        ("go build . && ./shop | head", 0, "hello\n", "pass"),
        ("(go build . && ./shop) | head", 0, "hello\n", "none"),
        ("go build . && go test | grep cart", 0, "", "none"),
        ("go install example.org/tool@latest", 0, "", "none"),
        ("tsc | grep -v old.ts", 0, "", "none"),
        ("mise run lint | tail", 0, LINT, "fail"),
        ("mise run lint | tail", 0, LINT.replace("errcheck", "gofmt"), "none"),
        ("mise run lint | tail", 0, "[lint] $ ./lint\nFinished in 1s\n", "pass"),
        ("mise run check | tail", 0, f"[test] {OK}[lint:sh] ERROR task failed\n", "none"),
        ("bun run typecheck | tail", 0, "$ tsc --noEmit\n", "pass"),
        ("bun run lint | head -5", 0, "$ biome check\na\nb\n", "none"),
        ("turbo run test | tail -2", 0, " Tasks:    2 successful, 2 total\n  Time: 1s\n", "pass"),
        ("turbo test | tail", 0, "@shop/web:test:       Tests  1 failed | 2 passed (3)\n", "fail"),
        ("nx run-many -t test", 0, "", "pass"),
        ("npm test --workspaces | tail -1", 0, "Tests:       1 passed, 1 total\n", "none"),
        ("rtk test bun test", 0, "   7 pass\n   2 fail\n", "fail"),
        ("rtk pytest", 0, "Pytest: 1 passed, 2 failed\n", "none"),
        ("mise x python@3 -- pytest", 0, PASSED, "pass"),
        ("docker compose -f ci.yml exec web pytest", 0, PASSED, "pass"),
        ("swift test | tail", 0, XCTEST + SWIFT, "fail"),
        ("swift test | tail", 0, XCTEST + "✔ Test run with 1 test passed after 0.1 seconds.\n", "pass"),
        ("tox --notest", 0, "", "none"),
        ("tox config", 0, "", "none"),
        ("pytest --cov | tail", 0, "FAIL Required test coverage of 90% not reached.\n" + PASSED, "none"),
        ("mix test", 0, "Result: 0 tests\n", "none"),
        ("mix test | tail", 0, "Result: 1/2 passed\nFailed: 1 test\n", "fail"),
        ("mix test | tail", 0, "Result: 2 passed\n", "pass"),
        ("webpack", 1, "ERROR[E1] in ./src/a.js 1:4\nModule parse failed: Unexpected token\n", "fail"),
        ("next build", 1, "Failed to compile.\n\n./app/page.tsx\nError:   x Unexpected eof\n", "fail"),
        ("next build", 1, "./app/page.tsx:3:1\nParsing ecmascript source code failed\n", "fail"),
    ],
)
def test_verdict(command, code, output, verdict):
    assert judge_run(command, code, output).verdict == verdict


def test_a_tox_environment_names_the_kind():
    assert [judge_run(f"tox -e {name}", 0, "").kind for name in ("lint", "py312", "docs")] == [
        "lint",
        "test",
        "",
    ]


def test_a_failure_behind_a_runner_has_its_rule_and_file():
    assert [(each.rule, each.file) for each in judge_run("mise run lint", 1, LINT).errors] == [
        ("errcheck", "cart.go")
    ]


def test_one_package_does_not_vouch_for_another():
    web, api = (judge_run(f"pnpm --filter {name} exec vitest run", 0, "").check for name in ("web", "api"))
    assert covers(web, web)
    assert not covers(web, api)


def test_the_error_of_a_list_comparison_is_not_a_line_of_its_diff():
    output = "___ test_a ___\n\nE   AssertionError: Lists differ\nE   \nE   - [1]\n\n1 failed in 0.1s\n"
    assert judge_run("pytest", 1, output).signature == "test_a: AssertionError: Lists differ"


@pytest.mark.parametrize(
    ("output", "part"),
    [
        ("    cart_test.go:42: total is 6\nFAIL\nFAIL\texample.org/cart\t0.1s\nFAIL\n", "total is 6"),
        ("FAIL\texample.org/cart\t0.1s\n" + OK + "FAIL\n", "FAIL example.org/cart"),
    ],
)
def test_what_is_left_of_a_cut_failure_is_quoted_but_makes_no_wall(output, part):
    run = judge_run("go test ./... | tail -4", 0, output)
    assert (run.verdict, part in run.signature, run.wall) == ("fail", True, "")
