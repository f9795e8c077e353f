"""Files that are not a list of lessons: one lesson with front matter, or a guide that has a few in it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from learnboard_tui.notebook.markdown.outline import Section
from learnboard_tui.notebook.parsing.aliases import Aliases

_MEMORY_TYPE = re.compile(r"(?m)^ *+type: *+[\"']?(?:feedback|user|project|reference|lesson)\b")
_SOLUTION_KEY = re.compile(r"(?m)^(?:problem(?:_type)?|root_cause|symptoms?|resolution_type|applies_when):")
_GUIDE_NAME = re.compile(
    r"(?i)\W*(?:(?:claude|agents?|gemini)(?:\.local)?\.md\b|(?:claude|agents|gemini)$"
    r"|(?:copilot|agent|project|repository)[ -](?:instructions|guide(?:lines)?)\b)"
)
_ADDRESSES_AGENT = r"(?i)\b(?:guidance|instructions) (?:to|for) (?:claude|codex|gemini|ai |coding )"


def front_matter(lines: list[str]) -> int:
    """How many lines it takes, with any blank ones before it."""
    filled = [(number, line.rstrip()) for number, line in enumerate(lines[:200], 1) if line.strip()]
    if len(filled) < 3 or filled[0][1] != "---" or not re.match(r"[\w-]{1,40}:", filled[1][1]):
        return 0
    return next((number for number, line in filled[2:] if line in ("---", "...")), 0)


def is_one_lesson(
    lines: list[str],
    root: Section,
    aliases: Aliases,
    *,
    has_lessons: bool,
    has_added: Callable[[Section], bool],
) -> bool:
    """Whether it is an agent's memory file, or the write-up of one solution."""
    matter, top = "\n".join(lines[: front_matter(lines)]), _top(root)
    if _MEMORY_TYPE.search(matter):
        return True
    if _SOLUTION_KEY.search(matter) and not has_added(top):
        return True
    if not matter or top.kind == "lesson" or aliases.is_group(top.title):
        return False
    if re.search(r"(?m)^title:", matter) and not any(each.is_dated for each in top.children):
        known = sum(aliases.is_field(each.title) for each in top.children)
        others = sum(not (each.kind or aliases.is_field(each.title)) for each in top.children)
        if known >= max(2, others) and not has_added(top):
            return True
    return re.search(r"(?m)^description:", matter) is not None and not (root.children and has_lessons)


def is_guide(lines: list[str], root: Section, path: str, aliases: Aliases) -> bool:
    """Whether it tells an agent about the project, by its name, its opening or most of its sections."""
    top = _top(root)
    if aliases.names_lessons(top.title):
        return False
    if _GUIDE_NAME.match(top.heading) or _GUIDE_NAME.match(os.path.basename(path)):
        return bool(top.children)
    if any(re.search(_ADDRESSES_AGENT, lines[block.start][:200]) for block in top.blocks[:2]):
        return bool(top.children)
    topics = sum(aliases.is_guide_topic(each.title) for each in top.children)
    if any(each.kind == "lesson" for each in (*top.children, *root.children[1:])) and (
        topics >= 3 or top.title.casefold() == "instructions"
    ):
        return True
    plain = sum(aliases.names_project(each.title) for each in top.children)
    return plain >= 2 and topics >= 3 and 4 * topics >= len(top.children)


def _top(root: Section) -> Section:
    return next((each for each in reversed(root.children) if each.is_title), root)
