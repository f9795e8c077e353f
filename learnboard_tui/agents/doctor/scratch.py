"""A throwaway project in which installed commands are tried, far from the user's ledger and facts."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import STATE_FOLDER, make_private_dir


class TrialError(LearnboardError):
    """The failure of an installed command to do its job."""


@contextmanager
def scratch_project() -> Iterator[tuple[Path, dict[str, str]]]:
    """Its root, and an environment with the default settings and no model to download."""
    with tempfile.TemporaryDirectory(prefix="learnboard-doctor-", ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve() / "project"
        make_private_dir(str(root / STATE_FOLDER))
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("LEARNBOARD_", "LEARNING_"))
        }
        ours = {
            "LEARNBOARD_HOME": str(root.parent / "home"),
            "CLAUDE_PROJECT_DIR": str(root),
            "HF_HUB_OFFLINE": "1",
        }
        yield root, kept | ours
