"""Recognising a heading, column or label by name, with the user's own aliases first."""

from __future__ import annotations

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable, Mapping

from learnboard_tui.notebook.parsing import vocabulary

_BRACKETED = re.compile(r"\([^()]*\)")
_NOT_WORD = re.compile(r"[\W_]+")
_QUALIFIERS = frozenset(("that", "which", "to", "we", "i", "learned", "learnt"))
_PARTS = re.compile(r"[()/|]| [-—–] ")


def fold(name: str) -> str:
    """A name without case, spacing, emphasis, emoji or leading number."""
    name = unicodedata.normalize("NFKC", name[:120]).casefold().replace("&", "and")
    return _NOT_WORD.sub("", name).lstrip("0123456789") or name.strip(" *`")


def index_of(groups: Mapping[str, str]) -> dict[str, str]:
    """From each folded word to the name of its group."""
    return {fold(word): name for name, group in groups.items() for word in vocabulary.listed(group)}


@functools.lru_cache(maxsize=4096)
def _spellings(name: str) -> tuple[str, ...]:
    """The name whole, then without what is in brackets, then each language of a bilingual one."""
    name = unicodedata.normalize("NFKC", name[:120])
    parts = [part for part in _PARTS.split(name) if part.strip()]
    bilingual = len({part.isascii() for part in parts}) == 2
    return (fold(name), fold(_BRACKETED.sub("", name)), *(map(fold, parts) if bilingual else ()))


def _look_up(index: Mapping[str, str], name: str) -> str:
    return next((index[spelling] for spelling in _spellings(name) if spelling in index), "")


@functools.cache
def _builtin() -> tuple[dict[str, str], ...]:
    texts = {
        **vocabulary.TEXT_COLUMNS,
        "remedy": vocabulary.REMEDY_COLUMNS,
        "plain": vocabulary.PLAIN_COLUMNS,
    }
    others = {"legend": vocabulary.LEGEND_COLUMNS, "field": vocabulary.FIELDS}
    notes, groups = {"note": vocabulary.FILE_NOTES}, {"group": vocabulary.GROUP_WORDS}
    return tuple(map(index_of, (vocabulary.SECTIONS, vocabulary.COLUMNS, texts, others, notes, groups)))


@functools.cache
def _word_set(words: str) -> frozenset[str]:
    return frozenset(vocabulary.listed(words))


def _words(title: str) -> list[str]:
    return _NOT_WORD.sub(" ", re.sub("['’]", "", _BRACKETED.sub("", title[:120]))).casefold().split()


def _is_headed_by(title: str, words: str) -> bool:
    parts = _words(title)
    return 0 < len(parts) <= 4 and not _word_set(words).isdisjoint((parts[0], parts[-1]))


def _extended(index: dict[str, str], extra: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """Config may name a group in the singular or the plural; a lesson's column is also `text`."""
    known = {name.removesuffix("s"): name for name in index.values()}
    if "lesson" in known:
        known["text"] = "lesson"
    wanted = ((known.get(key.lower().removesuffix("s")), names) for key, names in extra.items())
    added = {fold(name): group for group, names in wanted if group for name in names}
    return added | {word: group for word, group in index.items() if word not in added}


class Aliases:
    """The names by which sections, columns and fields are known, the user's own among them."""

    def __init__(self, sections: Mapping[str, Iterable[str]], columns: Mapping[str, Iterable[str]]) -> None:
        known_sections, roles, texts, self._others, self._notes, self._groups = _builtin()
        self._sections = _extended(known_sections, sections)
        self._roles = _extended(roles, columns)
        self._texts = _extended(texts, columns)
        self.id_prefixes: frozenset[str] = frozenset()
        """Those with which the file at hand numbers its lessons. Its reader sets them."""
        self._ranks = {word: rank for rank, word in enumerate(self._texts)}

    def section(self, title: str) -> str:
        """A kind of entry, `stats`, `ignore`, `aside`, or ""."""
        return _look_up(self._sections, title)

    def role(self, name: str) -> str:
        """Any role but `text`, or ""."""
        return _look_up(self._roles, name)

    def text_of(self, name: str) -> str:
        """The kind of entry whose text has this name; else `remedy`, `plain` or ""."""
        return _look_up(self._texts, name)

    def text_rank(self, name: str) -> int:
        """Lower for a better name of an entry's text."""
        return min(self._ranks.get(spelling, len(self._ranks)) for spelling in _spellings(name))

    def is_legend(self, name: str) -> bool:
        return _look_up(self._others, name) == "legend"

    def is_field(self, name: str) -> bool:
        """Whether a label or sub-heading names a part of one lesson."""
        text = self.text_of(name)
        return bool(text not in ("", "tool") or self.role(name) or _look_up(self._others, name) == "field")

    def is_file_note(self, name: str) -> bool:
        return bool(_look_up(self._notes, name))

    def is_group(self, title: str) -> bool:
        """Whether a short title, such as `Common pitfalls`, stands over several lessons."""
        parts = _words(title)
        if 0 < len(parts) <= 4 and (parts[0] in self._groups or parts[-1] in self._groups):
            return True
        pairs = itertools.pairwise(parts[:3] if len(parts) <= 7 else ())
        return any(word in self._groups and after in _QUALIFIERS for word, after in pairs)

    def names_lessons(self, title: str) -> bool:
        """Whether a title plainly announces lessons, and not just patterns or decisions."""
        words = _words(title)
        if self.section(title) == "lesson" or not _word_set(vocabulary.LESSON_WORDS).isdisjoint(words):
            return True
        phrases = (*words, *map(" ".join, itertools.pairwise(words)))
        return len(words) <= 5 and not _word_set(vocabulary.LESSON_PHRASES).isdisjoint(phrases)

    def opens_story(self, title: str) -> bool:
        """Whether a sub-heading is the first part of an account of one incident."""
        return " ".join(_words(title)) in _word_set(vocabulary.STORY_OPENINGS)

    def is_guide_topic(self, title: str) -> bool:
        return _is_headed_by(title, vocabulary.GUIDE_WORDS)

    def names_project(self, title: str) -> bool:
        return _is_headed_by(title, vocabulary.PROJECT_WORDS)

    def names_pointers(self, title: str) -> bool:
        return _is_headed_by(title, vocabulary.POINTER_WORDS)
