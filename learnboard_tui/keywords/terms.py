"""Text to search terms: stop words go, English is stemmed, and CJK runs become bigrams.

The hook imports this, so it stays light. Stored facts hold these terms: a change to the rules
needs a new database format.
"""

from __future__ import annotations

import re

_WORD = re.compile(r"[^\W_]+")
_MAX_WORD = 64
_STOP_TEXT = """
a about after again all also am an and any are as at be because been before being both but by can could d
did didn do does doesn doing don each for from had has have having he her here hers herself him himself his
how i if in into is isn it its itself just let ll m may me might more most much must my no nor not now of ok
okay on once only onto or other our ours please re s shall she should so some such t than thank thanks that
the their theirs them then there these they this those through to too until us ve very was wasn we were what
when where whether which while who whom whose why will with would yes you your yours
그 이 저 것 수 등 및 좀 더 또 안 못 왜 뭐 네 때 뭐야 뭐지 무엇 무슨
어떤 어느 어디 언제 누가 어떻게 그리고 하지만 그런데 한다 하다 하는 하고 하면 하지 해야 해서 해줘 해요 했다
된다 되는 있다 있는 있어 없다 않는 는다 이다 니다 합니 습니 입니 세요 주세 하세 나요 에서 으로 です
ます して する した ださ くだ さい ませ せん いる ある ない こと から まで では には とは すか 什么
怎么 我们 这个 那个 一个 可以 如何 哪个 是什
"""
STOP_WORDS = frozenset(_STOP_TEXT.split())
# Particles, and the endings of 하다, 되다 and 이다 that follow a noun; the longest first.
_PARTICLES_TEXT = """
했습니다 에서는 으로는 에서도 입니다 합니다 됩니다 하려면 인가요 에서 으로 에는 에도 에게 한테 까지 부터
보다 처럼 마다 이랑 이나 이란 이야 이다 인가 인지 예요 한다 하는 하면 하고 하지 하기
하게 해야 해서 해도 했다 된다 되는 되면 되어 으면 은 는 이 가 을 를 의
에 와 과 도 로 만 야 한 할 해 된
"""
_PARTICLES = tuple(_PARTICLES_TEXT.split())
_IRREGULAR_TEXT = """
ran:run wrote:write written:write built:build broke:break broken:break sent:send kept:keep made:make
took:take taken:take gave:give given:give got:get went:go gone:go goes:go found:find lost:lose began:begin
begun:begin chose:choose chosen:choose threw:throw thrown:throw caught:catch bought:buy sold:sell paid:pay
met:meet won:win saw:see seen:see felt:feel told:tell said:say held:hold spent:spend taught:teach
thought:think brought:bring came:come knew:know known:know drew:draw drawn:draw grew:grow hid:hide
hidden:hide froze:freeze frozen:freeze hung:hang children:child people:person indices:index used:use
using:use
"""
_IRREGULAR = dict(pair.split(":") for pair in _IRREGULAR_TEXT.split())
# An ending, what replaces it, and the fewest letters that must stand before it.
_DERIVED = (
    ("ization", "", 4),
    ("isation", "", 4),
    ("ication", "i", 4),
    ("ation", "", 4),
    ("ator", "", 4),
    ("ment", "", 5),
    ("ness", "", 4),
    ("tion", "t", 3),
    ("sion", "s", 4),
    ("ance", "", 5),
    ("ence", "", 5),
    ("ity", "", 5),
    ("ful", "", 4),
    ("ive", "", 5),
    ("ize", "", 4),
    ("ise", "", 5),
    ("ate", "", 4),
    ("ly", "", 5),
    ("al", "", 5),
)
_DERIVED_ENDINGS = tuple(ending for ending, _, _ in _DERIVED)
_stems: dict[str, str] = {}


def terms(text: str) -> list[str]:
    """The text's terms in order, with repeats. Each is lower-case letters and digits."""
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFKC", text)
    found: list[str] = []
    for word in _WORD.findall(text):
        if word.isascii():
            _add_word(word, found)
        else:
            _add_mixed(word, found)
    return [term for term in found if term not in STOP_WORDS]


def stem(word: str) -> str:
    """One form for `deploy`, `deploys`, `deployed` and `deployment`. It need not be a word."""
    if word.isdigit():
        return word
    if (known := _stems.get(word)) is None:
        if len(_stems) > 50_000:
            _stems.clear()
        known = _stems[word] = _stem(_IRREGULAR.get(word, word))
    return known


def traces_of(stemmed: str) -> list[str]:
    """Every word with this stem starts with one of these, so a text can be ruled out without stemming it."""
    # Stemming cuts a word short, and may then put one of these letters last.
    regular = stemmed[:-1] if len(stemmed) > 2 and stemmed[-1] in "eiy" else stemmed
    return [regular, *(word for word in _IRREGULAR if stem(word) == stemmed)]


def script(char: str) -> str:
    """`hangul`, `han`, `hiragana`, `katakana`, `thai`, or "" for scripts that space their words."""
    if "\uac00" <= char <= "\ud7a3":
        return "hangul"
    if "\u3400" <= char <= "\u9fff" or "\U00020000" <= char <= "\U0003134f" or char == "々":
        return "han"
    if "\u3040" <= char <= "\u30ff":
        return "hiragana" if char < "\u30a0" else "katakana"
    return "thai" if "\u0e00" <= char <= "\u0eff" else ""


def _add_word(word: str, found: list[str]) -> None:
    word = word[:_MAX_WORD]
    lowered = word.lower()
    if lowered in STOP_WORDS:
        return
    found.append(stem(lowered))
    if word[1:] != lowered[1:] and not word.isupper():
        parts = re.findall(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+", word)
        if len(parts) > 1:
            found += [stem(part.lower()) for part in parts if len(part) > 2]


def _add_mixed(word: str, found: list[str]) -> None:
    start = 0
    scripts = [script(char) for char in word]
    for end in range(1, len(word) + 1):
        if end < len(word) and scripts[end] == scripts[start]:
            continue
        run, kind = word[start:end], scripts[start]
        if not kind:
            _add_spaced(run, found)
        elif kind == "hangul":
            # The particle of `Redis는` is a run of its own.
            found += [] if start and run in _PARTICLES else _hangul(run)
        elif len(run) > 1 or kind != "hiragana":
            found += _bigrams(run)
        start = end


def _add_spaced(word: str, found: list[str]) -> None:
    import unicodedata

    plain = "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
    if plain.isascii():
        _add_word(plain, found)
    else:
        found += _WORD.findall(plain.casefold()[:_MAX_WORD])


def _hangul(word: str) -> list[str]:
    if word in STOP_WORDS:
        return []
    for particle in _PARTICLES:
        if word.endswith(particle) and (bare := word.removesuffix(particle)):
            # 키는 is 키 with a particle, but 회의 is one word: keep both readings.
            return _bigrams(bare) if len(bare) > 1 else [bare, word[:2]]
    return _bigrams(word)


def _bigrams(run: str) -> list[str]:
    return [run[index : index + 2] for index in range(max(len(run) - 1, 1))]


def _stem(word: str) -> str:
    if len(word) < 4 or not word.isalpha():
        return word
    word = _uninflected(word)
    for _ in range(2):
        if word.endswith(_DERIVED_ENDINGS):
            word = next(
                (
                    word.removesuffix(ending) + replacement
                    for ending, replacement, shortest in _DERIVED
                    if word.endswith(ending) and len(word) - len(ending) >= shortest
                ),
                word,
            )
    if len(word) > 3 and word[-1] == "e" and not _is_short(word[:-1]):
        word = word[:-1]
    if len(word) > 3 and word[-1] == word[-2] == "l":
        return word[:-1]
    return word[:-1] + "i" if len(word) > 3 and word[-1] == "y" and word[-2] not in "aeou" else word


def _uninflected(word: str) -> str:
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    if word[-1] == "s" and not word.endswith(("ss", "us", "sis")):
        word = word[:-1]
    base = word.removesuffix("ing") if word.endswith("ing") else word.removesuffix("ed")
    if base == word or len(base) < 2 or word.endswith("eed") or not any(c in "aeiouy" for c in base):
        return word
    if len(base) > 3 and base[-1] == base[-2] and base[-1] not in "lszf":
        return base[:-1]
    return base + "e" if _is_short(base) or base.endswith(("at", "iz", "is", "nc", "iv")) else base


def _is_short(base: str) -> bool:
    """One syllable that ends in vowel and consonant, where an `e` tells `plane` from `plan`."""
    vowels = [index for index, char in enumerate(base) if char in "aeiouy"]
    return vowels == [len(base) - 2] and base[-1] not in "wx"
