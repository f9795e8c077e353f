"""Which files the ledger follows, and which of them are tests."""

from __future__ import annotations

import os

from learnboard_tui.basics.path_names import relative_to
from learnboard_tui.project import STATE_FOLDER, Project

_PROSE_SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc", ".org", ".txt", ".log")
_PROSE_NAMES = tuple("readme license licence changelog changes authors notice copying todo".split())
_BUILD_TEXTS = ("requirements", "constraints", "cmakelists", "conanfile")
_SECRET_SUFFIXES = (".pem", ".key", ".env", ".npmrc", ".pypirc", ".netrc", ".tfvars", ".pgpass", ".htpasswd")
_CODE_SUFFIXES = frozenset(
    """.py .pyi .js .jsx .mjs .cjs .ts .mts .cts .tsx .go .rs .java .kt .scala .c .h .cc .cpp .cxx
    .hpp .cs .rb .php .sh .bash .swift .ex .exs .dart .lua .pl .pm .t""".split()
)
_LITTER_FOLDERS = frozenset(
    """node_modules __pycache__ site-packages .venv venv .tox .git .pytest_cache .mypy_cache
    .ruff_cache .cache .hypothesis .turbo .next .gradle htmlcov .claude .codex .gemini .cursor
    .opencode .github .vscode .idea""".split()
)
_LITTER_ENDINGS = (".pyc", ".o", ".class", ".log", ".tsbuildinfo", ".swp", ".orig", ".bak", "~")
_LITTER_NAMES = (".gitignore", ".gitattributes", ".mcp.json", ".coverage", ".DS_Store", "coverage.out")
_SUPPORT_STEMS = ("conftest", "setup", "setuptests", "settings", "sitecustomize", "build", "bootstrap")
_TEST_ENDINGS = ("_test", "_tests", "_spec", "-test", ".test", ".spec", ".cy", "Test", "Tests", "Spec")
_TEST_FOLDERS = ("test", "tests", "__tests__", "spec", "specs", "e2e", "testdata")


def relative(project: Project, path: str) -> str:
    """The path from the project's root, with forward slashes; empty if it lies outside."""
    return (relative_to(project.root, path) or "").encode("utf-8", "replace").decode()


def is_plain_relative(file: str) -> bool:
    """Whether it is a path that `relative` could have given."""
    return (
        "\0" not in file
        and not {"", ".", ".."} & set(file.replace("\\", "/").split("/"))
        and file[1:3] != ":/"
    )


def suffix_of(file: str) -> str:
    """`.py`; for a file without one, such as Makefile or .bashrc, its name. In lower case."""
    name = file.rpartition("/")[2].lower()
    return os.path.splitext(name)[1] or name


def is_followed(project: Project, file: str) -> bool:
    """Whether the ledger records edits to it: all but prose, git's and our own files, and what is ignored."""
    parts = file.split("/")
    if ".git" in parts or STATE_FOLDER in parts or is_prose(file):
        return False
    if not project.settings.ignore:
        return True
    from fnmatch import fnmatchcase

    # As in .gitignore: a folder stands for all below it, and a bare name matches at any depth.
    starts = ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]
    for pattern in project.settings.ignore:
        bare = pattern.removeprefix("./").strip("/")
        names = starts if "/" in pattern.rstrip("/") else parts
        if any(fnmatchcase(name, each) for name in names for each in (bare, bare.replace("**/", ""))):
            return False
    return True


def is_prose(file: str) -> bool:
    suffix = suffix_of(file)
    if suffix == ".txt" and any(word in file.lower() for word in _BUILD_TEXTS):
        return False
    return suffix in _PROSE_SUFFIXES or suffix in _PROSE_NAMES


def is_code(file: str) -> bool:
    """Whether it is a program's source, as against data and settings."""
    return suffix_of(file) in _CODE_SUFFIXES


def is_litter(file: str) -> bool:
    """Whether it is installed, a tool's output, or the settings of an editor, an agent or git."""
    *folders, name = file.split("/")
    in_litter = STATE_FOLDER in folders or not _LITTER_FOLDERS.isdisjoint(folders)
    return in_litter or name in _LITTER_NAMES or name.endswith(_LITTER_ENDINGS)


def is_support(file: str) -> bool:
    """Whether a runner loads this code by convention, so that no name leads to it."""
    name = file.rpartition("/")[2].lower()
    by_role = any(mark in name for mark in (".config.", ".setup.", "_helper."))
    return by_role or name.partition(".")[0] in _SUPPORT_STEMS or "/migrations/" in f"/{file}"


def holds_secrets(file: str) -> bool:
    """Whether any line of it may be a secret that no pattern would recognise."""
    name = file.rpartition("/")[2].lower()
    if name.startswith(("secrets.", "credentials")):
        return suffix_of(file) in (name, ".json", ".yaml", ".yml", ".toml", ".ini")
    return name.startswith((".env", "id_rsa", "id_ed25519", "id_ecdsa")) or name.endswith(_SECRET_SUFFIXES)


def is_test(file: str) -> bool:
    *folders, name = file.split("/")
    stem = name.rpartition(".")[0]
    return (
        any(folder.lower() in _TEST_FOLDERS or folder.endswith((".Tests", ".Test")) for folder in folders)
        or stem in ("test", "tests")
        or stem.startswith(("test_", "test-"))
        or stem.endswith(_TEST_ENDINGS)
    )
