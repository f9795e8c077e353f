"""A run's output, whichever tool printed it: made plain and comparable, and read for signs of trouble."""

from __future__ import annotations

import json
import re

# Together these bound the time of every pattern in the table.
_MAX_LINE = 400
_KEPT_AT_EACH_END = 100_000
_LINES_AT_EACH_END = 2_500
_CUT = "[output truncated]"

_ESCAPES = r"\x1b(?:\[[0-?]{0,40}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\([A-Z0-9])"
_CUT_MARKS = r"(?i)(?:characters|chars|tokens|lines|bytes|output) truncated|truncated output"
_TEMPORARY = r"(?:/tmp|/\.tmp|/var/folders/\w+/\w+/T|\\Temp)[/\\](?:pytest-of-[^/\\]+[/\\])?[^/\\\s'\"]+"
_FOLDERS = r"(?<![\w./\\])(?:[A-Z]:|\.{1,2}|file://)?(?:[/\\][\w.@+-]+)*[/\\](?=[\w.-]+\.[A-Za-z]{1,5}\b)"
# What differs between two runs of the same failure. A pattern is compiled only if one of its hints is there.
_VOLATILE = (
    ("0x|@|id='", r"0x[0-9a-fA-F]{6,}|(?<=\w@)[0-9a-f]{5,8}\b|(?<=id=')\d+", "ADDRESS"),
    ("-", r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "UUID"),
    (":", r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.,]*|\b\d\d:\d\d:\d\d[\d.,]*", "TIME"),
    ("datetime(|1", r"datetime\((?:\d+, ){6}\d+|\b1\d{9}(?:\d{3}|\.\d+)?\b", "TIME"),
    ("s", r"(?<![\w.])\d+(?:\.\d+)? ?(?:[nµm]?s|secs?|seconds)\b", "TIME"),
    ("tmp|/T|Temp", _TEMPORARY, "/TEMP"),
    ("/|\\", _FOLDERS, ""),
    ("#<|AssertionError", r"(#<[\w:]{1,80}ADDRESS).*|^AssertionError: (?=assert )", r"\1"),
    (":|(", r"(\.[A-Za-z]{1,5})(?::\d+(?::\d+)?|\(\d+,\d+\)|:\[\d+,\d+\])", r"\1"),
    (" |=|:", r"(?i)\b(line|pid|goroutine|process|seed)[ =:]\d+|\(\d+:\d+\)|==\d+==", r"\1"),
    ("localhost|127.0", r"(localhost|127\.0\.0\.1):\d{5}", r"\1"),
)
_TASK = r"[\w-]{0,20}?(?:test|build|lint|check|types|tsc|vet|e2e)[\w:-]{0,30}"
# turbo's `web:test: `, pnpm's and Bun's `apps/web test: `, and compose's `web-1  | `.
_COLON_LABEL = rf"(?:[\w@/.-]{{1,60}}[: ]{_TASK}:|[\w.-]{{1,40}}-\d +\|)(?: |$)"
_COLON_HINTS = ("test", "build", "lint", "check", "types", "tsc", "e2e")
# mise's, Task's and concurrently's `[test] `. Logs use brackets too, so the label must prove to be a task's.
_BRACKET_LABEL = r"\[(?:\d{1,2}|[a-z/@][\w:/@.-]{0,60})\](?: |$)"
_OF_A_TASK = (
    rf"\[(?:\d+|(?:\S*[:/])?{_TASK})\]|\S+ (?:\$ |Finished in |ERROR task failed|.* exited with code \d)"
)
_FEWEST_LINES = 4

_MACHINE_TROUBLE = (
    "no space left on device|enospc|too many open files|emfile:|cannot allocate memory|out of memory"
    "|outofmemoryerror|address already in use|eaddrinuse|connection refused|econnrefused|getaddrinfo "
    "|could not resolve host|name resolution|name or service not known|network is unreachable|no such host"
    "|unknownhostexception|could not connect to server|connect to the docker daemon|killed signal|etimedout"
    "|connectionrefused|err_connection_refused|nodename nor servname|read-only file system"
    "|operation not permitted"
)
_CANNOT_RUN = (
    r"(?m)(?:command not found|: not found|\] (?:Error 1(?:2[4-7]|3[07]|43)|Killed|Terminated|Interrupt))$"
)
_COVERAGE_GATE = (
    r"Required test coverage of \S+ not reached|Coverage failure: |coverage threshold.* not met"
    r"|Coverage for .* does not meet|below the expected minimum coverage"
    r"|Coverage (?:checks have|threshold) not"
)


def plain(output: str) -> str:
    """The output as a terminal would leave it, without colour, and cut in the middle if it is huge."""
    if len(output) > 2 * _KEPT_AT_EACH_END:
        output = f"{output[:_KEPT_AT_EACH_END]}\n{_CUT}\n{output[-_KEPT_AT_EACH_END:]}"
    if "\x1b" in output:
        output = re.sub(_ESCAPES, "", output)
    if '"Action":"output"' in output:
        output = "".join(map(_go_event_text, output.splitlines(keepends=True)))
    rows = output.split("\n")
    if len(rows) > 2 * _LINES_AT_EACH_END:
        rows = [*rows[:_LINES_AT_EACH_END], _CUT, *rows[-_LINES_AT_EACH_END:]]
    lines = (line.rstrip().rpartition("\r")[2].replace("\t", "  ") for line in rows)
    return "\n".join(_without_labels([line[:_MAX_LINE] for line in lines]))


def _go_event_text(line: str) -> str:
    """What a line of `go test -json` stands for."""
    if not line.startswith(('{"Time":', '{"Action":')):
        return line
    try:
        return str(json.loads(line).get("Output", ""))
    except (ValueError, RecursionError):
        return line


def is_cut(text: str) -> bool:
    """Whether we or the agent's client left part of the output out."""
    return "truncated" in text and re.search(_CUT_MARKS, text) is not None


def steady(message: str) -> str:
    """The message without line numbers, times, addresses, temporary names and spacing."""
    for hints, pattern, replacement in _VOLATILE:
        if any(hint in message for hint in hints.split("|")):
            message = re.sub(pattern, replacement, message)
    return "".join(message.replace("[*] ", "").split())


def _without_labels(lines: list[str]) -> list[str]:
    """Tasks that ran side by side are sorted apart, so that each one's report is in one piece."""
    labels = _bracket_labels(lines) or _colon_labels(lines)
    if not labels:
        return lines
    tasks: dict[str, list[str]] = {}
    ordered: list[list[str]] = []
    for position, line in enumerate(lines):
        label = labels.get(position, "")
        if not label:
            ordered.append([line])
            continue
        if label not in tasks:
            ordered.append(tasks.setdefault(label, []))
        tasks[label].append(line[len(label) + 1 :])
    return [line for task in ordered for line in task]


def _bracket_labels(lines: list[str]) -> dict[int, str]:
    opened = {
        position: line for position, line in enumerate(lines) if line[:1] == "[" and not line[1:2].isupper()
    }
    found = _labels(_BRACKET_LABEL, opened)
    proven = {label for position, label in found.items() if re.match(_OF_A_TASK, lines[position])}
    return {position: label for position, label in found.items() if label in proven}


def _colon_labels(lines: list[str]) -> dict[int, str]:
    likely = {}
    for position, line in enumerate(lines):
        head, colon, _ = f"{line} ".partition(": ")
        if "  | " in line[:50] or (
            colon and head.count(" ") < 2 and any(hint in head for hint in _COLON_HINTS)
        ):
            likely[position] = line
    fewest = 1 if any(line[0] == "@" for line in likely.values()) else _FEWEST_LINES
    found = _labels(_COLON_LABEL, likely) if len(likely) >= fewest else {}
    return found if len(found) >= fewest else {}


def _labels(pattern: str, lines: dict[int, str]) -> dict[int, str]:
    matches = ((position, re.match(pattern, line)) for position, line in lines.items())
    return {position: found[0].rstrip() for position, found in matches if found}


def names_trouble(text: str) -> bool:
    """Whether the failure is the machine's, and so says nothing of the code."""
    lowered = text.lower()
    return any(phrase in lowered for phrase in _MACHINE_TROUBLE.split("|"))


def cannot_run(text: str) -> bool:
    """Whether a program was missing or was killed."""
    return ("not found" in text or "] " in text) and re.search(_CANNOT_RUN, text) is not None


def is_sandboxed(text: str) -> bool:
    """Whether a sandbox refused something. Tests then fail with errors of all kinds."""
    return "peration not permitted" in text


def misses_coverage(text: str) -> bool:
    """Whether a coverage gate failed. The tests may have passed, but the check did not."""
    return "overage" in text and re.search(_COVERAGE_GATE, text) is not None


def without_time(name: str) -> str:
    """A test's name without its time, which runners add only when it is slow."""
    return re.sub(r" [(\[][\d.]+ ?m?s[)\]]$", "", name)
