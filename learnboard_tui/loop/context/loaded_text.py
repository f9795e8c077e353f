"""The instruction files that a client loads by itself, which a briefing need not repeat."""

from __future__ import annotations

import functools
import os
import re

from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.basics.files import stamp
from learnboard_tui.basics.instruction_files import loaded_by, loaded_from_home, read_start, settings_text
from learnboard_tui.config import CLAUDE_MEMORY
from learnboard_tui.notebook.claude_memory import MEMORY_INDEX, claude_memory_folder
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.notebook.model import Entry

_AUTO_MEMORY_LINES, _AUTO_MEMORY_BYTES = 200, 25_000
_SHORTEST = 12
# With one of these settings it is unknown which files load, and a lesson told twice beats one never told.
_CHOOSES_FILES = r'"(?:claudeMdExcludes|instructionFiles|fileName|contextFileName)"\s*:(?!\s*\[\s*\])'


class LoadedText:
    """The text that a client has in its context from the start. For no client, there is none."""

    def __init__(self, project: Project, client: str) -> None:
        texts = _texts(project, client) if client in PROFILES else {}
        self.text = "\n".join(texts.values())
        self.client = client if texts else ""
        self.version = [(path, stamp(path), len(text)) for path, text in texts.items()]

    def holds(self, statement: str) -> bool:
        """Whether it says just that. `Use npm` within `Never use npm` does not count."""
        if not self.text or len(statement) < _SHORTEST:
            return False
        # `fact import` puts a heading or a lead-in before a list's item.
        lead, _, item = statement.partition(": ")
        return self._starts_with(statement) or (bool(item) and self.quotes(lead) and self._starts_with(item))

    def lists(self, lesson: Entry) -> bool:
        """Whether it is one of the client's own memories, and in the part of their index that it loads."""
        if lesson.notebook != CLAUDE_MEMORY:
            return False
        file = re.escape(lesson.id.partition(":")[2])
        return re.search(rf"(?<![\w-]){file}\.md\b", self.text) is not None

    def quotes(self, words: str) -> bool:
        return _plain(words).replace("\n", " ") in self._flat

    def _starts_with(self, statement: str) -> bool:
        wanted = _plain(statement).replace("\n", " ").rstrip(".")
        at = self._flat.find(wanted) if wanted else -1
        if at < 0:
            return False
        before, after = self._lines[max(at - 2, 0) : at], self._lines[at + len(wanted) :][:2]
        # A word or a comma on either side goes on with the sentence, and `~~` strikes it out.
        return not re.match(r"(?:[^\W_]|[,~])[^\n]?\Z", before) and not re.match(r" ?(?:[^\W_]|,)", after)

    @functools.cached_property
    def _lines(self) -> str:
        return _plain(self.text)

    @functools.cached_property
    def _flat(self) -> str:
        return self._lines.replace("\n", " ")


def _plain(text: str) -> str:
    unwrapped = re.sub(r"(?<=[\w,])\n *(?=[a-z])", " ", text.replace("**", ""))
    lines = (" ".join(line.split()) for line in unwrapped.casefold().split("\n"))
    return "\n".join(filter(None, lines))


def _texts(project: Project, client: str) -> dict[str, str]:
    settings = settings_text(client, project.root)
    is_known = not re.search(_CHOOSES_FILES, settings)
    texts = loaded_by(client, project.root) | loaded_from_home(client) if is_known else {}
    if client == "claude":
        # It takes the comments out before the model sees a file.
        texts = {path: re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text) for path, text in texts.items()}
        is_off = re.findall(r'"autoMemoryEnabled"\s*:\s*(\w+)', settings)[:1] == ["false"]
        if not is_off and os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "") in ("", "0"):
            index = os.path.join(claude_memory_folder(project), MEMORY_INDEX)
            texts[index] = "\n".join(read_start(index, _AUTO_MEMORY_BYTES).split("\n")[:_AUTO_MEMORY_LINES])
    return {path: text for path, text in texts.items() if text}
