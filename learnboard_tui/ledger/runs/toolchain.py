"""What an entry of the toolchain table holds. Patterns stay text until a run needs them."""

from __future__ import annotations

PYTHON = (".py", ".pyi")
JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
C_FAMILY = (".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".m", ".mm")
JVM = (".java", ".kt", ".kts", ".groovy", ".scala")
DOTNET = (".cs", ".fs", ".vb", ".razor", ".cshtml")
ANY = ("*",)
PLACE = r"(?P<name>[^\s:]+|[A-Z]:[^\s:]+):\d+(?::\d+)?"
KINDS = ("test", "build", "lint")
"""From the strongest evidence to the weakest."""


class Toolchain:
    """How one tool is called and what it prints.

    Patterns see output without colour, with tabs as two spaces, and `^` and `$` match at each line.
    Lists of flags are strings, split at spaces; a flag that ends in `=` takes a value.
    """

    def __init__(
        self,
        name: str,
        kind: str,
        *,
        commands: tuple[str, ...] = (),
        languages: tuple[str, ...] = (),
        hints: tuple[str, ...] = (),
        drives: tuple[str, ...] = (),
        tasks: bool = False,
        cosmetic: str = "",
        filters: str = "",
        options: str = "",
        chdir: str = "",
        idle: str = "",
        bail: str = "",
        summary: str = "",
        failures: tuple[str, ...] = (),
        opens: str = "",
        reason: str = "",
        failed: str = "",
        passed: str = "",
        needs: str = "",
        nothing: str = "",
        trouble: str = "",
        stopped: str = "",
        silent: bool = False,
        piecemeal: bool = False,
        counts_apart: bool = False,
        nests: bool = False,
        crash: bool = False,
        fail_code: int | None = None,
        rule: str = "",
        file_above: str = "",
        alarms: tuple[str, ...] = (),
    ) -> None:
        self.name = name
        self.kind = kind
        """test, build or lint. With `tasks`, the task's name decides."""
        self.commands = commands
        """A program, and perhaps its subcommand: `pytest`, `go test`."""
        self.languages = languages
        self.hints = hints
        """Its output holds one of these, by which it is known behind a script or another tool."""
        self.drives = drives
        """The toolchains whose errors may appear in its output; `ANY` for all."""
        self.tasks = tasks
        """Its arguments name tasks, as for make, and not files."""
        self.cosmetic = cosmetic.split()
        """Flags that do not change what is checked."""
        self.filters = filters.split()
        """Flags that narrow what is checked."""
        self.options = options.split()
        """Other flags that take a value."""
        self.chdir = chdir.split()
        """Flags that name the directory to run in."""
        self.idle = idle.split()
        """Arguments with which it checks nothing, or never ends."""
        self.bail = bail.split()
        """Flags that stop it at the first failure."""
        self.summary = summary
        """Its count lines. Groups: passed, failed, errors, skipped, total, or `counts` for `2 passed, …`.
        A second form of the line adds `_` to a group's name."""
        self.failures = failures
        """One match for each failure, by the first pattern that has any. Groups: `name`; `message`,
        and a `detail` of it, unless it is in the lines that follow; an empty `bare` if there is none."""
        self.opens = opens
        """Where a failure's message starts, if it comes before the line that names the failure."""
        self.reason = reason
        """Picks the message from a failure's lines: the last match. By default it is their start."""
        self.failed = failed
        """Proof of failure that describes none."""
        self.passed = passed
        """Proof of success, for when the exit code is hidden."""
        self.needs = needs
        """Must also be in the output for its failures to count."""
        self.nothing = nothing
        """It succeeded without checking anything."""
        self.trouble = trouble
        """It failed for a reason that is not the code."""
        self.stopped = stopped
        """It stopped short, so its count of failures cannot be compared with another."""
        self.silent = silent
        """It prints nothing when all is well."""
        self.piecemeal = piecemeal
        """It reports package by package, so part of its output proves no success."""
        self.counts_apart = counts_apart
        """Passes and failures are counted on different lines, so a filter may keep only the passes."""
        self.nests = nests
        """A test may print the report of another run, so only the last summary is its own."""
        self.crash = crash
        """No tool's report, but what a program prints as it dies. It counts only if nothing else explains."""
        self.fail_code = fail_code
        """An exit code that it gives only when the code is at fault."""
        self.rule = rule
        """Picks a linter's rule from the lines of one failure: its last group that matched."""
        self.file_above = file_above
        """A line that names the file of all the failures below it."""
        self.alarms = alarms
        """Every failing run prints a line like one of these, so a grep that keeps them hides none."""
