"""Recognising a `.learnboard` folder that version 0.1 wrote, which bears no mark of its owner."""

from __future__ import annotations

import os
import stat

from learnboard_tui.basics.trust import origin

OLD_GITIGNORE = b"# All but the settings is private to you.\n*\n!config.toml\n"


def seems_written_here(status: os.stat_result, *, in_repository: bool) -> bool:
    """Whether an unmarked file was made on this machine. Moving and copying keep the signs."""
    if origin.was_unpacked(status):
        return False
    is_file = stat.S_ISREG(status.st_mode)
    return in_repository or not is_file or origin.is_closed(status) or not origin.has_modes(status)
