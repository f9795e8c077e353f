"""Whether a command line is worth judging. The hook asks of every one, so a "no" imports no toolchain."""

from __future__ import annotations

from learnboard_tui.ledger.runs.names import kind_of_script
from learnboard_tui.shell.programs import programs_run

PROGRAMS = frozenset(
    """
    _mocha artisan basedpyright bash bazel biome bun c++ cargo cc clang clang++ cmake compileall composer
    ctest deno django django-admin dmypy dotnet esbuild eslint flake8 g++ gcc gmake go golangci-lint
    gotestsum gradle gradlew hatch javac jest just kotlinc lerna make manage.py meson minitest mise mix
    mocha msbuild mvn mvnd mvnw mypy next ninja node nose2 nox npm nx paratest pdm pest php phpunit pixi
    playwright pnpm poe prove py.test py_compile pyflakes pylint pyright pytest rails rake react-scripts
    rspec rubocop ruby ruff rustc sh shellcheck standardrb staticcheck swift task tox tsc tsgo tsx turbo
    ty unittest vite vitest vue-tsc webpack xcodebuild yamllint yarn
    """.split()  # noqa: SIM905 - a list would take a line for each
)
"""Every program in the toolchain table. A test holds the two equal."""


def may_be_check(command: str, extra_checks: tuple[str, ...] = ()) -> bool:
    """Whether the command line runs a test, build or linter, so that its result is worth judging."""
    return bool(kinds_of_checks(command, extra_checks))


def kinds_of_checks(command: str, extra_checks: tuple[str, ...] = ()) -> set[str]:
    """Which of test, build and lint the command line runs."""
    if not extra_checks and not any(_may_check(words[0]) for words in programs_run(command)):
        return set()
    from learnboard_tui.ledger.runs.command_line import CommandLine

    return {check.kind for check in CommandLine(command, extra_checks).checks.values()}


def _may_check(program: str) -> bool:
    return program in PROGRAMS or bool(kind_of_script(program))
