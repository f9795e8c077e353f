"""Lessons compared by meaning, with the facts' model if it is on this machine. Hooks never import this."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence

from learnboard_tui.basics.cache import load_record, save_record
from learnboard_tui.keywords.siblings import are_siblings
from learnboard_tui.loop.context.lines import is_retired, lesson_key
from learnboard_tui.loop.context.notebook_lines import wordings_file
from learnboard_tui.memory.embedding import download
from learnboard_tui.memory.embedding.loader import ALIKE_MEANING, SAME_MEANING, ModelLoader
from learnboard_tui.notebook.model import Entry
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.memory.embedding.embedder import Embedder, Vector

_MAX_LESSONS = 2000
_MAX_NEW = 150
"""About a second's work. The next call goes on."""
_MAX_LINKS = 5

Neighbours = dict[str, dict[str, float]]
"""By lessons' keys: how near each of those that are alike is, the closest first."""
CompareApart = Callable[[list[Entry]], None]
"""Has another process run `compare`."""


class LessonMeanings:
    """The vectors of the last lessons, kept in the cache. With no model, nothing is like anything."""

    def __init__(self, project: Project, lessons: Iterable[Entry]) -> None:
        self._project = project
        self._lessons = _latest(lessons)
        self._vectors: dict[Entry, bytes] = {}
        self._chance = 0.0
        self.has_news = False
        """Whether some lesson got its vector just now."""
        self.is_partial = False
        """Whether more were new than one call takes on."""
        self._model = ModelLoader(project.settings.model, None, None)
        if self._lessons and download.on_disk(project.settings.model):
            self._load()

    def nearness(self, query: str) -> dict[Entry, float]:
        """For each lesson that the model can read, from 0 (unrelated) to 1."""
        embedder = self._embedder() if self._vectors else None
        finish = embedder.start_query(query) if embedder else None
        if finish is None:
            return {}
        return dict(zip(self._vectors, self._rescaled(self._matrix() @ finish({})).tolist(), strict=True))

    def like(self, lesson: Entry) -> list[Entry]:
        """The others that may say the same, the closest first."""
        lessons = list(self._vectors)
        if lesson not in self._vectors:
            return []
        matrix = self._matrix()
        scores = self._rescaled(matrix @ matrix[lessons.index(lesson)])
        closest = (at for at in (-scores).argsort()[: _MAX_LINKS + 1] if scores[at] >= ALIKE_MEANING)
        return [
            lessons[at]
            for at in closest
            if lessons[at] != lesson and not are_siblings(lessons[at].text, lesson.text)
        ]

    def pairs(self) -> list[tuple[Entry, Entry]]:
        """Wordings of one rule, the earlier first."""
        return _pairs(self._project, self._lessons, self.neighbours())

    def neighbours(self) -> Neighbours:
        """The lessons that are alike, with some to spare for when the closest are removed."""
        if len(self._vectors) < 2:
            return {}
        keys, matrix = list(map(lesson_key, self._vectors)), self._matrix()
        found: Neighbours = {}
        for key, row in zip(keys, self._rescaled(matrix @ matrix.T), strict=True):
            (alike,) = (row >= ALIKE_MEANING).nonzero()
            closest = alike[row[alike].argsort()[::-1][: 4 * _MAX_LINKS]]
            found[key] = {keys[at]: float(row[at]) for at in closest}
        return found

    def _load(self) -> None:
        path = os.path.join(self._project.worktree_cache, "lesson-vectors")
        record = load_record(path)
        known = record["vectors"] if record.get("model") == self._model.key else {}
        keys = {lesson: lesson_key(lesson) for lesson in self._lessons}
        missing = [lesson for lesson in self._lessons if keys[lesson] not in known][-_MAX_NEW:]
        self._chance = record.get("chance", 0.0)
        if missing and (embedder := self._embedder()):
            for lesson in missing:
                vector = embedder.fact(lesson.text)
                known[keys[lesson]] = b"" if vector is None else vector.astype("<f2").tobytes()
            self._chance, self.has_news = embedder.chance, True
            self.is_partial = len(missing) == _MAX_NEW
            known = {key: known[key] for key in keys.values() if key in known}
            save_record(path, {"model": self._model.key, "chance": self._chance, "vectors": known})
        self._vectors = {lesson: known[key] for lesson, key in keys.items() if known.get(key)}

    def _embedder(self) -> Embedder | None:
        return self._model.available()[0]

    def _matrix(self) -> Vector:
        import numpy as np

        packed = np.frombuffer(b"".join(self._vectors.values()), "<f2")
        return packed.reshape(len(self._vectors), -1).astype(np.float32)

    def _rescaled(self, cosines: Vector) -> Vector:
        return (cosines - self._chance) / (1 - self._chance)


def meaning_pairs(
    project: Project, lessons: Iterable[Entry], compare_apart: CompareApart | None = None
) -> list[tuple[Entry, Entry]]:
    """Wordings of one rule. With `compare_apart`, from the last comparison, and no library is loaded here."""
    lessons = _latest(lessons)
    if compare_apart is None:
        return _pairs(project, lessons, compare(project, lessons))
    kept = load_record(_comparison_file(project))
    if kept.get("model") != project.settings.model or not kept["keys"].issuperset(map(lesson_key, lessons)):
        compare_apart(lessons)
        kept = load_record(_comparison_file(project))
    return _pairs(project, lessons, kept.get("neighbours", {}))


def compare(project: Project, lessons: list[Entry]) -> Neighbours:
    """Compare the lessons by meaning, and keep the result in the cache."""
    meanings = LessonMeanings(project, lessons)
    neighbours = meanings.neighbours()
    keys = set() if meanings.is_partial else set(map(lesson_key, lessons))
    record = {
        "model": project.settings.model,
        "keys": keys,
        "neighbours": neighbours,
    }
    if record != load_record(_comparison_file(project)):
        save_record(_comparison_file(project), record)
    return neighbours


def _comparison_file(project: Project) -> str:
    return os.path.join(project.worktree_cache, "lesson-neighbours")


def _latest(lessons: Iterable[Entry]) -> list[Entry]:
    return [lesson for lesson in lessons if not is_retired(lesson)][-_MAX_LESSONS:]


def _pairs(project: Project, lessons: list[Entry], neighbours: Neighbours) -> list[tuple[Entry, Entry]]:
    """Two lessons on one topic can be as close as two wordings, but three seldom all are.

    The briefing, which loads no model, is told of the pairs.
    """
    if not neighbours:
        return []
    keys = list(map(lesson_key, lessons))
    places: dict[str, list[int]] = {}
    for place, key in enumerate(keys):
        places.setdefault(key, []).append(place)
    links: dict[tuple[int, int], float] = {}
    for own, key in enumerate(keys):
        near = [
            (at, score) for other, score in neighbours.get(key, {}).items() for at in places.get(other, ())
        ]
        others = [
            (at, score)
            for at, score in near[: _MAX_LINKS + 1]
            if at != own and not are_siblings(lessons[own].text, lessons[at].text)
        ]
        for at, score in others:
            if score >= SAME_MEANING or len(others) >= 2:
                links[min(own, at), max(own, at)] = score
    found = [(lessons[a], lessons[b]) for a, b in sorted(links, key=lambda link: (-links[link], link))]
    _keep_groups(project, found)
    return found


def _keep_groups(project: Project, pairs: Sequence[tuple[Entry, Entry]]) -> None:
    near: dict[str, set[str]] = {}
    for one, other in (map(lesson_key, pair) for pair in pairs):
        near.setdefault(one, set()).add(other)
        near.setdefault(other, set()).add(one)
    # Two steps and no more, or a chain of neighbours would join unrelated lessons.
    groups = {key: sorted(own.union(*map(near.__getitem__, own)) - {key}) for key, own in near.items()}
    if groups != load_record(wordings_file(project)):
        save_record(wordings_file(project), groups)
