"""Letting go of what Textual keeps of widgets that are gone."""

from __future__ import annotations

import contextlib


def release_drawings() -> None:
    """Clear a cache of Textual's, which keeps the drawn lines of 1,024 widgets after they are gone."""
    # The name is private, and another version may do without it.
    with contextlib.suppress(ImportError, AttributeError):
        from textual._styles_cache import StylesCache

        StylesCache.get_inner_outer.cache_clear()
