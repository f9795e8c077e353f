"""What the name of a task or a script says about its work."""

from __future__ import annotations

import posixpath

_TASK_KINDS = {
    **dict.fromkeys(("test", "tests", "spec", "specs", "unittest", "pytest", "runtests", "e2e"), "test"),
    **dict.fromkeys(("verify", "check", "checks", "coverage", "jest", "vitest"), "test"),
    **dict.fromkeys(("lint", "typecheck", "type", "types", "mypy", "vet", "clippy", "eslint"), "lint"),
    **dict.fromkeys(("linters", "typing", "ruff", "flake8", "pylint", "pyright", "style"), "lint"),
    **dict.fromkeys(("build", "compile", "assemble", "package", "all", "tsc", "classes"), "build"),
}
_NOT_CHECKING = frozenset(
    """watch dev serve format fmt prettier clean update deploy docker setup install seed create
    generate gen make data docs image add remove""".split()
)
_CHORES = tuple("run start stop up down migrate logs shell release publish init deps".split())
_SCRIPT_SUFFIXES = ("", ".sh", ".py", ".rb", ".js", ".mjs", ".cjs", ".ts", ".php", ".pl", ".t", ".out")
_WINDOWS_SUFFIXES = (".ps1", ".bat", ".cmd", ".exe")


def kind_of_script(path: str) -> str:
    folder, name = posixpath.split(path)
    stem, suffix = posixpath.splitext(name)
    if suffix not in _SCRIPT_SUFFIXES + _WINDOWS_SUFFIXES or folder.endswith("/bin") or folder == "/bin":
        return ""
    if suffix == ".t" or stem.startswith("test_") or stem.endswith(("_test", ".test", "_spec", ".spec")):
        return "test"
    # `check_prices.py` is as likely to be an experiment as a check.
    return kind_of_name(stem) if set(_parts(stem)) <= {*_TASK_KINDS, "run", "unit", "integration"} else ""


def kind_of_name(name: str) -> str:
    parts = _parts(name)
    if _NOT_CHECKING.intersection(parts):
        return ""
    kinds = {_TASK_KINDS.get(part) for part in parts}
    if "compile" in parts:
        return "build"
    return next((kind for kind in ("lint", "test", "build") if kind in kinds), "")


def _parts(name: str) -> list[str]:
    """The words of `test:unit`, `type-check` or `testDebugUnitTest`."""
    spaced = (f" {char}" if char.isupper() else char if char.isalnum() else " " for char in name)
    return "".join(spaced).lower().split()


def is_chore(task: str) -> bool:
    """Whether a make target does something other than build or check."""
    return any(part in _NOT_CHECKING or part in _CHORES for part in _parts(task))
