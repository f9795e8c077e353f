"""Whether two like texts are at odds, and whether the later one corrects the earlier.

A model puts "port 5432" nearer to "port 5433" than to its own paraphrase, so this goes by the words.
"""

from __future__ import annotations

import re

from learnboard_tui.keywords.likeness import spaced_words, telling_words
from learnboard_tui.keywords.siblings import are_siblings, differ_in_numbers, is_same_word

_NEGATION = (
    r"(?i)\b(?:not|no|never|cannot|without|avoid|forbidden)\b|n['’]t\b"
    r"|않|없|금지|말 것|마세요|(?<!\w)[안못] |ない|ません|禁止|不|没"
)
_NEGATES_NO_CLAIM = r"(?i), not\b|(?:\b(?:not|never)\b|n['’]t\b)[^.;:,]{1,80}?\b(?:without|until|unless)\b"
_DENIED = r"(?i)(?:\b(?:not?|never|without)|n['’]t)\W* (?:(?:an?|the|any) )?(\S+)"
_ANNOUNCES = r"(?i)^\W*(?:(?:correction|updated?|changed?)\W{0,3}[:—]|actually\b)|정정"
_TELLS_OF_CHANGE = (
    r"(?i)(?<![^\s*])(?:no longer|any ?more|now|moved to|switched|superseded by|supersedes|replace[sd]"
    r"|was wrong)\b|이제|더 이상|바뀌었|바꿨|변경됐|변경되었"
)
_CLAUSE_END = r"[,;:.—](?:\s|$)"
# As many words as an old value and its verb take: "listens on port 7010".
_MOST_DROPPED = 3
_WORD = r"(?:the |an? |using )?`?(\w[\w.+-]{1,40})"
_TURNS_DOWN = (
    rf"(?i)(?:\binstead of|\brather than|, not|\b(?:dropped|stopped using|away from)) {_WORD}"
    r"|(?<![\w.+-])([\w.+-]{2,40}?)`?(?: (?:is|are|was) (?:retired|deprecated|obsolete|gone)\b"
    r"| ?(?:말고|대신))"
)


def adds_specifics(text: str, told: str) -> bool:
    """Whether a text has a number, a name or code that `told` lacks."""
    specific = r"`[^`]+`|\S*(?:\d|\w[_./]\w)[\w./-]*|(?<=[a-z,] )[A-Z]\w+"
    return any(found.rstrip(".") not in told for found in re.findall(specific, text))


def corrects(later: str, earlier: str) -> bool:
    """Whether the later of two close texts says that it corrects, or turns down what the other is for."""
    if re.search(_ANNOUNCES, later) or _tells_what_changed(later, earlier):
        return not are_siblings(later, earlier)
    if ", not " in later.lower() and not _takes_up(later, earlier):
        return False  # Any description draws such contrasts.
    unwanted, said_before = _turned_down(later), telling_words(earlier)
    if not unwanted or _is_negative(earlier) or telling_words(later) <= said_before:
        return False
    return unwanted <= said_before - _turned_down(earlier)


def _tells_what_changed(later: str, earlier: str) -> bool:
    """Whether what stands on one side of a "now" or a "replaces" is the earlier text's own matter."""
    if not (change := re.search(_TELLS_OF_CHANGE, later)):
        return False
    before, after = later[: change.start()], later[change.end() :]
    clauses = re.split(_CLAUSE_END, before)[-1], re.split(_CLAUSE_END, after)[0]
    known = telling_words(earlier)
    # "We switched to pnpm" has no subject to compare.
    return not telling_words(before) or any(side and side <= known for side in map(telling_words, clauses))


def _takes_up(text: str, other: str) -> bool:
    """Whether a text speaks of all that the other does, but for one value. Else they only share a topic."""
    return len(telling_words(other) - telling_words(text)) <= _MOST_DROPPED


def _turned_down(text: str) -> set[str]:
    return telling_words(" ".join("".join(pair) for pair in re.findall(_TURNS_DOWN, text)))


def _is_negative(text: str) -> bool:
    """Whether a text denies something. `Never commit without tests` and `Use uv, not pip` affirm."""
    return re.search(_NEGATION, re.sub(_NEGATES_NO_CLAIM, "", text)) is not None


def seem_to_conflict(first: str, second: str) -> bool:
    """Whether close texts differ by a number, a negation, one swapped word or the order of their words."""
    return _differ(first, second) and not are_siblings(first, second)


def plainly_conflict(first: str, second: str) -> bool:
    """Whether they conflict surely enough to tell an agent so. A person can be asked about less."""
    return (_takes_up(first, second) or _takes_up(second, first)) and seem_to_conflict(first, second)


def _differ(first: str, second: str) -> bool:
    if differ_in_numbers(first, second):
        return True
    if _is_negative(first) != _is_negative(second):
        # "Don't forget to close it" denies nothing that "Close it" says.
        denied = re.findall(_DENIED, f"{first}\n{second}")
        shared = telling_words(first) & telling_words(second)
        return not denied or any(telling_words(word) <= shared for word in denied)
    ours, theirs = spaced_words(first), spaced_words(second)
    if len(ours) != len(theirs):
        return False
    pairs = zip(ours, theirs, strict=True)
    changed = [(one, other) for one, other in pairs if one != other and not is_same_word(one, other)]
    if len(changed) == 2:
        (one, other), (third, fourth) = changed
        return telling_words(one) == telling_words(fourth) and telling_words(other) == telling_words(third)
    return len(changed) == 1
