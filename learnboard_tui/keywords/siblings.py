"""Telling one rule about two things from two rules about one thing."""

from __future__ import annotations

import difflib
import re

from learnboard_tui.keywords.terms import terms

_MAX_WORDS = 60
_MAX_SWAPPED = 3
_PROHIBITION = r"(?i)^\W*(?:never|do not|don.t|avoid)\b|(?:금지|말 것|마세요|마라|않는다)\W*$"
# The words before a swapped one, which is written as X, and those after it.
_SUBJECT = r"^(?:the|our) (?:\w+ )?X (?!(?:is|are|was|were|has|have)\b)\w|^X (?:service|app|job|tests|api)\b"
_SCOPE = (
    r"\b(?:in|on|of|from|inside|under|within) (?:the|our) X \w|\b(?:for|when|during) (?:the |an? |our )?X"
    r"|^(?:in|on) X|^X \w+(?:은|는|의|에서)\b|X \w+에서는?\b"
    r"|\w (?:before|after|when|while|if) (?:\w+ ){0,3}X|X (?:\w+ ){0,2}(?:전|후|때|경우)(?:에|에는|는)?\b"
)
# At the start of a sentence: "worker 2", "on Python 3.12", "node-2", "2번".
_NUMBERED = (
    r"(?:(?:in|on|for|with|under) )?(?:the |our )?((?:[^\W\d]{1,30}+[ #-]{0,2}){0,2})"
    r"(\d+(?:\.\d+)*)(번\w*|은|는|이|가|의|에서는?|['’]s)? \w"
)
# What stands before a value, where a name would stand before its number.
_BEFORE_VALUE = (
    r"\b(?:use|keep|run|wait|retry|allow|set|pin|install|need|require|target"
    r"|is|are|has|to|at|with|after|every)s? "
    r"|\w(?:은|는|을|를) "
)
_KOREAN_TOPIC = r"\w(?:은|는|의|에서)$"
_WHEN = r"\wdays?\b|요일|^(?:always|never|항상|언제나|반드시|꼭|절대로?|결코)$"
_CHANGE = r"(?i)\b(?:now|no longer|any ?more|instead|moved|switched)\b|이제|더 이상|대신"


def are_siblings(first: str, second: str) -> bool:
    """Whether two texts say the like of different things, so that neither repeats or corrects the other.

    That is so if they differ in whom or where they are about, or if each forbids another thing.
    """
    ours, theirs = (_words(text) for text in (first, second))
    if _number_two_subjects(ours, theirs):
        return True
    opcodes = difflib.SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    differences = [each for each in opcodes if each[0] != "equal"]
    if len(differences) > 2:
        return False
    tells_of_change = re.search(_CHANGE, f"{first} {second}") is not None
    forbids = [re.search(_PROHIBITION, text[:1000]) is not None for text in (first, second)]
    for _, start, end, other_start, other_end in differences:
        one, other = " ".join(ours[start:end]), " ".join(theirs[other_start:other_end])
        if max(end - start, other_end - other_start) > _MAX_SWAPPED or not _name_two_things(one, other):
            continue
        frame = " ".join([*ours[:start], "X", *ours[end:]])
        is_topic = start == 0 and all(re.search(_KOREAN_TOPIC, each) for each in (one, other))
        if is_topic or re.search(_SUBJECT, frame):
            return True
        # To ask for one thing and forbid another is no conflict either.
        forbids_another = all(forbids) if len(differences) == 1 else forbids[0] != forbids[1] and start > 0
        if not tells_of_change and (re.search(_SCOPE, frame) or forbids_another):
            return True
    return False


def _number_two_subjects(*texts: list[str]) -> bool:
    """Whether both open with one name, and each with a number of its own."""
    first, second = (re.match(_NUMBERED, " ".join(words)) for words in texts)
    if not first or not second or first[1] != second[1] or first[2] == second[2]:
        return False
    is_named = bool(first[1]) or (first[3] or "").startswith("번")
    is_replaced = re.search(r"replace|supersede|instead|대신", f"{first.string} {second.string}")
    is_compared = is_replaced and (first[2] in texts[1] or second[2] in texts[0])
    return is_named and not is_compared and not re.search(_BEFORE_VALUE, first[1])


def _words(text: str) -> list[str]:
    return [word.strip(".,;:!。`*") for word in text[:1000].casefold().split()[:_MAX_WORDS]]


def _name_two_things(one: str, other: str) -> bool:
    """Another number, weekday or "never" is another value, and a word's other form is the same word."""
    if re.search(_WHEN, one):
        return False
    ours, theirs = ({term for term in terms(each) if not term[0].isdigit()} for each in (one, other))
    return bool(ours - theirs and theirs - ours)
