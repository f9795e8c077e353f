"""Task runners and scripts, behind which any other toolchain may run."""

from learnboard_tui.ledger.runs.toolchain import ANY, JAVASCRIPT, Toolchain

SCRIPT = Toolchain("script", "test", drives=ANY, filters="-k= -n= --name=", cosmetic="--seed=")
"""A file whose name says that it checks something, or one of the user's extra checks."""
_PLAIN_RUNNERS = ("just", "task", "rake", "composer", "poe", "mise", "hatch", "pdm", "pixi", "bazel", "meson")

TOOLCHAINS = (
    Toolchain(
        "npm",
        "",
        commands=("npm", "pnpm", "yarn", "bun", "turbo", "nx", "lerna", "deno task", "node --run"),
        languages=JAVASCRIPT,
        drives=ANY,
        tasks=True,
        cosmetic="run run-script -s --if-present --loglevel= --run --ci --coverage --runInBand --watchAll=",
        filters="-t= --testNamePattern= -g= --grep= --testPathPattern= -w= --workspace= --filter= -F=",
        chdir="--prefix= -C= --dir= --cwd=",
        idle="-u --updateSnapshot",
        bail="--bail",
        passed=r"^ *Tasks: +([1-9]\d*) successful, \1 total|Successfully ran targets? ",
        nothing=r"No tasks were (?:executed|run)|No projects matched|None of the selected packages",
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
        "tox",
        "test",
        commands=("tox", "nox"),
        drives=ANY,
        cosmetic="run r run-parallel p -r --recreate",
        filters="-e= -s= --session= -m=",
        idle="-l --list list l -a --listenvs --notest config c --showconfig devenv d depends de quickstart "
        "--install-only --pkg-only",
        passed=r"^ +congratulations :\)",
    ),
    *(
        Toolchain(name, "", commands=(name,), drives=ANY, tasks=True, cosmetic="run", idle="-l --list -T -n")
        for name in _PLAIN_RUNNERS
    ),
    SCRIPT,
)
