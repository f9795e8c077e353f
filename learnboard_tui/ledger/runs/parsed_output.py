"""What one toolchain's patterns find in a run's output."""

from __future__ import annotations

import re

from learnboard_tui.ledger.runs.toolchain import C_FAMILY, DOTNET, JAVASCRIPT, JVM, PYTHON, Toolchain

_MAX_DESCRIBED = 30
_MESSAGE_LINES = 16
_MAX_BLOCK = 4_000
_OTHER_SUFFIXES = ".go .rs .swift .rb .php .ex .exs .pl .pm .t .sh .css .json .yml .yaml .dart .zig"
_SOURCE_SUFFIXES = (*PYTHON, *JAVASCRIPT, *C_FAMILY, *JVM, *DOTNET, *_OTHER_SUFFIXES.split())
_PLACE = (
    r"(?<![^\s(\[\"'])(?:file://(?:/(?=\w:))?)?((?:[A-Za-z]:(?=[/\\]))?[^\s(\[\"':]+)"
    r"(?::\d|\", line \d|:line \d| line \d)"
)
_LIBRARIES = tuple(
    "node_modules/ -packages/ /lib/python /Lib/ /gems/ /rustc/ /go/src/ /pkg/mod/ vendor/".split()
)
_COUNT_WORDS = {
    **dict.fromkeys(("failed", "failing", "fail"), "failed"),
    **dict.fromkeys(("error", "errors"), "errors"),
    **dict.fromkeys(("passed", "passing", "pass"), "passed"),
}
# Lines that quote source, list frames or belong to the runner: a message ends at the first of them.
_SOURCE = r" *(?:>? ?\d+ ?[|│]|\|? *[~^]+$|\|$)"
_NOT_MESSAGE = (
    r"[ #]*(?:at (?:\S+ ?\(|\S+:\d|<|async |new |Object|\S+$)|❯ |# \S+:\d|\S+:\d+(?::in .*)?$"
    r"|[Ss]tack ?(?:[Tt]race|backtrace)?:|goroutine \d|\[signal |Require stack:|code: '|note: run with"
    r"|Call log:|Error Context:|Node\.js v|(?:FAIL|PASS|ok)(?: |$)|exit status \d|=== |--- (?:FAIL|PASS|SKIP)"
    r"|---- |failures:$|\.\.\.$|FAILURES!|ERRORS!|There (?:was|were) \d|Looks like you|Finished in "
    r"|Start +\d+:|\d+/\d+ Test |\[(?:INFO|ERROR|WARNING)\]|\[[ =A-Z-]{10}\]|> Task |:\w+ FAILED|⎯|\(fail\) "
    r"|✖ |bin/rails )"
)
_FILLER = (
    r"[ #]*(?:[-=_]*|[-+] Expected.*|[-+] Received.*|\+ (?:expected|actual) "
    r"- \w+|--- Expected|\+\+\+ Actual|@@ @@)$"
)


class Failure:
    """One failing test or diagnostic, as it was printed."""

    def __init__(self, name: str, message: str, *, rule: str = "", file: str = "") -> None:
        self.name = " ".join(name.split())
        self.message = " ".join(message.split())
        self.rule = rule
        """The linter's rule that it breaks, if any."""
        self.file = file
        """As printed: perhaps relative to a package, or only a base name. "" if unknown."""


class ParsedOutput:
    """A run's output, as one toolchain reads it."""

    def __init__(self, toolchain: Toolchain, text: str, *, ran_once: bool = False) -> None:
        self.toolchain = toolchain
        self._text = text
        self._summaries = self._all(toolchain.summary)
        last_only = ran_once and toolchain.nests and bool(self._summaries)
        tallies = [_tally(found) for found in self._summaries[-1 if last_only else 0 :]]
        self.failed_count = sum(each["failed"] + each["errors"] for each in tallies)
        totals = [each for each in tallies if each["total"]]
        self.run_count = sum(each["run"] for each in totals or tallies)
        self.has_summary = bool(tallies)
        self.ends_clean = bool(tallies) and not tallies[-1]["failed"] and not tallies[-1]["errors"]
        self.says_failed = bool(self.failed_count) or (not last_only and self.has(toolchain.failed))
        self._headings = next((found for pattern in toolchain.failures if (found := self._all(pattern))), [])
        if self._headings and toolchain.needs and not self.has(toolchain.needs):
            self._headings = []

    def has(self, pattern: str) -> bool:
        return bool(pattern) and re.search(pattern, self._text, re.MULTILINE) is not None

    @property
    def shows_failure(self) -> bool:
        """A passing test may print anything, so a clean summary outweighs lines that look like failures."""
        return self.says_failed or (bool(self._headings) and not (self.has_summary and self.run_count))

    @property
    def shows_success(self) -> bool:
        return not self.shows_failure and (self.run_count > 0 or self.has(self.toolchain.passed))

    @property
    def checked_nothing(self) -> bool:
        counted_none = self.has_summary and self.toolchain.kind == "test"
        return not self.run_count and (counted_none or self.has(self.toolchain.nothing))

    @property
    def listed_count(self) -> int:
        return len(self._headings)

    @property
    def summary_line(self) -> str:
        return " ".join(self._summaries[-1][0].strip("= ").split()) if self._summaries else ""

    def failures(self) -> list[Failure]:
        described = []
        headings = self._headings[:_MAX_DESCRIBED]
        openings, files = self._all(self.toolchain.opens), self._all(self.toolchain.file_above)
        stops = [found.start() for found in (*self._headings[: _MAX_DESCRIBED + 1], *self._summaries)]
        for position, heading in enumerate(headings):
            groups = heading.groupdict()
            name = groups.get("name") or ""
            message = (groups.get("message") or "") + (groups.get("detail") or "")
            end = min((stop for stop in stops if stop > heading.start()), default=len(self._text))
            if not message and "bare" not in groups:
                previous = headings[position - 1].end() if position else 0
                start = _opening(openings, name, previous, heading.start())
                message = self._message(start, heading.start()) if start is not None else ""
                message = message or self._message(heading.end(), end)
            elif self.toolchain.reason and len(headings) == 1 and (not message or message.endswith("...")):
                # `tail` kept the end of the report, and the summary line is shortened.
                message = self._message(0, heading.start()) or message
            block = self._text[heading.start() : min(end, heading.end() + _MAX_BLOCK)]
            above = next((found[1] for found in reversed(files) if found.start() < heading.start()), "")
            file = _file_in(name, heading[0]) or above or _place_in(message) or _place_in(block)
            described.append(Failure(name, message, rule=self._rule(block), file=file))
        return described

    def _rule(self, block: str) -> str:
        found = re.search(self.toolchain.rule, block) if self.toolchain.rule else None
        if not found or not found.lastindex:
            return ""
        # Clippy names its rule in full only the first time, but always links to it.
        return ("clippy::" if found.lastgroup == "clippy" else "") + found[found.lastindex]

    def _message(self, start: int, end: int) -> str:
        block = self._text[start:end]
        if self.toolchain.reason:
            own_part = re.split(r"\n-+ Captured |\nStd(?:out|err):\n|\n={5,} \w", block, maxsplit=1)[0]
            reasons = re.findall(self.toolchain.reason, own_part, re.MULTILINE)
            return str(reasons[-1]) if reasons else ""
        lines: list[str] = []
        for line in block.split("\n", 200)[:200]:
            if re.match(_FILLER, line):
                continue
            if re.match(_SOURCE, line):
                if lines:
                    break
            elif re.match(_NOT_MESSAGE, line):
                if lines or self.toolchain.opens:
                    break
            elif len(lines) < _MESSAGE_LINES:
                lines.append(line.lstrip("# "))
        return "\n".join(lines)

    def _all(self, pattern: str) -> list[re.Match[str]]:
        return list(re.finditer(pattern, self._text, re.MULTILINE)) if pattern else []


def _file_in(name: str, heading: str) -> str:
    """The file that a failure's own heading names."""
    if name.endswith(_SOURCE_SUFFIXES) and "/" in name.partition(" ")[0] and " > " not in name:
        return name
    words = (word.partition(":")[0] for word in (*name.split(), *heading.split()[:2]))
    return next((word for word in words if word.endswith(_SOURCE_SUFFIXES)), "")


def _place_in(text: str) -> str:
    """The first of the project's files that the text names with a line number."""
    paths = (found[1].replace("\\", "/") for found in re.finditer(_PLACE, text))
    own = (path for path in paths if not any(library in path for library in _LIBRARIES))
    return next((path for path in own if path.endswith(_SOURCE_SUFFIXES)), "")


def _opening(openings: list[re.Match[str]], name: str, after: int, before: int) -> int | None:
    """Where the message of the failure named at `before` starts, if it was printed first."""
    for found in reversed(openings):
        own = found["name"] == name if found.re.groupindex else found.start() >= after
        if own and found.start() < before:
            return found.end()
    return None


def _tally(summary: re.Match[str]) -> dict[str, int]:
    groups = {name.rstrip("_"): text for name, text in summary.groupdict().items() if text}
    counts = dict.fromkeys(("passed", "failed", "errors", "skipped", "total"), 0)
    for number, word in re.findall(r"\b(\d{1,9}) ([a-z]+)", groups.pop("counts", "")):
        if word in _COUNT_WORDS:
            counts[_COUNT_WORDS[word]] += int(number)
    counts.update({name: int(text) for name, text in groups.items()})
    if "passed" in groups and "total" in groups:
        counts["failed"] = max(counts["total"] - counts["passed"], 0)
    if counts["total"]:
        return {**counts, "run": max(counts["total"] - counts["skipped"], 0)}
    return {**counts, "run": counts["passed"] + counts["failed"] + counts["errors"]}
