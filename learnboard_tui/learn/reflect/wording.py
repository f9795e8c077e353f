"""The parts of `task.md`."""

from __future__ import annotations

import functools
import os
import re
from string import Template


def words(part: str, **values: object) -> str:
    return Template(_parts()[part]).substitute(values)


@functools.cache
def _parts() -> dict[str, str]:
    with open(os.path.join(os.path.dirname(__file__), "task.md"), encoding="utf-8") as file:
        _, *pieces = re.split(r"<!-- (\w+) -->", file.read())
    return {name: text.strip() for name, text in zip(pieces[::2], pieces[1::2], strict=True)}
