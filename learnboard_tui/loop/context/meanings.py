"""Lessons compared by meaning, with the facts' model if it is on this machine. Hooks never import this."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from learnboard_tui.keywords.siblings import are_siblings
from learnboard_tui.loop.context.lines import is_retired, lesson_key
from learnboard_tui.loop.tracking.hook_state import cache_folder, load_record, save_record, wordings_file
from learnboard_tui.memory.embedding import download
from learnboard_tui.memory.embedding.loader import ModelLoader
from learnboard_tui.memory.search.duplicates import ALIKE_MEANING, SAME_MEANING
from learnboard_tui.notebook.model import Entry
from learnboard_tui.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.memory.embedding.embedder import Embedder, Vector

_MAX_LESSONS = 2000
_MAX_NEW = 150
"""About a second's work. The next call goes on."""
_MAX_LINKS = 5


class LessonMeanings:
    """The vectors of the last lessons, kept in the cache. With no model, nothing is like anything."""

    def __init__(self, project: Project, lessons: Iterable[Entry]) -> None:
        self._project = project
        self._lessons = [lesson for lesson in lessons if not is_retired(lesson)][-_MAX_LESSONS:]
        self._vectors: dict[Entry, bytes] = {}
        self._chance = 0.0
        self.has_news = False
        """Whether some lesson got its vector just now."""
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
        """Wordings of one rule, the earlier first. The briefing, which loads no model, is told of them.

        Two lessons on one topic can be as close as two wordings, but three seldom all are.
        """
        if len(self._vectors) < 2:
            return []
        lessons, matrix = list(self._vectors), self._matrix()
        scores = self._rescaled(matrix @ matrix.T)
        near = [
            [
                int(at)
                for at in row.argsort()[::-1][: _MAX_LINKS + 1]
                if at != own
                and row[at] >= ALIKE_MEANING
                and not are_siblings(lessons[own].text, lessons[at].text)
            ]
            if (row >= ALIKE_MEANING).sum() > 1
            else []
            for own, row in enumerate(scores)
        ]
        links = {
            (min(one, other), max(one, other))
            for one, others in enumerate(near)
            for other in others
            if scores[one, other] >= SAME_MEANING or len(others) >= 2
        }
        found = [(lessons[a], lessons[b]) for a, b in sorted(links, key=lambda link: (-scores[link], link))]
        self._keep_groups(found)
        return found

    def _keep_groups(self, pairs: Sequence[tuple[Entry, Entry]]) -> None:
        near: dict[str, set[str]] = {}
        for one, other in (map(lesson_key, pair) for pair in pairs):
            near.setdefault(one, set()).add(other)
            near.setdefault(other, set()).add(one)
        # Two steps and no more, or a chain of neighbours would join unrelated lessons.
        groups = {key: sorted(own.union(*map(near.__getitem__, own)) - {key}) for key, own in near.items()}
        if groups != load_record(wordings_file(self._project)):
            save_record(wordings_file(self._project), groups)

    def _load(self) -> None:
        path = os.path.join(cache_folder(self._project), "lesson-vectors")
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
