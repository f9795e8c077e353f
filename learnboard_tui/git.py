"""Asking git a question that can go unanswered."""

from __future__ import annotations

import subprocess


def ask_git(folder: str, *arguments: str, timeout: float, given: bytes = b"") -> bytes | None:
    """What git printed, `given` that input; None if it failed, is not installed or took too long."""
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, input=given, capture_output=True, timeout=timeout
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout
