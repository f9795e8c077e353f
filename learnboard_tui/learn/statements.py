"""The statements of an instruction file that hold for the whole project."""

from __future__ import annotations

import re
from collections.abc import Collection

from markdown_it import MarkdownIt

from learnboard_tui.rules.scope import has_condition, is_struck_out

_LONGEST_STATEMENT = 600
_FRONT_MATTER = re.compile(r"\A---\n(.*?\n)---\n", re.DOTALL)
# The briefing that we wrote, and comments.
_NOT_PROSE = re.compile(
    r"<!-- *learnboard.*?(?:<!--[^>\n]*learnboard[^>\n]*-->|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL
)
# As Cursor, Claude Code and Copilot name the files that a set of instructions is for.
_GLOBS = re.compile(r"^(?:globs|paths|applyTo):(.*(?:\n[ \t-].*)*)", re.MULTILINE)
# A system, a stage or a side of the project, or advice that is not today's.
_SETTING = (
    r"\b(?:windows|mac(?:os)?|os ?x|linux|ubuntu|wsl2?|powershell|ios|android|ci|prod(?:uction)?|staging"
    r"|(?:front|back)[- ]?end|mobile|legacy|deprecated|obsolete|no longer|only)\b"
    r"|윈도우|리눅스|안드로이드|운영 (?:환경|서버)|프로덕션|스테이징|프[론런]트엔드|백엔드|레거시|전용"
)


def statements_in(markdown: str, packages: Collection[str] = ()) -> list[str]:
    """Its list items and paragraphs, each on one line, but for those that something above them narrows.

    `packages` are the names of the project's parts, in lower case.
    """
    markdown = markdown.replace("\r\n", "\n")
    if front := _FRONT_MATTER.match(markdown):
        if _is_for_some_files(front[1]):
            return []
        markdown = markdown[front.end() :]
    tokens = MarkdownIt().disable("inline").enable("table").parse(_NOT_PROSE.sub("\n\n", markdown))
    found = []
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
        # A file's title may name the whole project, as "Shop backend" does.
        find = re.match if depth == 1 else re.search
        is_setting = (is_title or len(text.split()) <= 2) and bool(find(_SETTING, text.lower()))
        above.append((depth, is_setting or _narrows(text, packages, is_title=is_title)))
    return found


def _is_for_some_files(front_matter: str) -> bool:
    if re.search(r"(?m)^alwaysApply: *true", front_matter):
        return False
    globs = "".join(_GLOBS.findall(front_matter))
    return bool(re.search(r"\w", globs)) or (not globs.strip() and "alwaysApply:" in front_matter)


def _narrows(text: str, packages: Collection[str], *, is_title: bool) -> bool:
    """A title narrows also by naming a folder or a package."""
    words = re.findall(r"[\w/*-]+", text.lower())
    names_a_part = any(word in packages or word.rstrip("*").endswith("/") for word in words)
    return has_condition(text) or is_struck_out(text) or (names_a_part and (is_title or len(words) <= 2))
