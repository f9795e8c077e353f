import os

import pytest

from learnboard_tui.pitfalls.calls import calls_of
from learnboard_tui.pitfalls.complaints import Complaints
from learnboard_tui.pitfalls.forms import errors_in

ROOT = os.path.abspath("/shop")


def blamed(command, output):
    found = Complaints(output, errors_in(output), calls_of(command, ROOT), ROOT).mistakes.values()
    return [mistake.pattern or mistake.word for mistake, _, _ in found]


@pytest.mark.parametrize(
    ("command", "output", "pattern"),
    [
        ("python x.py", "/bin/bash: line 1: python: command not found", "python"),
        ("timeout 5 make", "(eval):1: command not found: timeout", "timeout"),
        ("timeout 5 rg x", "timeout: failed to run command ‘rg’: No such file or directory", "rg"),
        ("cd a && jq . b", "sh: 1: jq: not found", "jq"),
        ("rg x", "rg : The term 'rg' is not recognized as the name of a cmdlet", "rg"),
        ("ls", "'ls' is not recognized as an internal or external command,", "ls"),
        ("python3 x.py", "Python was not found; run without arguments to install", "python3"),
        ("python3 -m pytest", "/usr/bin/python3: No module named pytest", "python3 -m pytest"),
        ("ls -A | grep -oP x", "grep: invalid option -- P", "grep -P"),
        ("ls --group-directories-first", "ls: illegal option -- -", "ls --group-directories-first"),
        ("du --depth=1", "du: unrecognized option '--depth=1'", "du --depth"),
        ("find . -printf x", "find: -printf: unknown primary or operator", "find -printf"),
        ("git status --stat", "error: unknown option `stat'", "git status --stat"),
        ("git -C a stash -z", "error: unknown switch `z'", "git stash -z"),
        ("git lfs pull", "git: 'lfs' is not a git command. See 'git --help'.", "git lfs"),
        ("gh pr diff 7 --stat", "unknown flag: --stat", "gh pr diff --stat"),
        ("gh pr view --json id,merged", 'Unknown JSON field: "merged"', "gh pr view --json merged"),
        ("go test -fast ./...", "flag provided but not defined: -fast", "go test -fast"),
        ("go lint", "go lint: unknown command", "go lint"),
        ("cargo nextest run", "error: no such command: `nextest`", "cargo nextest"),
        (
            "cargo test --nocapture",
            "error: unexpected argument '--nocapture' found",
            "cargo test --nocapture",
        ),
        ("npm run e2e", 'npm ERR! Missing script: "e2e"', "npm run e2e"),
        ("pnpm tsc", '\u2009ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL\u2009 Command "tsc" not found', "pnpm tsc"),
        ("bun run e2e", 'error: Script not found "e2e"', "bun run e2e"),
        ("make lint", "make: *** No rule to make target `lint'.  Stop.", "make lint"),
        ("mise run ci", "mise ERROR no task ci found", "mise run ci"),
        ("just ci", "error: Justfile does not contain recipe `ci`.", "just ci"),
        ("uv run pytest --cov=a", "pytest: error: unrecognized arguments: --cov=a", "pytest --cov"),
        ("shop lsit", "shop: error: argument command: invalid choice: 'lsit' (choose", "shop lsit"),
        ("shop add --fast", "Error: No such option: --fast", "shop add --fast"),
        ("shop db wipe", 'Error: unknown command "wipe" for "shop db"', "shop db wipe"),
        ("npx vitest --runInBand", "CACError: Unknown option `--runInBand`", "vitest --runInBand"),
        ("make -j4 lint", "make: *** No rule to make target 'lint'.  Stop.", "make lint"),
        ("pnpm run tsc", " ERR_PNPM_NO_SCRIPT  Missing script: tsc", "pnpm tsc"),
        ("uv run mypy src", "error: Failed to spawn: `mypy`", "uv run mypy"),
        ("bundle exec rspec", "bundler: command not found: rspec", "bundle exec rspec"),
        ("poetry run black .", "Command not found: black", "poetry run black"),
        ("./.venv/bin/ruff", "bash: line 1: ./.venv/bin/ruff: No such file or directory", ".venv/bin/ruff"),
        (
            "source venv/bin/activate && pytest",
            "(eval):source:1: no such file or directory: venv/bin/activate",
            "venv/bin/activate",
        ),
        ("python3 -m pip install a", "error: externally-managed-environment", "pip install"),
        (
            "npx jest --testPathPattern a",
            '  Option "testPathPattern" was replaced by',
            "jest --testPathPattern",
        ),
        ("rg a --type=tsx", "rg: unrecognized file type: tsx", "rg --type tsx"),
        ("ls | head -n -1", "head: illegal line count -- -1", "head -n -1"),
        ("shop --size xl", "shop: error: argument --size: invalid choice: 'xl' (choose", "shop --size xl"),
        ("grep -r x --include=*.go", "zsh:1: no matches found: --include=*.go", "pattern"),
        ("cat app/[id]/page.tsx", "(eval):1: no matches found: app/[id]/page.tsx", "brackets"),
        ("curl a.test/b?c=d", "(eval):1: no matches found: a.test/b?c=d", "query"),
        ("ls; echo ===", "(eval):1: == not found", "equals"),
        ("status=$(date)", "(eval):1: read-only variable: status", "status"),
        ("sed -i s/a/b/ x.py", 'sed: 1: "x.py": extra characters at the end of x command', "sed"),
    ],
)
def test_an_error_that_blames_a_word(command, output, pattern):
    assert blamed(command, f"earlier output\n{output}\n") == [pattern]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat build.log", "bash: python: command not found"),
        ("make", "/bin/sh: 1: gcc: not found"),
        ("make app", "make: *** No rule to make target 'a.c', needed by 'app'.  Stop."),
        ("grep -n -- --fast cli.py", '12:    raise Error("unknown flag: --fast")'),
        ("./gradlew test", "bash: ./gradlew: command not found"),
        ("go run ./cmd --wrong", "unknown flag: --wrong"),
        ("ls *.log", "zsh: no matches found: *.log"),
        ("which ffmpeg", "ffmpeg not found"),
        ("./build/shop", "bash: ./build/shop: No such file or directory"),
        ("cd api && .venv/bin/ruff", "bash: .venv/bin/ruff: No such file or directory"),
        ("uv venv; .venv/bin/ruff", "bash: .venv/bin/ruff: No such file or directory"),
    ],
)
def test_an_error_that_is_not_the_commands(command, output):
    assert blamed(command, output) == []


def test_a_program_that_took_the_command_over_is_named():
    output = "error: unexpected argument '-n' found\n\nUsage: proxy find [OPTIONS]"
    ((mistake, _, error),) = Complaints(
        output, errors_in(output), calls_of("find . -name a", ROOT), ROOT
    ).mistakes.values()
    assert (mistake.pattern, error) == (
        "find -name",
        "error: unexpected argument '-n' found (from proxy find)",
    )
