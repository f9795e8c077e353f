"""Checking that a quote stands in what the person typed, or in an instruction file."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Sequence

from learnboard_tui.basics.text import encodable, one_line
from learnboard_tui.errors import LearnboardError
from learnboard_tui.learn.reflect.files import read_instructions
from learnboard_tui.learn.reflect.reading import TypedPrompt
from learnboard_tui.learn.reflect.store import Quote
from learnboard_tui.project import Project
from learnboard_tui.secrets import find_secret, redact

_LONGEST = 600
# In bytes, as two Korean syllables say as much as a short English word.
_SHORTEST = 6
_SHORTEST_ID = 6
_CUT = re.compile(r"…|\.\.\.")
# Models straighten quotation marks, and leave out Markdown's.
_MARKS = "'\"‘’“”`*"


class QuoteChecker:
    """Finds an agent's quotes. What it returns are the source's own words, never the agent's copy."""

    def __init__(self, project: Project, prompts: Sequence[TypedPrompt]) -> None:
        self._project = project
        self._sessions: dict[str, list[TypedPrompt]] = {}
        for prompt in prompts:
            self._sessions.setdefault(prompt.session.id, []).append(prompt)

    def checked(self, given: object) -> Quote:
        """The quote that an agent gave, as found in its source. A LearnboardError says why it was not."""
        fields = given if isinstance(given, dict) else {}
        text, session, file = (fields.get(key) for key in ("text", "session", "file"))
        if not isinstance(text, str) or not isinstance(session or file, str):
            raise LearnboardError(
                'a quote is {"session": ID, "text": WORDS} or {"file": PATH, "text": WORDS}'
            )
        if len(text) > 4 * _LONGEST:
            raise LearnboardError("it is too long; quote only the sentence that carries the instruction")
        if kind := find_secret(text):
            raise LearnboardError(f"it seems to hold {kind}; quote the words around that")
        name = encodable(str(session or file).strip())
        return self._in_session(name, text) if session else self._in_file(name, text)

    def _in_session(self, name: str, text: str) -> Quote:
        named = [name] if name in self._sessions else []
        if not named and len(name) >= _SHORTEST_ID:
            named = [each for each in self._sessions if each.startswith(name) or each.endswith(name)]
        if not named:
            raise LearnboardError(
                f"this project has no session {one_line(name, 40)}; copy the id from its heading"
            )
        # The latest, since that tells whether a lesson had to be said again.
        for prompt in (prompt for each in named for prompt in reversed(self._sessions[each])):
            if found := _find(text, prompt.text):
                session = prompt.session
                return Quote(found, session.id, float(prompt.time), "", prompt.key, session.cwd, session.root)
        if len(text.strip().encode()) < _SHORTEST:
            raise LearnboardError("it is too short to show anything")
        raise LearnboardError(
            f"the person did not type that in session {one_line(name, 40)}; copy their words"
        )

    def _in_file(self, name: str, text: str) -> Quote:
        root = self._project.root
        found = _find(text, redact(read_instructions(self._project, name)))
        if not found:
            raise LearnboardError(f"{one_line(name, 80)} does not say that; copy its words")
        return Quote(found, file=os.path.relpath(os.path.join(root, name), root).replace(os.sep, "/"))


def is_same_sighting(one: Quote, other: Quote) -> bool:
    """Whether two quotes count as one: they are of one prompt, or of one passage in a file."""
    if one.file:
        return one.file == other.file and (one.text in other.text or other.text in one.text)
    return (one.session, one.time) == (other.session, other.time)


def _find(quote: str, source: str) -> str:
    """The source's words for a quote, whatever their case and spacing; empty if it has none.

    What a quote skips with an ellipsis is put back, since it could be a "not".
    """
    source = one_line(unicodedata.normalize("NFC", source))
    places = [at for at, character in enumerate(source) if character not in _MARKS]
    plain = "".join(source[at] for at in places)
    wanted = one_line(unicodedata.normalize("NFC", quote)).translate(dict.fromkeys(map(ord, _MARKS)))
    pieces = [piece for each in _CUT.split(wanted) if (piece := each.strip())]
    if not pieces or (max(len(each.encode()) for each in pieces) < _SHORTEST and wanted != plain):
        return ""
    spans: list[tuple[int, int]] = []
    position = 0
    for piece in pieces:
        pattern = re.escape(piece.removesuffix(".")) + (r"\.?" if piece.endswith(".") else "")
        match = re.compile(pattern, re.IGNORECASE).search(plain, position)
        if not match or not match.group():
            return ""
        position = match.end()
        spans.append(_with_marks(source, places[match.start()], places[position - 1] + 1))
    whole = source[min(start for start, _ in spans) : max(end for _, end in spans)]
    if len(whole) > _LONGEST:
        whole = " … ".join(source[start:end] for start, end in spans)
    return one_line(redact(whole), _LONGEST)


def _with_marks(source: str, start: int, end: int) -> tuple[int, int]:
    return len(source[:start].rstrip(_MARKS)), len(source) - len(source[end:].lstrip(_MARKS))
