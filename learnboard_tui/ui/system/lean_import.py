"""Importing Textual without the parts that it loads and the board never uses."""

from __future__ import annotations

import importlib
import sys
from types import ModuleType

_PALETTE = "textual.command"


class _Deferred(type):
    """Stands in for a class of the palette. Should Textual use one after all, the real one answers."""

    def __getattr__(cls, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(getattr(importlib.import_module(_PALETTE), cls.__name__), name)


class _Palette(ModuleType):
    """Stands in for Textual's own palette, which imports several widgets."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return _Deferred(name, (), {})


def import_textual() -> None:
    """Import Textual without `ssl` and its palette. Both import as ever afterwards; asyncio lacks TLS."""
    stand_ins: dict[str, ModuleType | None] = {"ssl": None, _PALETTE: _Palette(_PALETTE)}
    placed = {name: module for name, module in stand_ins.items() if name not in sys.modules}
    sys.modules.update(placed)  # type: ignore[arg-type]
    try:
        importlib.import_module("textual.app")
    finally:
        for name in placed:
            del sys.modules[name]
