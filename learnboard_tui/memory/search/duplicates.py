"""How two texts stand to each other: the same, close, or at odds.

Embeddings put "port 5432" nearer to "port 5433" than to its own paraphrase, so closeness never
merges facts; it only proposes pairs to a person.
"""

from __future__ import annotations

import hashlib
import re
import unicodedata

from learnboard_tui.keywords.overlap import overlap as overlap_of_sets
from learnboard_tui.keywords.siblings import are_siblings
from learnboard_tui.keywords.terms import terms

SAME_MEANING, ALIKE_MEANING = 0.7, 0.6
"""The similarity of vectors at which two texts seem to be wordings of one rule, and at which three do."""

_NEGATION = (
    r"(?i)\b(?:not|no|never|cannot|without|avoid|forbidden)\b|n['’]t\b"
    r"|않|없|금지|말 것|마세요|(?<!\w)[안못] |ない|ません|禁止|不|没"
)
_NEGATES_NO_CLAIM = r"(?i), not\b|(?:\b(?:not|never)\b|n['’]t\b)[^.;:,]{1,80}?\b(?:without|until|unless)\b"
_CORRECTS = (
    r"(?i)^\W*(?:(?:correction|updated?|changed?)\W{0,3}[:—]|actually\b)"
    r"|\b(?:no longer|any ?more|now|moved to"
    r"|switched|supersed\w+|replace[sd]|was wrong)\b|정정|이제|더 이상|바뀌었|바꿨|변경됐|변경되었"
)
_WORD = r"(?:the |an? |using )?`?(\w[\w.+-]{1,40})"
_TURNS_DOWN = (
    rf"(?i)(?:\binstead of|\brather than|, not|\b(?:dropped|stopped using|away from)) {_WORD}"
    r"|(?<![\w.+-])([\w.+-]{2,40}?)`?(?: (?:is|are|was) (?:retired|deprecated|obsolete|gone)\b"
    r"| ?(?:말고|대신))"
)
_ARTICLES = {"a", "an", "the", "this", "that", "our"}
_NUMBER = r"\d+(?:\.\d+)*"


def fingerprint(text: str) -> str:
    """A digest that is equal for texts that differ only in spacing, a last full stop or plain words' case."""
    words = unicodedata.normalize("NFC", text).split()
    if words and len(words[-1]) > 1 and not words[-1].endswith(".."):
        words[-1] = words[-1].rstrip(".。!")
    # Case can be the whole point of a flag, a path or a variable: -v is not -V.
    folded = (
        word.casefold() if re.fullmatch(r"[^\W\d_][^\W_]*(?:['’][^\W_]+)?[,.:;]?", word) else word
        for word in words
    )
    return hashlib.sha256(" ".join(folded).encode()).hexdigest()[:24]


def overlap(first: str, second: str) -> float:
    """The share of their terms that two texts have in common, from 0 to 1."""
    return overlap_of_sets(set(terms(first)), set(terms(second)))


def adds_specifics(text: str, told: str) -> bool:
    """Whether a text has a number, a name or code that `told` lacks."""
    specific = r"`[^`]+`|\S*(?:\d|\w[_./]\w)[\w./-]*|(?<=[a-z,] )[A-Z]\w+"
    return any(found.rstrip(".") not in told for found in re.findall(specific, text))


def corrects(later: str, earlier: str) -> bool:
    """Whether the later of two close texts says that it corrects, or turns down what the other is for."""
    if re.search(_CORRECTS, later):
        return not are_siblings(later, earlier)
    unwanted = _turned_down(later)
    return bool(unwanted and unwanted <= set(terms(earlier)) - _turned_down(earlier)) and not (
        _is_negative(earlier) or set(terms(later)) <= set(terms(earlier))
    )


def _turned_down(text: str) -> set[str]:
    return {term for pair in re.findall(_TURNS_DOWN, text) for term in terms("".join(pair))}


def differ_in_numbers(first: str, second: str) -> bool:
    ours, theirs = (set(re.findall(_NUMBER, text)) for text in (first, second))
    return bool(ours - theirs and theirs - ours)


def _is_negative(text: str) -> bool:
    """Whether a text denies something. `Never commit without tests` and `Use uv, not pip` affirm."""
    return re.search(_NEGATION, re.sub(_NEGATES_NO_CLAIM, "", text)) is not None


def seem_to_conflict(first: str, second: str) -> bool:
    """Whether close texts differ by a number, a negation, one swapped word or the order of their words."""
    return _differ(first, second) and not are_siblings(first, second)


def _differ(first: str, second: str) -> bool:
    if differ_in_numbers(first, second):
        return True
    if _is_negative(first) != _is_negative(second):
        return True
    ours, theirs = ([word.strip(".,;:!。") for word in text.split()] for text in (first, second))
    if len(ours) != len(theirs):
        return False
    changed = [
        (one, other)
        for one, other in zip(ours, theirs, strict=True)
        if one != other and not {one.lower(), other.lower()} <= _ARTICLES
    ]
    if len(changed) == 2:
        (one, other), (third, fourth) = changed
        return terms(one) == terms(fourth) and terms(other) == terms(third)
    return len(changed) == 1
