"""Ranking stored texts by the words of a prompt, and telling which of them clearly match it.

Sharing a topic is not enough: it takes two telling words, a name from the code, or most of a short prompt.
Longer texts need more, as they share more words by chance.
"""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Iterable, Mapping, Sequence

from learnboard_tui.keywords.terms import script, terms
from learnboard_tui.memory.search.synonyms import Wording, synonyms
from learnboard_tui.memory.stores.sqlite_common import rarity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

# Words that any prompt or lesson may hold, whatever it is about.
_EVERYDAY_TEXT = """
able actually add again ahead allow already also always another anything around ask away back bad begin best
better big bit bring bug call came care case change check clean code come continue cool correct create day
different done early easy else end enough entire error even ever every everything exact example explain fail
failure far few file find fine finish first five fix follow four full function get give go good great half
happen hard hello help hey hi high hour however idea important index instead issue job js json keep know large
last later least leave less like line little long look lot low main make many matter maybe md mean minute
month morning move name need never new next nice night nothing number often old one open ought over package
page part perfect point possible pretty probably problem proceed project put py quick quite rather read readme
ready real really reason remove rest right run same say screen second see seem set seven several short show
simple since six small something soon sorry sound src start step still stop stuff sure take tell ten test
thing think though three time today together tomorrow try ts turn two txt under update use usually value wait
want way week well whole wish within without work write wrong yaml year yesterday yml
가능 감사 같은 같이 개 경우 계속 고마 고맙 고쳐 관련 그거 그냥 그대 그래 그럼 기능 나중 내용 내일 너무
다른 다시 다음 대신 두 때문 만들 먼저 모두 모든 문제 미리 바꿔 바로 발생 방법 버그 번 변경 보여 보자
부탁 사용 삭제 생각 설명 세 수고 수정 시간 시작 실패 실행 아직 아침 안녕 알려 어제 없으 없이 에러 여기
오늘 오류 요즘 우리 이거 이제 이후 일단 있으 자꾸 작성 작업 정리 정말 제대 조금 좋아 좋은 지금 진행 처리
추가 코드 테스 파일 페이 필요 한 함께 함수 항상 해결 혹시 화면 확인
"""
_EVERYDAY = frozenset(terms(" ".join(word for word in _EVERYDAY_TEXT.split() if word.isascii()))).union(
    _EVERYDAY_TEXT.split()
)
# A third syllable that shows a Korean word's first two to be its whole stem.
_ENDING_STARTS = "하해했할한함합되됐될된돼시들이가을를은는에으로도만의와과랑인일부까"
_ASKING = ("what", "which", "where", "when", "who", "why", "how ")
_ASKING_IN_KOREAN = tuple("뭐 무엇 무슨 어디 언제 어떻게 어느 누가 누구 몇 얼마 왜".split())
_WORD = re.compile(r"[A-Za-z0-9]+|[^\W_A-Za-z0-9]+")
_COMPOUND = re.compile(r"[A-Za-z0-9][A-Za-z0-9_./-]{3,80}")

_PROMPT_END = 1500
_ENOUGH = 1.7
_ENOUGH_IF_MOST = 0.6
_EVERYDAY_WEIGHT = 0.2
_MAX_FROM_EVERYDAY = 0.4
_TRANSLATED = 0.65
_AS_SYNONYM = 0.7
_MOST_OF_THE_PROMPT = 0.55
_MOST_OF_A_QUESTION = 0.4
_ALONE = 0.6
_FEW_HOLDERS = 8
_SMALLEST_COLLECTION = 30
_LARGE_COLLECTION = 200


def coverages(
    wanted: Iterable[str], others: Mapping[str, list[Wording]], holders: Mapping[str, set[int]], total: int
) -> dict[int, float]:
    """The share of the wanted terms that each text holds, by rarity. A term's `others` count for less.

    `holders` has the positions of the texts that hold each term, out of `total` texts.
    """
    total = max(total, _SMALLEST_COLLECTION)
    weights = {term: rarity(len(holders.get(term, ())) or 1, total) for term in wanted}
    whole = sum(weights.values())
    shares: dict[int, float] = {}
    for term, weight in weights.items():
        worths: dict[int, float] = {}
        for wording in others.get(term, ()):
            holding = set.intersection(*(holders.get(part, set()) for part in wording))
            worths.update(dict.fromkeys(holding, _AS_SYNONYM))
        worths.update(dict.fromkeys(holders.get(term, ()), 1.0))
        for position, worth in worths.items():
            shares[position] = shares.get(position, 0) + worth * weight / whole
    return shares


def near_the_best(scored: Sequence[tuple[float, T]], limit: int, share: float) -> list[T]:
    """Those that score at least this share of the highest score, the best first."""
    best = sorted((pair for pair in scored if pair[0]), key=lambda pair: -pair[0])[:limit]
    return [each for score, each in best if score >= share * best[0][0]]


class Prompt:
    """The words of a prompt. Of a long one, only the ends are read: what lies between is mostly pasted."""

    def __init__(self, text: str) -> None:
        if len(text) > 2 * _PROMPT_END:
            text = f"{text[:_PROMPT_END]} {text[-_PROMPT_END:]}"
        if not text.isascii():
            import unicodedata

            text = unicodedata.normalize("NFKC", text)
        self.text = text
        self._is_question = _is_question(text)
        self.words: dict[tuple[str, ...], float] = {}
        """The terms that a text must hold to share each word, and how much that word can count."""
        for word in dict.fromkeys(_WORD.findall(text)):
            self.words.update(_readings(word))
        self.telling = [word for word in self.words if word[0] not in _EVERYDAY]
        self.terms = list(dict.fromkeys(term for word in self.words for term in word))
        compounds = {found.rstrip("./-") for found in _COMPOUND.findall(text)}
        self._names = {name.lower(): terms(name) for name in compounds if _is_name(name)}

    @functools.cached_property
    def translations(self) -> dict[Wording, list[Wording]]:
        """For each word, the Korean ones that stand in for it; for a Korean word, the English ones too."""
        listed = synonyms(self.text)
        return {
            word: [other for other in listed[word[0]] if not (other[0] + word[0]).isascii()]
            for word in self.words
            if word[0] in listed
        }

    @property
    def translated_terms(self) -> list[str]:
        wordings = (other for others in self.translations.values() for other in others)
        return list(dict.fromkeys(term for wording in wordings for term in wording))

    def score(self, text: str, shared: Mapping[str, int], size: int, collection: int) -> float:
        """How well a text matches; 0 unless it clearly does.

        `shared` has its terms that the prompt has too, each with how many of the `collection`'s texts
        hold it; `size` is how many different terms the text has.
        """
        total = max(collection, _SMALLEST_COLLECTION)
        telling, everyday = [], 0.0
        words = self._shared_words(shared)
        for word, worth, holders in words:
            weight = worth * min(rarity(holders, total) / rarity(2, total), 1)
            if word[0] in _EVERYDAY:
                everyday += _EVERYDAY_WEIGHT * weight
            else:
                telling.append((weight, holders, word))
        score = sum(weight for weight, _, _ in telling) + min(everyday, _MAX_FROM_EVERYDAY)
        if self._is_named_in(text, shared):
            return score + _ENOUGH
        if (
            len(telling) == 1
            and _holds(shared, telling[0][2])
            and self._is_about(*telling[0][1:], collection)
        ):
            return _ENOUGH + everyday
        by_chance = 0.5 * math.log2(max(len(self.telling) / 10, 1)) + 0.4 * math.log2(max(size / 20, 1))
        # Commoner or translated words will do if they are most of the prompt. A question wants an answer.
        share = self._share({word for word, _, _ in words if not word[0].isdigit()})
        if self._is_question:
            is_most = share >= (_MOST_OF_A_QUESTION if len(words) >= 2 else _ALONE)
        else:
            is_most = (
                len(words) >= 2 and share >= _MOST_OF_THE_PROMPT and 2 * len(telling) > len(self.telling)
            )
        is_rare = any(holders <= _FEW_HOLDERS for _, holders, _ in telling)
        enough = _ENOUGH_IF_MOST if is_most and is_rare else _ENOUGH
        return score if telling and score >= enough + by_chance else 0

    def _share(self, words: set[Wording]) -> float:
        worths = {word: worth / 2 if word[0] in _EVERYDAY else worth for word, worth in self.words.items()}
        return sum(map(worths.__getitem__, words)) / sum(worths.values())

    def _shared_words(self, shared: Mapping[str, int]) -> list[tuple[Wording, float, int]]:
        """Each word that the text holds, with its worth and its holders. A word of the text counts once."""
        found = {word: (word, worth) for word, worth in self.words.items() if _holds(shared, word)}
        for word, others in self.translations.items():
            other = next((each for each in others if _holds(shared, each)), None)
            if other and word not in found:
                found.setdefault(other, (word, _TRANSLATED * self.words[word]))
        return [(*found[held], min(shared[term] for term in held)) for held in found]

    def _is_named_in(self, text: str, shared: Mapping[str, int]) -> bool:
        """Whether both hold the same rare identifier, such as `max_retries` or `E1101`."""
        for name, parts in self._names.items():
            if any(0 < shared.get(part, 0) <= 3 and part not in _EVERYDAY for part in parts):
                _, found, after = text.lower().partition(name)
                if found and not (after[:1].isascii() and after[:1].isalnum()):
                    return True
        return False

    def _is_about(self, holders: int, word: tuple[str, ...], collection: int) -> bool:
        """One word is enough if it is all that the prompt says, and one text among hundreds holds it."""
        long = len(word) > 1 or len(word[0]) >= 5
        return holders == 1 and collection >= _LARGE_COLLECTION and long and len(self.telling) == 1


def _is_question(text: str) -> bool:
    text = text.strip().lower()
    if "you" in text.split()[:2]:
        return False  # "Can you commit?" asks for work.
    is_korean_question = not text.isascii() and any(
        word.startswith(_ASKING_IN_KOREAN) for word in text.split()
    )
    return text.endswith("?") or text.startswith(_ASKING) or is_korean_question


def _holds(shared: Mapping[str, int], word: Wording) -> bool:
    return word[0] in shared and all(term in shared for term in word)


def _readings(word: str) -> dict[tuple[str, ...], float]:
    found = terms(word)
    kind = script(word[0])
    if not found:
        return {}
    if kind == "hangul":
        if len(found[0]) == 1:
            return {(found[0],): 0.5}
        if found[0] != word[:2]:
            return {}
        # Its start is the stem; the endings differ from one sentence to the next.
        whole_stem = len(word) <= 2 or word[2] in _ENDING_STARTS or len(found) == 1
        return {tuple(found[: 1 if whole_stem else 2]): 1}
    if kind:
        # Unspaced scripts give overlapping pairs, several for each word.
        return {(term,): 0.2 if script(term[-1]) == "hiragana" else 0.6 for term in found}
    # Only the whole word: `PostgreSQL` must not count as three.
    term = found[0]
    return {(term,): 0.4 if len(term) < 3 else 0.75 if term.isdigit() else 1}


def _is_name(word: str) -> bool:
    letters = sum(map(str.isalpha, word))
    joined = "_" in word or "." in word
    numbered = any(map(str.isdigit, word)) and word[0].isalpha()
    # `camelCase` and `PascalCase`. Products are spelt so too (`GitHub`, `TypeScript`), but are short.
    camel = bool(re.search("[a-z][A-Z]", word)) and letters >= (7 if word[0].islower() else 11)
    return len(word) >= 5 and letters > 0 and (joined or numbered or camel)
