"""Task runners and scripts, behind which any other toolchain may run."""

from __future__ import annotations

from learnboard_tui.ledger.runs.toolchain import (
    ANY,
    JAVASCRIPT,
    Toolchain,
)

SCRIPT = Toolchain("script", "test", drives=ANY, filters="-k= -n= --name=", cosmetic="--seed=")
"""A file whose name says that it checks something, or one of the user's extra checks."""
_PLAIN_RUNNERS = ("just", "task", "rake", "composer", "poe", "mise", "hatch", "pdm", "pixi", "bazel", "meson")

TOOLCHAINS = (
    Toolchain(
        "npm",
        "",
        commands=("npm", "pnpm", "yarn", "bun", "turbo", "nx", "deno task"),
        languages=JAVASCRIPT,
        drives=ANY,
        tasks=True,
        cosmetic="run run-script -s --if-present --loglevel= --run --ci --coverage --runInBand --watchAll=",
        filters="-t= --testNamePattern= -g= --grep= --testPathPattern= -w= --workspace= --filter= -F=",
        chdir="--prefix= -C= --dir= --cwd=",
        idle="-u --updateSnapshot",
        bail="--bail",
    ),
    Toolchain(
        "make",
        "build",
        commands=("make", "gmake", "ninja", "cmake --build"),
        drives=ANY,
        tasks=True,
        cosmetic="-j= -s -k -B --no-print-directory --parallel= --target",
        options="-f= --config=",
        chdir="-C= --directory= --build=",
        idle="-n --just-print -p -t",
        passed=r"^\[100%\] Built target ",
        nothing=r"Nothing to be done for",
    ),
    Toolchain(
        "tox", "test", commands=("tox", "nox"), drives=ANY, filters="-e= -s=", idle="-l --list list -a"
    ),
    *(
        Toolchain(name, "", commands=(name,), drives=ANY, tasks=True, cosmetic="run", idle="-l --list -T -n")
        for name in _PLAIN_RUNNERS
    ),
    SCRIPT,
)
