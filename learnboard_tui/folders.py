"""Where the user's settings, data and caches live, and the files that ship with the program."""

from __future__ import annotations

import os
import sys

_XDG_DEFAULTS = {"config": ".config", "data": ".local/share", "cache": ".cache"}


def user_dir(kind: str) -> str:
    """The user's `config`, `data` or `cache` folder. It may not exist yet."""
    if home := os.environ.get("LEARNBOARD_HOME"):
        return os.path.join(os.path.abspath(home), kind)
    if sys.platform == "linux":
        # The same answer as platformdirs, whose import would be a third of the hook's time.
        base = os.environ.get(f"XDG_{kind.upper()}_HOME", "")
        if not os.path.isabs(base):
            base = os.path.expanduser(f"~/{_XDG_DEFAULTS[kind]}")
        return os.path.join(base, "learnboard")
    import platformdirs

    return str(getattr(platformdirs.PlatformDirs("learnboard", appauthor=False), f"user_{kind}_dir"))


def shipped_dir(name: str) -> str:
    """`styles` or `sample`: inside the package in a wheel, beside it in a checkout."""
    package = os.path.dirname(os.path.abspath(__file__))
    inside = os.path.join(package, name)
    return inside if os.path.isdir(inside) else os.path.join(os.path.dirname(package), name)
