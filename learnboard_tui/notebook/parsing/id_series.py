"""Telling the ids that a file gives its lessons (`L-007`) from codes that a lesson opens with (`E501`)."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

_PARTS = re.compile(r"([A-Z]+(?:-[A-Z]+)?-?)(\d+)(?:-(\d+))?(.*)")
_LESSON_PREFIXES = frozenset(("L", "LL", "LRN", "LSN", "LES", "LESSON", "LEARN", "RULE"))
_CATALOGUES = r"(?:CVE|CWE|GHSA|RFC|PEP|ISO|IEEE|ORA|SHA|MD|UTF|HTTP|TLS|SSL|IPV|ES|TS|CS|SC|GPT)-?"
_MAX_STEP = 2


def prefix_of(code: str) -> str:
    found = _PARTS.match(code)
    return found[1] if found else ""


def id_prefixes(codes: Iterable[tuple[str, bool]]) -> frozenset[str]:
    """The prefixes under which these codes count lessons: they say so, or run on from one to the next.

    Each comes with whether it is set off from the text. The subject of a sentence proves nothing alone.
    """
    numbers = defaultdict(set)
    plain = set()
    for code, is_set_off in codes:
        if not (found := _PARTS.match(code)):
            continue
        prefix, number, serial, rest = found.groups()
        numbers[prefix].add(int(serial or number))
        is_padded = prefix.endswith("-") and number[0] == "0" and len(number) <= 4
        is_stamped = len(number) == 8 and number.startswith("20")
        is_first = int(number) == 1 and not serial and not rest and (prefix.endswith("-") or len(number) < 3)
        if ((is_padded or is_first) and is_set_off) or is_stamped or prefix.rstrip("-") in _LESSON_PREFIXES:
            plain.add(prefix)
    series = {prefix for prefix, own in numbers.items() if prefix in plain or _run_on(prefix, own)}
    # TS-001 and SC-002 may well count a team's own lessons.
    return frozenset(each for each in series if not re.fullmatch(_CATALOGUES, each) or _starts(numbers[each]))


def _starts(numbers: set[int]) -> bool:
    return len(numbers) > 1 and min(numbers) + 1 in numbers and min(numbers) < 100


def _run_on(prefix: str, numbers: set[int]) -> bool:
    steps = [step for size in range(1, _MAX_STEP + 1) for step in (-size, size)]
    close = sum(any(number + step in numbers for step in steps) for number in numbers)
    # Error codes have neighbours too, such as E711, E712 and E713, but start in the hundreds.
    least = 2 if prefix.endswith("-") or min(numbers) < 100 else 10
    return close >= least and 2 * close >= len(numbers)
