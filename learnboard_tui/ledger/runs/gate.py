"""Whether a command line is worth judging. The hook asks of every one, so a "no" imports no toolchain."""

from __future__ import annotations

from learnboard_tui.ledger.runs.names import kind_of_script
from learnboard_tui.shell.programs import programs_in, unwrapped

PROGRAMS = frozenset(
    """
    _mocha artisan basedpyright bash bazel biome bun c++ cargo cc clang clang++ cmake compileall composer
    ctest deno django django-admin dmypy dotnet esbuild eslint flake8 g++ gcc gmake go golangci-lint
    gotestsum gradle gradlew hatch javac jest just kotlinc lerna make manage.py meson minitest mise mix
    mocha msbuild mvn mvnd mvnw mypy next ninja node nose2 nox npm nx paratest pdm pest php phpunit pixi
    playwright pnpm poe prove py.test py_compile pyflakes pylint pyright pytest rails rake react-scripts
    rspec rubocop ruby ruff rustc sh shellcheck standardrb staticcheck swift task tox tsc tsgo tsx turbo
    ty unittest vite vitest vue-tsc webpack xcodebuild yamllint yarn
    """.split()
)
"""Every program in the toolchain table. A test holds the two equal."""


def may_be_check(command: str, extra_checks: tuple[str, ...] = ()) -> bool:
    """Whether the command line runs a test, build or linter, so that its result is worth judging."""
    return any(kind_of_check(words, extra_checks) for _, words, _ in unwrapped(command))


def kind_of_check(words: list[str], extra_checks: tuple[str, ...] = ()) -> str:
    """Whether one program's unwrapped words run a `test`, `build` or `lint`; "" if none."""
    if not words or not (extra_checks or any(_may_check(each[0]) for each in programs_in(words))):
        return ""
    from learnboard_tui.ledger.runs.command_line import check_in

    check = check_in(words, "", extra_checks)
    return check.kind if check else ""


def _may_check(program: str) -> bool:
    return program in PROGRAMS or bool(kind_of_script(program))
