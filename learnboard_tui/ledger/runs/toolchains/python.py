"""Python."""

from learnboard_tui.ledger.runs.toolchain import PYTHON, Toolchain

_EXCEPTION = r"[\w.]*(?:Error|Exception|Exit|Failed|Warning|Interrupt|NotExist|NotFound|Iteration)\b"

TOOLCHAINS = (
    Toolchain(
        "pytest",
        "test",
        commands=("pytest", "py.test"),
        languages=PYTHON,
        hints=(
            "pytest",
            " passed",
            " failed",
            "= FAILURES =",
            "= ERRORS =",
            "%]",
            " skipped in ",
            "no tests ran",
        ),
        drives=("python",),
        cosmetic="-s -l -r= -n= --tb= --no-header --no-summary --disable-warnings --durations= "
        "--capture= --cov "
        "--cov-report= --no-cov --junitxml= --showlocals --full-trace --dist= --ff --cache-clear "
        "--timeout= -p=",
        filters="-k= -m= --deselect= --ignore= --lf --last-failed",
        options="-c= -o= -W= --rootdir=",
        idle="--collect-only --co --fixtures --markers --setup-plan --setup-only -V",
        bail="-x --exitfirst --maxfail= --sw --stepwise",
        summary=r"^=* ?(?P<counts>\d+ (?:failed|passed|skipped|errors?|x\w+|deselected)(?:, \d+ [a-z ]+)*)"
        r" in [\d.]+ ?s",
        failures=(
            r"^_+ (?:ERROR (?:collecting|at \w+ of) )?(?P<name>[^\s_].*|_\S.*) _+$",
            r"^ImportError while loading (?P<name>conftest)",
            r"^(?:FAILED|ERROR) [^\s:]+\.py(?:::(?P<name>\S+(?: [^-\s]\S*)*))?(?: - (?P<message>.+))?$"
            r"(?P<bare>)",
            r"^\S+\.py::(?P<name>\S+) (?:FAILED|ERROR)(?: +\[ *\d+%\])?$(?P<bare>)",
        ),
        # The first line of the last run of `E` lines, or with --tb=native the last exception.
        reason=r'(?:^(?!E(?: |$)).*\n(?:E +File ".*\n(?:E .*\n){0,6}?(?=E +\w+Error))?E +'
        rf"|^(?={_EXCEPTION}))(?P<message>.+)",
        nests=True,
        failed=r"^(?:\S+\.py )?[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]$|^E {3,8}(?:assert |AssertionError)",
        trouble=r"^INTERNALERROR>|^!+ KeyboardInterrupt|^ERROR: (?:usage|file or directory not found)"
        r"|^import file mismatch:|^async def functions are not natively supported",
        nothing=r"no tests ran in ",
        stopped=r"^!+ (?:Interrupted|stopping after|xdist)|\b\d+ errors? in [\d.]+s",
        fail_code=1,
    ),
    Toolchain(
        "unittest",
        "test",
        commands=("unittest", "nose2", "manage.py test", "django-admin test", "django test"),
        languages=PYTHON,
        hints=("Ran ", "\nFAIL: ", "\nERROR: "),
        drives=("python",),
        cosmetic="discover -b --buffer --locals --keepdb --noinput --parallel --verbosity= -t=",
        filters="-k= -s= -p= --tag=",
        bail="-f --failfast",
        summary=r"^Ran (?P<total>\d+) tests? in [\d.]+s\n+(?:OK|FAILED|NO TESTS RAN)(?: \("
        r"(?:failures=(?P<failed>\d+),? ?)?(?:errors=(?P<errors>\d+),? ?)?(?:skipped=(?P<skipped>\d+))?)?",
        failures=(
            r"^={20,}\n(?:FAIL|ERROR): (?P<name>\S+).*",
            r"^(?:FAIL|ERROR): (?P<name>test\w*) \([\w.]+\)",
        ),
        reason=rf"^(?P<message>{_EXCEPTION}.*)",
        failed=r"^FAILED \((?:failures|errors|unexpected successes)=\d",
        passed=r"\A\n*OK\n*\Z",
        # A test name that does not exist fails inside the loader, with no frame of the project.
        trouble=r"_FailedTest.*\n-+\nAttributeError|__import__\(module_name\)\n"
        r"(?: +[~^]+\n)?ModuleNotFoundError",
        stopped=r"_FailedTest|^ERROR: setUp(?:Class|Module)",
    ),
    Toolchain(
        "mypy",
        "lint",
        commands=("mypy", "dmypy run"),
        languages=PYTHON,
        hints=(": error: ", "Success: no issues"),
        cosmetic="--pretty --show-error-codes --no-error-summary --cache-dir= --no-incremental",
        options="-p= -m= --config-file= --python-version= --exclude=",
        idle="-V",
        summary=r"^Found (?P<failed>\d+) errors? in \d+ files?",
        failures=(r"^(?P<name>\S+\.pyi?):\d+(?::\d+)?: error: (?P<message>.+)",),
        passed=r"^Success: no issues found",
        trouble=r"^[^\s:]+: error: (?:Cannot read file|Duplicate module|Source file found twice)",
        stopped=r"errors prevented further checking",
        rule=r"\A.*  \[([a-z-]+)\]",
    ),
    Toolchain(
        "pyright",
        "lint",
        commands=("pyright", "basedpyright"),
        languages=PYTHON,
        hints=(" - error: ", " informations", " notes"),
        options="-p= --project=",
        summary=r"^(?P<failed>\d+) errors?, \d+ warnings?, \d+ (?:information|note)",
        failures=(r"^ +(?P<name>\S.*?\.pyi?):\d+:\d+ - error: (?P<message>.+)",),
        passed=r"^0 errors, \d+ warnings?",
        rule=r"\((report\w+)\)",
    ),
    Toolchain(
        "ruff",
        "lint",
        commands=("ruff check", "ty check"),
        languages=PYTHON,
        hints=("All checks passed!", "Found ", ".py:"),
        cosmetic="--output-format= --no-cache --fix --show-fixes",
        filters="--select= --ignore= --exclude=",
        options="--config=",
        idle="--show-settings --show-files --diff --exit-zero --add-noqa",
        summary=r"^Found (?:(?P<failed>\d+) errors?\.|\d+ errors? \(\d+ fixed, (?P<errors>\d+) remaining\))",
        failures=(
            r"^(?P<message>(?:[A-Z]+\d+|[a-z]+(?:-[a-z]+)+:|error\[[\w-]+\]:) .+)\n +--> "
            r"(?P<name>.+\.pyi?):\d+",
            r"^(?P<name>\S+\.pyi?):\d+:\d+: (?P<message>(?:[A-Z]+\d+|SyntaxError:|[a-z]+(?:-[a-z]+)+:) .+)",
        ),
        passed=r"^All checks passed!|^Found \d+ errors? \(\d+ fixed, 0 remaining",
        nothing=r"No Python files found",
        trouble=r"\bE902\b|\bio-error\b",
        stopped=r"invalid-syntax|SyntaxError",
        rule=r"\A(?:\S+ )?([A-Z]+\d+) |\Aerror\[([\w-]+)\]"
        r"|\A(?:\S+ )?(?!invalid-syntax)([a-z]+(?:-[a-z]+)+): ",
    ),
    Toolchain(
        "flake8",
        "lint",
        commands=("flake8", "pyflakes"),
        languages=PYTHON,
        cosmetic="--count --statistics --show-source",
        filters="--select= --ignore= --exclude=",
        options="--max-line-length= --config=",
        idle="--exit-zero",
        failures=(r"^(?P<name>\S+\.py):\d+:\d+:? (?P<message>.+)",),
        trouble=r"\bE902\b",
        stopped=r"\bE999\b",
        silent=True,
        rule=r"\A\S+ ([A-Z]+\d+) ",
    ),
    Toolchain(
        "pylint",
        "lint",
        commands=("pylint",),
        languages=PYTHON,
        hints=("************* Module", "Your code has been rated"),
        filters="-E --errors-only -d= --disable=",
        idle="--exit-zero",
        failures=(r"^(?P<name>\S+\.py):\d+:\d+: (?P<message>[CRWE]\d{4}: .+)",),
        passed=r"rated at 10\.00/10",
        stopped=r"E0001",
        rule=r"\A\S+ ([CRWE]\d{4}): ",
    ),
    Toolchain(
        "py_compile",
        "build",
        commands=("py_compile", "compileall"),
        languages=PYTHON,
        failures=(r"^(?:Sorry: )?(?P<message>(?:Syntax|Indentation|Tab)Error: .+)",),
        stopped=r"Error",
        silent=True,
    ),
    Toolchain(
        "python",
        "test",
        hints=("Traceback (most recent call last)", "SyntaxError", "IndentationError", "Fatal Python error"),
        failures=(
            r"^(?P<message>[\w.]*(?:Error|Exception)(?:: .+)?)$",
            r"^Fatal Python error: (?P<message>Segmentation fault|Aborted)",
        ),
        needs=r'^ +File "(?!<|.*(?:-packages|/lib/python[\d.]+|/bin)/)'
        r'|^ +File "<(?:string|stdin)>".*\n(?: .*\n){0,2}AssertionError',
        crash=True,
    ),
)
