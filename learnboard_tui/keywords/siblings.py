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
_KOREAN_TOPIC = r"\w(?:은|는|의|에서)$"
_WEEKDAY = r"\wdays?\b|요일"
_CHANGE = r"(?i)\b(?:now|no longer|any ?more|instead|moved|switched)\b|이제|더 이상|대신"


def are_siblings(first: str, second: str) -> bool:
    """Whether two texts say the like of different things, so that neither repeats or corrects the other.

    That is so if they differ in whom or where they are about, or if each forbids another thing.
    """
    ours, theirs = (_words(text) for text in (first, second))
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


def _words(text: str) -> list[str]:
    return [word.strip(".,;:!。`*") for word in text[:1000].casefold().split()[:_MAX_WORDS]]


def _name_two_things(one: str, other: str) -> bool:
    """Another number or weekday is another value, and another form of a word is the same word."""
    if re.search(_WEEKDAY, one):
        return False
    ours, theirs = ({term for term in terms(each) if not term[0].isdigit()} for each in (one, other))
    return bool(ours - theirs and theirs - ours)
