"""Making a run's output plain and bounded, and its error messages comparable."""

from __future__ import annotations

import re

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


def without_labels(lines: list[str]) -> list[str]:
    """Tasks that ran side by side are sorted apart, so that each one's report is in one piece."""
    labels = _bracket_labels(lines) or _colon_labels(lines)
    if not labels:
        return lines
    tasks: dict[str, list[str]] = {}
    ordered: list[list[str]] = []
    for position, line in enumerate(lines):
        label = labels.get(position, "")
        if not label or label not in tasks:
            ordered.append(tasks.setdefault(label, []) if label else [])
        (tasks[label] if label else ordered[-1]).append(line[len(label) + 1 :] if label else line)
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
