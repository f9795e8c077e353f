"""The statements of an instruction file that hold for the whole project."""

from __future__ import annotations

import re
from collections.abc import Collection

from markdown_it import MarkdownIt

from learnboard_tui.rules.scope import has_condition, is_neutral, is_struck_out

_LONGEST_STATEMENT = 600
_FRONT_MATTER = re.compile(r"\A---\n(.*?\n)---\n", re.DOTALL)
# The briefing that we wrote, and comments.
_NOT_PROSE = re.compile(
    r"<!-- *learnboard.*?(?:<!--[^>\n]*learnboard[^>\n]*-->|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL
)
# As Cursor, Claude Code and Copilot name the files that a set of instructions is for.
_GLOBS = re.compile(r"^(?:globs|paths|applyTo):(.*(?:\n[ \t-].*)*)", re.MULTILINE)


def statements_in(markdown: str, packages: Collection[str] = (), *, is_general: bool = True) -> list[str]:
    """Its list items and paragraphs, each on one line, but for those that something above them narrows.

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
