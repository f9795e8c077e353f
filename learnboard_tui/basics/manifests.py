"""What a project's manifests say that it uses. Nothing is run, and odd content is skipped."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from learnboard_tui.basics.toml_text import parse_toml


class Dependency(NamedTuple):
    """A tool or library that a manifest names."""

    name: str
    version: str = ""
    category: str = "library"
    """`development` for a dependency that is not shipped."""


Reader = Callable[[str], Iterator[Dependency]]

_REQUIREMENT = re.compile(
    r"([A-Za-z0-9][\w.-]{0,80}) ?(?:\[[^\]]{0,200}\])? ?\(?([<>=!~^][^;#)\\]{0,60}|(?=[@;#]|$))"
)


def _table(data: object, *path: str) -> dict[str, Any]:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def _version(spec: object) -> str:
    """A version or a range. Anything else, such as a URL that may hold a token, is left out."""
    spec = spec.get("version") if isinstance(spec, dict) else spec
    text = str(spec).strip().removeprefix("==").strip() if isinstance(spec, str | int | float) else ""
    is_version = len(text) <= 40 and re.fullmatch(r"[\w.*+^~<>=!|, -]*", text) and re.search(r"\d", text)
    return re.sub(r"^v(?=\d)", "", text) if is_version else ""


def _dependencies(table: dict[str, Any], category: str) -> Iterator[Dependency]:
    return (Dependency(name, _version(spec), category) for name, spec in table.items() if not _is_own(spec))


def _is_own(spec: object) -> bool:
    """Whether a dependency is another part of the same repository."""
    if isinstance(spec, dict):
        return "path" in spec
    return str(spec).startswith(("workspace:", "file:", "link:"))


def _requirements(lines: object, category: str) -> Iterator[Dependency]:
    for line in lines if isinstance(lines, list) else ():
        if isinstance(line, str) and (found := _REQUIREMENT.match(" ".join(line[:400].split()))):
            yield Dependency(found[1], _version(found[2].partition(" --")[0]), category)


def _package_json(text: str) -> Iterator[Dependency]:
    data = _table(json.loads(text))
    yield Dependency("Node.js", _version(_table(data, "engines").get("node")), "runtime")
    if manager := re.match(r"(\w+)@([\d.]+)", str(data.get("packageManager"))):
        yield Dependency(manager[1], manager[2], "package manager")
    yield from _dependencies(_table(data, "dependencies"), "library")
    yield from _dependencies(_table(data, "peerDependencies"), "library")
    yield from _dependencies(_table(data, "devDependencies"), "development")


def _pyproject(text: str) -> Iterator[Dependency]:
    data = parse_toml(text)
    project, poetry = _table(data, "project"), _table(data, "tool", "poetry")
    dependencies = dict(_table(poetry, "dependencies"))
    python = dependencies.pop("python", None)
    yield Dependency("Python", _version(project.get("requires-python", python)), "language")
    yield from _requirements(project.get("dependencies"), "library")
    yield from _dependencies(dependencies, "library")
    groups = (*_table(project, "optional-dependencies").values(), *_table(data, "dependency-groups").values())
    for group in (*groups, _table(data, "tool", "uv").get("dev-dependencies")):
        yield from _requirements(group, "development")
    for group in _table(poetry, "group").values():
        yield from _dependencies(_table(group, "dependencies"), "development")
    yield from _dependencies(_table(poetry, "dev-dependencies"), "development")


def _requirements_file(category: str) -> Reader:
    def read(text: str) -> Iterator[Dependency]:
        yield Dependency("Python", "", "language")
        yield from _requirements(text.splitlines(), category)

    return read


def _go_mod(text: str) -> Iterator[Dependency]:
    block = ""
    for line in text.splitlines():
        words = line.partition("//")[0].split()
        if words[-1:] in (["("], [")"]):
            block = words[0] if words[-1] == "(" else ""
            continue
        words = [block, *words] if block else words
        if len(words) == 2 and words[0] == "go":
            yield Dependency("Go", _version(words[1]), "language")
        elif len(words) == 3 and words[0] == "require" and "// indirect" not in line:
            yield Dependency(words[1].strip('"'), _version(words[2]))


def _cargo(text: str) -> Iterator[Dependency]:
    data = parse_toml(text)
    package = {**_table(data, "package"), **_table(data, "workspace", "package")}
    yield Dependency("Rust", _version(package.get("rust-version")), "language")
    yield from _dependencies(_table(data, "workspace", "dependencies"), "library")
    yield from _dependencies(_table(data, "dependencies"), "library")
    for target in _table(data, "target").values():
        yield from _dependencies(_table(target, "dependencies"), "library")
    yield from _dependencies(_table(data, "dev-dependencies"), "development")


def _pinned(name: str, category: str) -> Reader:
    def read(text: str) -> Iterator[Dependency]:
        lines = [line.partition("#")[0].strip() for line in text.splitlines()]
        pin = next(filter(None, lines), "")
        yield Dependency(name, pin if re.fullmatch(r"lts/[\w*]{1,20}", pin) else _version(pin), category)

    return read


# A pinned version comes before a manifest's range, as the first one found is kept.
READERS: dict[str, Reader] = {
    ".nvmrc": _pinned("Node.js", "runtime"),
    ".node-version": _pinned("Node.js", "runtime"),
    ".python-version": _pinned("Python", "language"),
    "package.json": _package_json,
    "pyproject.toml": _pyproject,
    "requirements.txt": _requirements_file("library"),
    "requirements-dev.txt": _requirements_file("development"),
    "go.mod": _go_mod,
    "Cargo.toml": _cargo,
}
LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "package-lock.json": "npm",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "uv.lock": "uv",
    "poetry.lock": "poetry",
}
