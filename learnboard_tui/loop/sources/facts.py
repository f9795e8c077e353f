"""Using the caller's open fact store, or one of our own."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from learnboard_tui.project import Project

if TYPE_CHECKING:
    from learnboard_tui.memory.facts import Facts


@contextmanager
def opened(project: Project, facts: Facts | None) -> Iterator[Facts]:
    """Ours loads no model, and is closed afterwards."""
    if facts is not None:
        yield facts
        return
    from learnboard_tui.memory.facts import Facts

    with Facts(project, use_model=False) as own:
        yield own
