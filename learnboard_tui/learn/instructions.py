"""Proposing rules from what is already written down for agents."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from learnboard_tui.basics.decoding import text_of
from learnboard_tui.basics.files import is_inside
from learnboard_tui.basics.trust.links import require_own_links
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.learn.reflect.files import IN_THE_PROJECT
from learnboard_tui.learn.statements import statements_in
from learnboard_tui.notebook.claude_memory import claude_memory_folder
from learnboard_tui.notebook.library import Library
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.wording import triggers_in
from learnboard_tui.sessions.scope import reads_history

_MOST_BYTES = 256 << 10
_MOST_FILES = 200
_MANIFESTS = ("package.json", "pyproject.toml", "go.mod", "Cargo.toml", "pubspec.yaml", "Gemfile", "pom.xml")


class InstructionsRead(NamedTuple):
    """What came of reading the notebook and the instruction files."""

    files: list[str]
    proposed: int
    """New in review."""
    problems: list[str]


def propose_rules(project: Project) -> InstructionsRead:
    """Put a rule in review for each statement that gives a trigger. None is ever proposed twice."""
    files: list[str] = []
    problems: list[str] = []
    snapshot = Library(project).read()
    files += [os.path.basename(snapshot.path)] if snapshot.exists else []
    files += [each.name for each in snapshot.notebooks[1:] if each.exists]
    problems += [each.problem for each in snapshot.notebooks if each.problem]
    statements = [(each.text, f"the notebook {each.notebook}".strip(), each.id) for each in snapshot.lessons]
    packages = _packages(project.root)
    for name, path, folder in list(_instruction_files(project))[:_MOST_FILES]:
        if not is_inside(str(path), folder):
            problems.append(f"{name} was skipped: it is a link that leads out of its folder.")
            continue
        try:
            require_own_links(project.root, str(path))
            with path.open("rb") as file:
                text = text_of(file.read(_MOST_BYTES))
        except (LearnboardError, OSError) as error:
            problems.append(f"{name} was skipped: {explain(error)}")
            continue
        files.append(name)
        is_general = path.stem.lower().startswith(
            ("agents", "claude", "gemini", "copilot", "memory", ".cursor")
        )
        statements += [(each, name, "") for each in statements_in(text, packages, is_general=is_general)]
    rules, proposed = Rules(project), 0
    for text, source, lesson in statements:
        for trigger in triggers_in(text):
            try:
                if rules.propose(text, trigger, source, lesson) is not None:
                    proposed += 1
            except LearnboardError as error:
                problems.append(f"A rule from {source} was skipped: {error}")
    return InstructionsRead(files, proposed, list(dict.fromkeys(problems)))


def _packages(root: str) -> set[str]:
    """The names of the folders near the top that are packages of their own."""
    places = [f"{folders}/{name}" for folders in ("*", "*/*") for name in _MANIFESTS]
    found = [path for place in places for path in glob.glob(place, root_dir=root)]
    own = [
        Path(path).parent.name.lower() for path in found if not path.startswith(("node_modules", "vendor"))
    ]
    return set(own) - {os.path.basename(root).lower()}


def _instruction_files(project: Project) -> Iterator[tuple[str, Path, str]]:
    """Each instruction file's name and path, and the folder that it must lie in."""
    root = Path(project.root)
    for pattern in IN_THE_PROJECT:
        for path in sorted(filter(Path.is_file, root.glob(pattern))):
            yield path.relative_to(root).as_posix(), path, project.root
    if reads_history(project) and not project.is_sandbox:
        memory = Path(claude_memory_folder(project))
        for path in sorted(filter(Path.is_file, memory.glob("*.md"))):
            yield f"Claude Code's memory ({path.name})", path, str(memory)
