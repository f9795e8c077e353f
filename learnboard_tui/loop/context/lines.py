"""Stored text as an agent gets it: one line an entry, with secrets masked."""

from __future__ import annotations

from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.text import counted, one_line, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from learnboard_tui.memory.stores.hook_reader import QuickFact
    from learnboard_tui.notebook.model import Entry

LONGEST = 600
SHORT_STORY = 160
LONGEST_ID = 300
_LONGEST_SCOPE = 40
_ANY_LESSON = ("general", "learn", "lesson", "교훈", "배운")
# Enough past a cut that a secret which straddles it is still seen whole.
_SECRET_MARGIN = 20_000
_RETIRED = (
    "superseded",
    "obsolete",
    "deprecated",
    "outdated",
    "rejected",
    "retired",
    "wont",
    "won't",
    "폐기",
)


def data_line(text: str, limit: int = LONGEST) -> str:
    from learnboard_tui.loop.context.gist import cut

    return cut(_harmless(_masked(text[: limit + _SECRET_MARGIN])), limit)


def is_retired(lesson: Entry) -> bool:
    """Whether a lesson is struck out or marked as no longer true, so that no agent is told it."""
    text = lesson.text
    struck = text.startswith("~~") and text.rstrip(". ").endswith("~~")
    return struck or (bool(lesson.status) and lesson.status.strip("*`").casefold().startswith(_RETIRED))


def lesson_key(lesson: Entry) -> str:
    """Stands for a lesson that an agent was shown. It changes with the text, so a correction is shown too."""
    return digest(lesson.text, lesson.body)


def about_this_project(lesson: Entry) -> str:
    """The text whose files should be here. The user's own lessons name those of any project."""
    return "" if lesson.is_personal else lesson.search_text


def lesson_line(
    lesson: Entry, sessions: int | None, limit: int = LONGEST, remarks: Sequence[str] = ()
) -> str:
    return labelled(lesson.id, [*standing(lesson, sessions), *remarks], entry_text(lesson, limit))


def standing(lesson: Entry, sessions: int | None) -> list[str]:
    scope = scope_of(lesson)
    where = data_line(scope, _LONGEST_SCOPE) if scope else ""
    uses = counted(sessions, "session") if sessions else ""
    return list(filter(None, (where, lesson.confidence, uses)))


def scope_of(lesson: Entry) -> str:
    """The heading or tag that a lesson was written to be read with, such as "Windows" or "What fails"."""
    name = lesson.category.casefold()
    is_filed_by_field = lesson.shape != "bullet" and lesson.value("category")
    says_nothing = name in lesson.text.casefold() or any(word in name for word in _ANY_LESSON)
    return "" if is_filed_by_field or says_nothing else lesson.category


def labelled(entry_id: str, remarks: Sequence[str], text: str) -> str:
    """An entry's line: its id, remarks and text. Only `text` must be masked already."""
    label = f"({one_line(', '.join(remarks), 240)}) " if remarks else ""
    name = entry_id if entry_id.isalnum() and len(entry_id) < 12 else data_line(entry_id, LONGEST_ID)
    return f"- [{name}] {label}{text}"


def entry_text(entry: Entry, limit: int = LONGEST, story: int = LONGEST) -> str:
    """The title, what to do, and at most `story` characters of the rest."""
    from learnboard_tui.loop.context.gist import gist

    # A table's cell holds the details of a lesson that was moved there.
    title, _, details = entry.text.partition("\n\n")
    extras = (f"**{name}**: {value}" for name, value in entry.extras)
    body = "\n\n".join([details, *extras, entry.body]).strip()
    known = [name for name, role in zip(entry.names, entry.roles, strict=True) if role]
    title, body = (printable(_masked(text[:_SECRET_MARGIN])) for text in (title, body))
    return _harmless(gist(title, body, known, limit, story))


def is_worth_telling(tool: Entry) -> bool:
    """A bare name and version is in the manifest. Which package manager or host to use is not."""
    words = [word for word in tool.text.split() if any(map(str.isalpha, word.lstrip("v")))]
    return bool(_notes_of(tool)) or len(words) > 1 or tool.category in ("package manager", "host")


def _notes_of(tool: Entry) -> str:
    return "; ".join(value for _, value in tool.extras if value != tool.value("version")).replace("<br>", " ")


def tool_line(tool: Entry, limit: int = LONGEST) -> str:
    version, notes = tool.value("version"), _notes_of(tool)
    return "- " + data_line(f"{tool.text} {version}".strip() + (f": {notes}" if notes else ""), limit)


def fact_line(fact: QuickFact, limit: int = LONGEST) -> str:
    remarks = [fact.scope] if fact.scope != "project" else []
    remarks += [f"stale, so verify it: {'; '.join(fact.changes[:2])}"] if fact.stale else []
    remarks += [later_remark(fact.newer)] if fact.newer else []
    return labelled(fact.id, [data_line(each, 160) for each in remarks], data_line(fact.text, limit))


def later_remark(later_id: str) -> str:
    return f"the newer {later_id} differs"


def _masked(text: str) -> str:
    from learnboard_tui.secrets import redact

    return redact(text)


def _harmless(text: str) -> str:
    """One line, in which nothing can pass for a marker of the block that `brief --write` keeps."""
    return one_line(text).replace("<!-- learnboard:", "<!- learnboard:")
