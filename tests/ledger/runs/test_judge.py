import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnboard_tui.ledger.runs.covers import covers
from learnboard_tui.ledger.runs.gate import PROGRAMS, may_be_check
from learnboard_tui.ledger.runs.judge import judge_run
from learnboard_tui.ledger.runs.toolchains import TOOLCHAINS
from learnboard_tui.shell.posix import quote, split

FAILED = "FAILED tests/test_a.py::test_sum - assert 6 == 5\n1 failed, 2 passed in 0.02s\n"
PASSED = "3 passed in 0.02s\n"


def key(command, **where):
    return judge_run(command, 0, "", **where).check


@pytest.mark.parametrize(
    "command",
    [
        "pytest -vv --tb=short --color=yes -x -n 4",
        "pytest -xvs -rA 2>&1 | tail -30",
        "CI=1 timeout -k 5 60 uv run --with rich python3.12 -W error -m pytest -q",
        "source .venv/bin/activate && .venv/bin/pytest",
        "env -u X nice -n 5 poetry run coverage run -m pytest",
        "bash -lc 'cd . && pytest \\\n -q' # all of them",
        "docker compose exec -T -e A=1 web pytest",
        "(cd sub && ls); { pytest -q; } 2>&1 | tee out.log",
        "'C:\\Python312\\python.exe' -m pytest",
    ],
)
def test_wrappers_and_cosmetic_flags_leave_the_same_check(command):
    assert key(command) == "pytest"
    assert judge_run(command, 1, FAILED).verdict == "fail"


@pytest.mark.parametrize(
    "command",
    [
        "",
        "ls tests",
        "git commit -m 'pytest; make test'",
        "cat > notes.md <<'EOF'\npytest\nEOF",
        "echo $(which pytest)",
        "pip install pytest",
        "npm install jest",
        "npm run test:watch",
        "make clean",
        "make install",
        "cargo fmt --check",
        "ruff format .",
        "python check_prices.py",
        "test -f x",
        "/usr/bin/test -f x",
        "jest --watch",
        "dotnet test --no-build",
    ],
)
def test_no_check(command):
    assert not may_be_check(command)
    assert judge_run(command, 1, FAILED).verdict == "none"


@pytest.mark.parametrize(
    "command",
    [
        "git stash && pytest; git stash pop",
        "git -C . checkout HEAD~1 -- a.py && pytest",
        "sed -i 's/a/b/' a.py && pytest",
        "perl -pi -e 's/a/b/' a.py; pytest",
        "cp a.py.bak a.py && pytest",
        "echo 'x = 1' >> a.py; pytest",
        "cat > a.py <<EOF\nx = 1\nEOF\npytest",
        "python3 - <<EOF\nopen('a.py', 'w')\nEOF\npytest",
        "rm a.py && pytest",
        "cat old.log; pytest >/dev/null",
        "pytest &",
    ],
)
def test_a_run_of_other_code_or_with_an_old_log_gives_no_verdict(command):
    assert judge_run(command, 1, FAILED).verdict == "none"
    assert judge_run(command, 0, PASSED).verdict == "none"


@pytest.mark.parametrize(
    ("command", "code", "output", "verdict"),
    [
        ("rm -rf .pytest_cache && pytest", 1, FAILED, "fail"),
        ("pytest", None, FAILED, "fail"),
        ("pytest", None, PASSED, "pass"),
        ("pytest", 137, FAILED, "none"),
        ("pytest", 1, PASSED + "FAIL Required test coverage of 90% not reached.", "none"),
        ("pytest", 1, "tests/test_a.py ..F..  [ 10%]\n... [20000 characters truncated] ...\n", "fail"),
        ("pytest | tail", 0, "inner run:\n" + FAILED + PASSED, "pass"),
        ("pytest a; pytest b", 0, FAILED + PASSED, "fail"),
        ("pytest && git push", 1, PASSED + "error: failed to push some refs", "none"),
        ("set -o pipefail; tsc | tail", 0, "", "pass"),
        ("set -o pipefail; set +o pipefail; tsc | tail -1", 0, "broken\n", "none"),
        ("set -euo pipefail; tsc | tail -1; ls", 0, "a.ts\n", "pass"),
        ("set -o errexit; tsc; ls", 0, "a.ts\n", "pass"),
        ("set -e; set +e; tsc; ls", 0, "broken\n", "none"),
        ("! tsc; echo $?", 0, "broken\n0\n", "none"),
        ("! tsc && echo no; ls", 0, "broken\nno\n", "none"),
        ("if ! pytest; then echo no; fi", 0, "FAILED a.py::t - assert 0\n1 failed in 0.1s\nno\n", "fail"),
        ("tsc | grep cart", 1, "", "none"),
        ("tsc", None, "", "none"),
        ("tsc >/dev/null; echo rc=$?", 0, "rc=0\n", "pass"),
        ("tsc >/dev/null; echo rc=$?", 0, "rc=2\n", "none"),
        ("npm test", 0, "Tests:       1 failed, 1 total\n", "fail"),
        (
            "python seed.py && pytest",
            1,
            'Traceback (most recent call last):\n  File "seed.py"\nKeyError: 1',
            "none",
        ),
        ("pytest", 1, FAILED.replace("assert 6 == 5", "OSError: [Errno 28] No space left on device"), "none"),
        ("pytest", 1, "WARNING connection refused, retrying\n" + FAILED, "fail"),
    ],
)
def test_exit_code_and_output_are_weighed(command, code, output, verdict):
    assert judge_run(command, code, output).verdict == verdict


def test_a_linter_judges_only_its_language_and_a_test_any():
    assert judge_run("ruff check .", 0, "").languages == (".py", ".pyi")
    assert ".rs" in judge_run("make lint", 2, "error: unused\n --> src/lib.rs:1:1").languages
    both = judge_run("ruff check . && pytest", 0, PASSED)
    assert (both.kind, both.languages, both.tests_run, both.check) == ("test", (), 3, "ruff check .; pytest")


def test_a_failure_belongs_to_the_check_that_printed_it():
    assert judge_run("make lint && make test", 2, FAILED).check == "make test"
    assert judge_run("make build && pytest", 1, FAILED).check == "pytest"


def test_a_declared_check_is_judged_by_its_exit_code():
    extra = ("./ci/gate --fast",)
    assert not may_be_check("./ci/gate --fast")
    assert may_be_check("timeout 9 ci/gate --fast api", extra)
    assert judge_run("./ci/gate --fast", 0, "", extra).verdict == "pass"
    assert judge_run("./ci/gate --fast", 3, "a\ntotals differ\n", extra).signature == "totals differ"
    assert judge_run("./ci/gate --fast", 2, "usage: gate [--slow]", extra).verdict == "none"
    assert judge_run("./ci/gate --fast | tail", 0, "totals differ", extra).verdict == "none"


def test_a_check_is_named_from_the_root():
    where = {"root": "/home/dev/shop"}
    assert key("cd /home/dev/shop && pytest /home/dev/shop/tests", cwd="/tmp", **where) == "pytest tests"
    assert key("pytest", cwd="/home/dev/shop/api", **where) == "(cd api && pytest)"
    for command in ("cd ../shop2 && pytest", "pytest /tmp/test_idea.py"):
        assert judge_run(command, 1, FAILED, cwd="/home/dev/shop", **where).verdict == "none"


def test_a_signature_holds_no_secret():
    token = "ghp_" + "a1B2" * 9
    assert "a1B2" not in judge_run("pytest", 1, FAILED.replace("6", "x " * 135 + token)).signature


@pytest.mark.parametrize(
    ("wider", "narrower"),
    [
        ("pytest", "pytest tests/test_a.py -k sum"),
        ("pytest tests/", "pytest ./tests/test_a.py::test_sum"),
        ("pytest", "cd api && pytest 'a b.py'"),
        ("ruff check . && pytest", "pytest"),
        ("go test ./...", "go test -run Sum ./calc"),
        ("cargo test", "cargo test sums"),
        ("npm test", "npm run test -- cart"),
        ("npm test", "npx jest cart"),
        ("./gradlew build", "gradle :app:test --tests Cart"),
        ("mvn clean verify", "mvn -q test -Dtest=Cart"),
    ],
)
def test_a_wider_check_covers_a_narrower_and_not_the_reverse(wider, narrower):
    assert covers(key(wider), key(narrower))
    assert not covers(key(narrower), key(wider))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("pytest tests/a", "pytest tests/ab"),
        ("pytest -k a", "pytest -k b"),
        ("cd api && pytest", "cd web && pytest"),
        ("go test", "go test ./calc"),
        ("make", "make test"),
        ("npm test", "pytest"),
        ("ruff check", "ty check"),
        ("mypy .", "mypy --strict ."),
        ("ls", "ls"),
    ],
)
def test_unrelated_checks(first, second):
    assert not covers(key(first), key(second))
    assert not covers(key(second), key(first))


PIECES = st.sampled_from(
    [
        *"();|&<>'\"`\\\n{}#=",
        "&&",
        "||",
        "$(",
        "<<",
        "2>&1",
        "$?",
        "''",
        "--",
        "-",
        "-c",
        "-j",
        "-k",
        "cd",
        "set",
        "pytest",
        "bash",
        "make",
        "npm",
        "yarn",
        "workspace",
        "uv run",
        "python",
        "echo",
        "tail",
        "do",
        "A=1",
        "한",
    ]
)


@given(st.lists(st.lists(PIECES, max_size=12), max_size=30), st.sampled_from(["", " "]), st.text())
def test_any_command_line_is_read(lines, space, output):
    for pieces in lines:
        command = space.join(pieces)
        run = judge_run(command, 0, output, (command, ""), cwd="/a", root="/a")
        assert run.verdict == "none" or may_be_check(command, (command,))
        assert covers(run.check, run.check) == bool(run.check)


@given(st.lists(st.text(), min_size=1, max_size=4))
def test_quoted_words_read_back(words):
    assert split(" ".join(map(quote, words)))[0].words == words


HINTS = "\n".join(hint for each in TOOLCHAINS.values() for hint in each.hints)


@pytest.mark.parametrize(
    "unit", ["a", " ", "\n", "_ ", "a/", "\x1b[", "1", "E a\n", "  1) a\n", "Error: a\n", "a:1:"]
)
def test_a_megabyte_of_one_pattern_ends(unit):
    """A pattern that backtracks would never return from this."""
    output = HINTS + "\n" + unit * (1_000_000 // len(unit)) + "\n" + FAILED
    assert judge_run("make test", 2, output).verdict == "fail"
    assert not may_be_check(unit * 1_000_000)


def test_the_common_path_imports_nothing_heavy():
    code = (
        f"import sys; sys.path += {sys.path}; import learnboard_tui.ledger.runs.command_line;"
        "print(*{'shlex', 'typing', 'dataclasses'} & sys.modules.keys())"
    )
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-c", code], capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == ""


def test_a_command_that_is_no_check_loads_no_toolchain():
    code = (
        f"import sys; sys.path += {sys.path}; from learnboard_tui.ledger.runs import gate, scripts;"
        "gate.may_be_check('git status | head'); scripts.script_key('python repro.py');"
        "print(*[name for name in sys.modules if 'toolchain' in name])"
    )
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-c", code], capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == ""


def test_the_gate_knows_every_program():
    assert {command.split()[0] for each in TOOLCHAINS.values() for command in each.commands} == PROGRAMS


@pytest.mark.parametrize(
    "edit",
    [
        "sed -i 's/a/b/' logger.py &&",
        "cp a.py.bak a.py && ruff format . &&",
        "git apply fix.patch &&",
        "python3 - <<EOF\nopen('a.py', 'w')\nEOF\n",
        pytest.param("cat > a.py <<'EOF'\n" + "it's = (1\n" * 15_000 + "EOF\n", id="long"),
    ],
)
def test_known_edits_before_a_check_leave_its_verdict(edit):
    assert judge_run(f"{edit} pytest", 1, FAILED, edits_known=True).verdict == "fail"
    assert judge_run(f"{edit} pytest | tail", 0, PASSED, edits_known=True).verdict == "pass"


@pytest.mark.parametrize(
    "command",
    [
        "git stash && pytest",
        "pytest; sed -i s/a/b/ a.py; pytest",
        "sed -i s/a/b/ a.py; pytest; git checkout a.py",
        "sed -i.bak s/a/b/ a.py; pytest; mv a.py.bak a.py",
    ],
)
def test_a_check_of_code_that_did_not_stay_has_no_verdict(command):
    assert judge_run(command, 0, FAILED, edits_known=True).verdict == "none"
