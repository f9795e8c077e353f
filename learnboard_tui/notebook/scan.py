"""Proposing tools for the notebook, from the project's manifests and the user's SSH config."""

from __future__ import annotations

import contextlib
import glob
import itertools
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence

from learnboard_tui.basics.decoding import read_text
from learnboard_tui.basics.files import is_inside, write_atomic
from learnboard_tui.basics.manifests import LOCK_FILES, READERS, Dependency
from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.model import Entry, FoundTool
from learnboard_tui.project import STATE_FOLDER, make_private_dir

_KNOWN = {
    "language": "typescript",
    "framework": """react react-native next vue nuxt svelte @sveltejs/kit @angular/core solid-js astro
        express fastify koa hono @nestjs/core electron expo tailwindcss django flask fastapi starlette
        litestar textual streamlit torch tensorflow celery gin echo fiber chi cobra axum actix-web
        rocket tokio tauri bevy leptos""",
    "testing": """jest vitest mocha cypress playwright @playwright/test pytest hypothesis tox nox
        testify criterion""",
    "tooling": """vite webpack esbuild rollup turbo eslint prettier @biomejs/biome prisma ruff mypy
        pyright black""",
}
_CATEGORY = {name: category for category, names in _KNOWN.items() for name in names.split()}
_ORDER = ("language", "runtime", "package manager", "framework", "testing", "tooling", "library", "host")
_TICKED_LIBRARIES = 12
_MAX_FOLDERS = 40
_MAX_INCLUDES = 16
_INCLUDE = re.compile(r"(?m)^(?:-r|--requirement)[ =]{0,4}([\w./-]{1,200}\.txt)\b")
_NOT_PARTS = ("node_modules", "vendor", "target", "dist", "build", "venv", "examples", "tests", "fixtures")
_RECORD = "scanned-tools.json"


def scan_tools(
    root: str, known: Sequence[Entry] = (), *, problems: list[str] | None = None
) -> list[FoundTool]:
    """The tools found, each set against those `known` to the notebook. Unreadable manifests go to `problems`.

    Hosts come unticked, as the notebook gets committed. So does a tool that the user has removed, or whose
    version they have edited, since an earlier scan.
    """
    found: dict[str, FoundTool] = {}
    libraries = 0
    for origin, use in _uses(root, [] if problems is None else problems):
        key = _key(use.name)
        if key in found:
            if use.version and not found[key].version:
                found[key] = found[key]._replace(version=use.version, origin=origin)
        elif re.fullmatch(r"[\w@][\w@./+-]{0,120}", use.name) and not use.name.startswith("@types/"):
            # A Go module goes by its last part.
            short = re.sub(r"^[\w-]+\.\w+/(?:[^/]+/)*?([^/]+)(?:/v\d+)?$", r"\1", use.name.lower())
            category = _CATEGORY.get(short, use.category)
            if category == "library":
                libraries += 1
            ticked = category != "development" and (category != "library" or libraries <= _TICKED_LIBRARIES)
            shown = category.replace("development", "library")
            found[key] = FoundTool(use.name, use.version, shown, origin, ticked)
    hosts = (FoundTool(alias, "", "host", "~/.ssh/config", False) for alias in ssh_hosts())
    tools = [*found.values(), *(host for host in hosts if _key(host.name) not in found)]
    earlier = _earlier_scan(root)
    compared = [_compared(tool, known, earlier) for tool in tools]
    return sorted(compared, key=lambda tool: _ORDER.index(tool.category))


def ssh_hosts() -> list[str]:
    """The aliases on `Host` lines. No other setting is kept, and no key file is opened."""
    folder = os.path.expanduser("~/.ssh")
    waiting = [os.path.join(folder, "config")]
    seen: set[str] = set()
    aliases: dict[str, None] = {}
    while waiting and len(seen) < 64:
        path = waiting.pop(0)
        is_key = re.search(r"^id_|\.(?:pem|key|pub|ppk)$", os.path.basename(path))
        if path in seen or is_key or os.path.exists(path + ".pub"):
            continue
        seen.add(path)
        for line in read_text(path).splitlines():
            keyword, *names = re.split(r"[\s=]+", line.partition("#")[0].replace('"', "").strip())
            if keyword.lower() == "host":
                aliases |= dict.fromkeys(name for name in names if re.fullmatch(r"\w[\w.@-]{0,80}", name))
            elif keyword.lower() == "include":
                patterns = (os.path.join(folder, os.path.expanduser(name)) for name in names)
                waiting += [file for pattern in patterns for file in sorted(glob.glob(pattern))]
    return list(aliases)


def listed_tool(name: str, known: Iterable[Entry]) -> Entry | None:
    """The notebook's entry for a tool, which may go on with a version or a note."""
    return next((entry for entry in known if _key(_first_word(entry.text)) == _key(name)), None)


def remember_scan(root: str, tools: Iterable[FoundTool]) -> None:
    """Note what a scan wrote, by which the next one can tell the user's edits."""
    record = _earlier_scan(root) | {_key(tool.name): tool.version for tool in tools}
    with contextlib.suppress(OSError, LearnboardError):
        path = os.path.join(make_private_dir(os.path.join(root, STATE_FOLDER)), _RECORD)
        write_atomic(path, json.dumps(record).encode(), private=True, durable=False)


def _earlier_scan(root: str) -> dict[str, object]:
    try:
        record = json.loads(read_text(os.path.join(root, STATE_FOLDER, _RECORD)) or "{}")
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def _compared(tool: FoundTool, known: Sequence[Entry], earlier: dict[str, object]) -> FoundTool:
    listed = listed_tool(tool.name, known)
    if listed is None:
        return tool._replace(ticked=tool.ticked and _key(tool.name) not in earlier)
    if "version" not in listed.roles or tool.version in ("", listed.value("version")):
        return tool._replace(state="listed", ticked=False)
    return tool._replace(state="changed", ticked=listed.value("version") == earlier.get(_key(tool.name), ""))


def _uses(root: str, problems: list[str]) -> Iterator[tuple[str, Dependency]]:
    for folder in _folders(root):
        for name, reader in READERS.items():
            for path, text in _manifests(os.path.join(folder, name), root):
                origin = os.path.relpath(path, root).replace(os.sep, "/")
                try:
                    yield from [(origin, use) for use in reader(text)]
                except (ValueError, RecursionError) as error:
                    problems.append(f"{origin} was skipped, as it cannot be parsed: {error}")
        for name, manager in LOCK_FILES.items():
            if os.path.isfile(os.path.join(folder, name)):
                yield name, Dependency(manager, "", "package manager")


def _manifests(first: str, root: str) -> Iterator[tuple[str, str]]:
    """A manifest's path and text, then those of the requirements files that it includes."""
    paths = [first]
    for path in itertools.islice(paths, _MAX_INCLUDES):
        if os.path.isfile(path) and is_inside(path, root):
            text = read_text(path)
            yield path, text
            names = _INCLUDE.findall(text) if path.endswith(".txt") else ()
            included = (os.path.normpath(os.path.join(os.path.dirname(path), name)) for name in names)
            paths += [each for each in included if each not in paths[:_MAX_INCLUDES]]


def _folders(root: str) -> list[str]:
    """The root, and the parts of a monorepo."""
    patterns = ("*", "packages/*", "apps/*", "crates/*", "services/*")
    parts = [part for pattern in patterns for part in sorted(glob.glob(pattern + "/", root_dir=root))]
    wanted = [part for part in parts if part.rstrip("/\\") not in _NOT_PARTS]
    return [root, *(os.path.join(root, part) for part in wanted[:_MAX_FOLDERS])]


def _first_word(text: str) -> str:
    return next(iter(text[:200].replace("`", " ").replace("*", " ").split()), "").strip(":,[]")


def _key(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.casefold()).replace("node-js", "node")
