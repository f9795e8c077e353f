"""Making a run's output plain and bounded, and its error messages comparable."""

from __future__ import annotations

import re

from learnboard_tui.ledger.runs.labels import without_labels

# Together these bound the time of every pattern in the table.
_MAX_LINE = 400
_KEPT_AT_EACH_END = 100_000
_LINES_AT_EACH_END = 2_500
_CUT = "[output truncated]"

_ESCAPES = r"\x1b(?:\[[0-?]{0,40}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\([A-Z0-9])"
_CUT_MARKS = r"(?i)(?:characters|chars|tokens|lines|bytes|output) truncated|truncated output"
# What differs between two runs of the same failure.
_VOLATILE = (
    (r"0x[0-9a-fA-F]{6,}|(?<=\w@)[0-9a-f]{5,8}\b|(?<=id=')\d+", "ADDRESS"),
    (r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "UUID"),
    (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.,]*|\b\d\d:\d\d:\d\d[\d.,]*", "TIME"),
    (r"datetime\((?:\d+, ){6}\d+|\b1\d{9}(?:\d{3}|\.\d+)?\b", "TIME"),
    (r"(?<![\w.])\d+(?:\.\d+)? ?(?:[nµm]?s|secs?|seconds)\b", "TIME"),
    (
        r"(?:/tmp|/\.tmp|/var/folders/\w+/\w+/T|\\Temp)[/\\](?:pytest-of-[^/\\]+[/\\])?(?:[^/\\\s'\"]+)",
        "/TEMP",
    ),
    (r"(?<![\w./\\])(?:[A-Z]:|\.{1,2}|file://)?(?:[/\\][\w.@+-]+)*[/\\](?=[\w.-]+\.[A-Za-z]{1,5}\b)", ""),
    (r"(#<[\w:]{1,80}ADDRESS).*|^AssertionError: (?=assert )", r"\1"),
    (r"(\.[A-Za-z]{1,5})(?::\d+(?::\d+)?|\(\d+,\d+\)|:\[\d+,\d+\])", r"\1"),
    (r"(?i)\b(line|pid|goroutine|process|seed)[ =:]\d+|\(\d+:\d+\)|==\d+==", r"\1"),
    (r"(localhost|127\.0\.0\.1):\d{5}", r"\1"),
    (r"\[\*\] |\s+", ""),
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
    return "\n".join(without_labels([line[:_MAX_LINE] for line in lines]))


def _go_event_text(line: str) -> str:
    """What a line of `go test -json` stands for."""
    import json

    try:
        return (
            str(json.loads(line).get("Output", "")) if line.startswith(('{"Time":', '{"Action":')) else line
        )
    except (ValueError, RecursionError):
        return line


def is_cut(text: str) -> bool:
    """Whether we or the agent's client left part of the output out."""
    return "truncated" in text and re.search(_CUT_MARKS, text) is not None


def steady(message: str) -> str:
    """The message without line numbers, times, addresses, temporary names and spacing."""
    for pattern, replacement in _VOLATILE:
        message = re.sub(pattern, replacement, message)
    return message
