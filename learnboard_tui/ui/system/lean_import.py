"""Importing Textual without the parts that it loads and the board never uses, a twentieth of the launch."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from types import ModuleType

_TYPES = "textual.types"


class _Types(ModuleType):
    """Stands in for `textual.types`, which imports four widgets where Textual wants one alias from it."""

    IgnoreReturnCallbackType = Callable[[], object]

    def __getattr__(self, name: str) -> object:
        """Another version of Textual may want more, and gets the real module."""
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(_TYPES) is self:
            del sys.modules[_TYPES]
        return getattr(importlib.import_module(_TYPES), name)


def import_textual() -> None:
    """Import Textual without `ssl` and `textual.types`. Both import as ever afterwards; asyncio lacks TLS."""
    stand_ins: dict[str, ModuleType | None] = {"ssl": None, _TYPES: _Types(_TYPES)}
    placed = {name: module for name, module in stand_ins.items() if name not in sys.modules}
    sys.modules.update(placed)  # type: ignore[arg-type]
    try:
        importlib.import_module("textual.app")
    finally:
        for name, module in placed.items():
            if sys.modules.get(name) is module:
                sys.modules.pop(name, None)
