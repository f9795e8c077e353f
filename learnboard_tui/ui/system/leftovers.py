"""Letting go of what Textual keeps of widgets that are gone."""

from __future__ import annotations

import contextlib


def release_drawings() -> None:
    """Textual caches a method with `self` in its key, and so keeps the drawn lines of 1,024 widgets."""
    # The name is private, and another version may do without it.
    with contextlib.suppress(ImportError, AttributeError):
        from textual._styles_cache import StylesCache

        StylesCache.get_inner_outer.cache_clear()
