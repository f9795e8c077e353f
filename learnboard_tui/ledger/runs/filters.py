"""What `head`, `tail` and `grep` may have kept from the agent's sight."""

from __future__ import annotations

import re

from learnboard_tui.ledger.runs.toolchain import Toolchain

_GREPS = ("grep", "egrep", "rg")
_HARMLESS_FLAGS = frozenset("EFivnahH")
_NOISE = ("^#", "^$", "^\\s*$", "^ok", "^?", "^\\?", "^go: downloading", "no test")
_NOISE_WORDS = ("warn", "deprecat")


def keeps_all(words: list[str], text: str) -> bool:
    """Whether this filter let the whole output through."""
    if words[0] not in ("head", "tail") or "-c" in words:
        return words[0] in ("cat", "tee")
    sizes = [
        int(digits) for word in words if (digits := word.lstrip("-nlies=")).isdecimal() and len(digits) < 9
    ]
    return text.count("\n") + 1 < (sizes[0] if sizes else 10) and not any("+" in word for word in words)


def keeps_end(words: list[str], text: str) -> bool:
    """Whether the output's last line came through."""
    return words[0] == "tail" or keeps_all(words, text) or drops_only_noise(words)


def keeps_alarm(words: list[str], toolchain: Toolchain) -> bool:
    """Whether this is a grep that would show the line by which the tool says that it failed."""
    grep = _read_grep(words)
    if grep is None or not toolchain.alarms:
        return False
    flags, patterns = grep
    try:
        pattern = re.compile("|".join(patterns), re.IGNORECASE if "i" in flags else 0)
    except re.error:
        return False
    return all(bool(pattern.search(alarm)) != ("v" in flags) for alarm in toolchain.alarms)


def drops_only_noise(words: list[str]) -> bool:
    """Whether this is a `grep -v` of warnings, headings and lines of success, which hides no error."""
    grep = _read_grep(words)
    return (
        grep is not None
        and "v" in grep[0]
        and all(
            each.startswith(_NOISE) or any(word in each.lower() for word in _NOISE_WORDS)
            for pattern in grep[1]
            for each in pattern.split("|")
        )
    )


def _read_grep(words: list[str]) -> tuple[str, list[str]] | None:
    """Its flags and its patterns in Python's spelling; None unless it simply picks lines."""
    if words[0] not in _GREPS:
        return None
    flags, patterns, operands = "" if words[0] == "grep" else "E", [], []
    waiting = words[:0:-1]
    while waiting:
        word = waiting.pop()
        if word == "-e" and waiting:
            patterns.append(waiting.pop())
        elif word[:2] in ("-A", "-B", "-C"):
            if len(word) == 2 and waiting:
                waiting.pop()
        elif word[:1] != "-":
            operands.append(word)
        elif _HARMLESS_FLAGS.issuperset(word[1:]):
            flags += word[1:]
        elif not word.startswith(("--color", "--line-buffered")):
            return None
    patterns = patterns or operands[:1]
    if "F" in flags:
        patterns = [re.escape(pattern) for pattern in patterns]
    elif "E" not in flags:
        patterns = [re.sub(r"\\?[|(){}+?]", _from_basic, pattern) for pattern in patterns]
    # A repeated group may take for ever to match, and Python has no `[[:alpha:]]`.
    is_plain = patterns and not any(
        re.search(r"(?<!\\)\)[*+{]|\[\[|(?:[*+}].*){5}", each) for each in patterns
    )
    return (flags, patterns) if is_plain else None


def _from_basic(found: re.Match[str]) -> str:
    """In a basic regular expression, a backslash turns these signs on instead of off."""
    return found[0][1:] if len(found[0]) == 2 else f"\\{found[0]}"
