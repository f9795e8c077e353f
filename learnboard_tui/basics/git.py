"""Asking git a question that can go unanswered, without running any program that a repository names."""

from __future__ import annotations

import io
import os
import subprocess
import sys
from collections.abc import Sequence

PATIENT_SECONDS = 20
_SETTINGS = {
    "core.fsmonitor": "",
    "core.hooksPath": os.devnull,
    "log.showSignature": "false",
    "diff.autoRefreshIndex": "false",
    "diff.submodule": "short",
    # A clone can hold a folder that looks like a bare repository, with a config of its own.
    "safe.bareRepository": "explicit",
}
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    # A missing object would be fetched, by a command that the config names.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
}
# Git hands these to a merge driver or a hook, where they hold only in the folder that it starts them in.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_CONFIG")
_NO_DRIVERS = ("--no-ext-diff", "--no-textconv")
_NO_SUBMODULES = ("--ignore-submodules=dirty",)
_FLAGS = {
    **dict.fromkeys(("diff", "diff-files", "diff-index"), _NO_DRIVERS + _NO_SUBMODULES),
    **dict.fromkeys(("log", "show", "diff-tree"), _NO_DRIVERS),
    **dict.fromkeys(("blame", "grep"), ("--no-textconv",)),
    "status": _NO_SUBMODULES,
}
_RUN_NO_FILTER = tuple(
    "config log rev-parse symbolic-ref rev-list cat-file check-ignore ls-tree merge-base".split()
)


def ask_git(
    folder: str, *arguments: str, timeout: float, given: bytes = b"", also_fine: int = 0
) -> bytes | None:
    """What git printed, `given` that input; None if it failed, is not installed or took too long."""
    at = next(
        (n for n, word in enumerate(arguments) if word[:1] != "-" and arguments[n - 1] not in ("-c", "-C")), 0
    )
    command = arguments[at]
    settings = dict(_SETTINGS)
    if command not in _RUN_NO_FILTER:
        filters = _own_filters(folder, timeout)
        if filters is None:
            return None
        settings |= dict.fromkeys(filters, "")
    words = [*arguments[: at + 1], *_FLAGS.get(command, ()), *arguments[at + 1 :]]
    return _run(folder, words, settings, timeout, given, also_fine)


def git_says(folder: str, *arguments: str) -> str | None:
    """`ask_git` for what can wait: the answer as text, without its last line end."""
    answer = ask_git(folder, *arguments, timeout=PATIENT_SECONDS)
    return None if answer is None else os.fsdecode(answer).removesuffix("\n")


def read_blobs(folder: str, names: Sequence[str], *, timeout: float) -> list[bytes | None]:
    """The content of each, such as `HEAD:./name`; None for one that git does not have."""
    if not names:
        return []
    given = b"".join(os.fsencode(name).replace(b"\n", b"?") + b"\n" for name in names)
    answer = io.BytesIO(ask_git(folder, "cat-file", "--batch", timeout=timeout, given=given) or b"")
    blobs: list[bytes | None] = []
    for _ in names:
        header = answer.readline().split()
        content = answer.read(int(header[-1]) + 1)[:-1] if header and header[-1].isdigit() else None
        blobs.append(content if header[1:2] == [b"blob"] else None)
    return blobs


def _own_filters(folder: str, timeout: float) -> list[str] | None:
    """The repository's settings for filters, which git runs when it reads a working file."""
    listed = _run(folder, ["config", "--list", "--name-only", "--show-scope", "-z"], _SETTINGS, timeout, b"")
    if listed is None:
        return None
    fields = os.fsdecode(listed).split("\0")
    pairs = zip(fields[::2], fields[1::2], strict=False)
    return [name for scope, name in pairs if name.startswith("filter.") and scope in ("local", "worktree")]


def _run(
    folder: str, words: list[str], settings: dict[str, str], timeout: float, given: bytes, also_fine: int = 0
) -> bytes | None:
    program = _installed_git()
    # `-c` would end the name at its `=`, and leave that filter on.
    if program is None or any("=" in name for name in settings):
        return None
    options = [word for name, value in settings.items() for word in ("-c", f"{name}={value}")]
    try:
        done = subprocess.run(
            [program, "--no-pager", *options, *words],
            cwd=folder,
            env={name: value for name, value in os.environ.items() if name not in _INHERITED} | _ENVIRONMENT,
            input=given,
            capture_output=True,
            timeout=timeout,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode in (0, also_fine) else None


def _installed_git() -> str | None:
    """Git's program. Never one in the project, where Windows and a relative PATH would look first."""
    name = "git.exe" if sys.platform == "win32" else "git"
    paths = (os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)
