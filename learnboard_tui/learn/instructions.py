"""Proposing rules from what is already written down for agents."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from learnboard_tui.basics.decoding import text_of
from learnboard_tui.basics.files import is_inside
from learnboard_tui.basics.trust.links import require_own_links
from learnboard_tui.errors import LearnboardError, explain
from learnboard_tui.learn.reflect.files import IN_THE_PROJECT
from learnboard_tui.notebook.claude_memory import claude_memory_folder
from learnboard_tui.notebook.library import Library
from learnboard_tui.project import Project
from learnboard_tui.rules.book import Rules
from learnboard_tui.rules.scope import has_condition, is_neutral, is_struck_out
from learnboard_tui.rules.wording import triggers_in
from learnboard_tui.sessions.scope import reads_history

_MOST_BYTES = 256 << 10
_MOST_FILES = 200
_MANIFESTS = ("package.json", "pyproject.toml", "go.mod", "Cargo.toml", "pubspec.yaml", "Gemfile", "pom.xml")
_LONGEST_STATEMENT = 600
_FRONT_MATTER = re.compile(r"\A---\n(.*?\n)---\n", re.DOTALL)
# The briefing that we wrote, and comments.
_NOT_PROSE = re.compile(
    r"<!-- *learnboard.*?(?:<!--[^>\n]*learnboard[^>\n]*-->|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL
)
# As Cursor, Claude Code and Copilot name the files that a set of instructions is for.
_GLOBS = re.compile(r"^(?:globs|paths|applyTo):(.*(?:\n[ \t-].*)*)", re.MULTILINE)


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


def statements_in(markdown: str, packages: Collection[str] = (), *, is_general: bool = True) -> list[str]:
    """The list items and paragraphs that hold for the whole project: nothing above them narrows them.

    `packages` are the names of the project's parts, in lower case. A title narrows unless it is plainly
    neutral, or is the one title of a file that `is_general`, and so names the project.
    """
    markdown = markdown.replace("\r\n", "\n")
    if front := _FRONT_MATTER.match(markdown):
        if _is_for_some_files(front[1]):
            return []
        markdown = markdown[front.end() :]
    tokens = MarkdownIt().disable("inline").enable("table").parse(_NOT_PROSE.sub("\n\n", markdown))
    found = []
    has_title = is_general and sum(each.type == "heading_open" and each.tag == "h1" for each in tokens) == 1
    # The headings, the paragraph and the items that lead to here: how deep each is, and whether it narrows.
    above: list[tuple[int, bool]] = []
    for opening, token in zip(tokens, tokens[1:], strict=False):  # noqa: RUF007
        if opening.type not in ("heading_open", "paragraph_open"):
            continue
        is_heading = opening.type == "heading_open"
        depth = int(opening.tag[1]) if is_heading else 6 + token.level
        text = " ".join(token.content.replace("**", "").split())
        above = [each for each in above if each[0] < depth]
        is_narrowed = any(narrows for _, narrows in above) or text.partition(":")[0].lower() in packages
        if not is_heading and not is_narrowed and len(text) <= _LONGEST_STATEMENT:
            found.append(text)
        is_title = is_heading or text.endswith(":")
        is_label = is_title or (len(text.split()) <= 2 and not text.endswith("."))
        is_setting = is_label and not is_neutral(text) and not (has_title and depth == 1 and not found)
        above.append((depth, is_setting or _narrows(text, packages, is_title=is_title)))
    return found


def _is_for_some_files(front_matter: str) -> bool:
    if re.search(r"(?m)^alwaysApply: *true", front_matter):
        return False
    globs = "".join(_GLOBS.findall(front_matter))
    return bool(re.search(r"\w", globs)) or (not globs.strip() and "alwaysApply:" in front_matter)


def _narrows(text: str, packages: Collection[str], *, is_title: bool) -> bool:
    """Whether a text limits what stands under it, by a condition or by naming a folder or a package."""
    words = re.findall(r"[\w/*-]+", text.lower())
    names_a_part = any(word in packages or word.rstrip("*").endswith("/") for word in words)
    return has_condition(text) or is_struck_out(text) or (names_a_part and (is_title or len(words) <= 2))
