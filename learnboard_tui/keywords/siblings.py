"""Telling one rule about two things from two rules about one thing. In doubt, it is two things."""

from __future__ import annotations

import difflib
import re

from learnboard_tui.keywords.likeness import spaced_words, telling_words

_MAX_WORDS = 60
_MAX_SWAPPED = 3
_PROHIBITION = r"(?i)^\W*(?:never|do not|don.t|avoid)\b|(?:금지|말 것|마세요|마라|않는다)\W*$"
_CHANGE = r"(?i)\b(?:now|no longer|any ?more|instead|moved|switched)\b|이제|더 이상|대신"
_WHEN = r"\wdays?\b|요일|^(?:always|never|항상|언제나|반드시|꼭|절대로?|결코)$"

# The words around a swapped one, which is written as X.
_SUBJECT = (
    r"^(?:the|our) (?:\w+ )?X (?!(?:is|are|was|were|has|have)\b)\w"
    r"|^X (?:service|app|job|tests|api|\w+ (?:must|should|needs?|requires?))\b"
)
_SCOPE = (
    r"\b(?:on|in|under|inside|within|for|when|during) (?:the |an? |our )?X|\b(?:of|from) (?:the|our) X \w"
    r"|\w (?:before|after|when|while|if) (?:\w+ ){0,3}X|\badd (?:\S+ ){1,3}to (?:the |our )?X"
    r"|^X \w+(?:은|는|의)\b|X \w+에서[는도만]?\b|X (?:\w+ ){0,2}(?:전|후|때|경우)(?:에|에는|는)?\b"
)
# An order whose X is what it acts on: "Close every X connection". After other words, X is a choice.
_OBJECT = r"^(?:always )?(?!the |our |we )[a-z]+(?<!s) (?:\S+ )*X \w"
_CHOICE = (
    r"\b(?:us(?:e|ing)|prefer|choose|pick|run|install|call|set|keep|make|is|are|be|with|via|as|by|through|to|in|at"
    r"|from|always|never|\w+s) (?:the |an? |our )?X|사용|쓴다|쓸|쓰[세기고]"
)
# In Korean, X is then a bare noun before the object.
_KOREAN_OBJECT, _KOREAN_ENDING = r"X \w+[을를] ", r"[에로서는은을를게히한된]$"
_OWNS_A_NUMBER = r"\b(?:the|our) X \w.*\d"
# After these verbs, "in X" is the very thing that is asked for.
_DESTINATION = r"\b(?:store[sd]?|keeps?|kept|puts?|writes?|written|save[sd]?|lives?) (?:\w+ ){0,3}in X$"
_KOREAN_TOPIC, _KOREAN_PLACE = r"\w(?:은|는|의|에서)$", r"\w에서[는도만]?$"

_NUMBER = r"(?<![\d.])(?P<number>\d++(?:\.\d++)*+)"
_NAME_PART = r"(?:[^\W\d]{1,30}+[ .+#<=>-]{0,4})"
# "Worker 2 reads", "on node-2, clear", "2번 워커는".
_NUMBERED_SUBJECT = (
    rf"(?:(?:in|on|for|with|under) )?(?:the |our )?(?P<name>{_NAME_PART}{{0,2}})"
    rf"{_NUMBER}(?P<ending>번\w*|은|는|이|가|의|에서는?|['’]s)? \w"
)
# What stands before a value, where a name would stand before its number.
_BEFORE_VALUE = (
    r"\b(?:use|keep|run|wait|retry|allow|set|pin|install|need|require|target"
    r"|is|are|has|to|at|with|after|every)s? "
    r"|\w(?:은|는|을|를) "
)
_UNIT = r" ?(?:%|초|분|시간|일간|개|회|(?:m?s|[kmg]b|(?:second|minute|hour|day|week|month|year|time)s?)\b)"
_KOREAN_SCOPE = r" ?용| ?\w{0,9}(?:에서|에는|의|부터)|\w* (?:\w+ )?(?:때|경우)"
# A number in a phrase that says where or when a rule holds: "on Python 3.12", "Node 18 환경에서는".
_NUMBERED_SCOPES = (
    rf"(?:\b(?:on|in|under|for|with|against|from|since|until) |\()"
    rf"(?:the |our )?+(?!{_NAME_PART}{{1,2}}(?:{_BEFORE_VALUE}|of ))(?P<name>{_NAME_PART}{{0,3}}){_NUMBER}",
    rf"\b(?:when|while|if|before|after) (?P<name>(?:[^\s\d,]+ ){{0,4}}[^\s\d,]*){_NUMBER}",
    rf"(?P<name>[^\s\d]{{1,30}} ?)?{_NUMBER}(?:{_KOREAN_SCOPE})",
)
# Even there, a port is a value.
_PORT = r"\bports?\b|포트"


def are_siblings(first: str, second: str) -> bool:
    """Whether two texts say the like of different things, so that neither repeats or corrects the other.

    That is so if they differ in whom, where or when they are about, or if each forbids another thing.
    """
    ours, theirs = (spaced_words(text.casefold())[:_MAX_WORDS] for text in (first, second))
    if _number_two_subjects(ours, theirs):
        return True
    tells_of_change = re.search(_CHANGE, f"{first} {second}") is not None
    if not tells_of_change and each_has_its_own(_numbered_scopes(first), _numbered_scopes(second)):
        return True
    opcodes = difflib.SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    differences = [each for each in opcodes if each[0] != "equal"]
    if len(differences) > 2:
        return False
    forbids = [re.search(_PROHIBITION, text[:1000]) is not None for text in (first, second)]
    for _, start, end, other_start, other_end in differences:
        swapped = " ".join(ours[start:end]), " ".join(theirs[other_start:other_end])
        if max(end - start, other_end - other_start) > _MAX_SWAPPED or not _name_two_things(*swapped):
            continue
        frame = " ".join([*ours[:start], "X", *ours[end:]])
        is_topic = start == 0 and all(re.search(_KOREAN_TOPIC, each) for each in swapped)
        if is_topic or re.search(_SUBJECT, frame):
            return True
        is_place = all(re.search(_KOREAN_PLACE, each) for each in swapped)
        is_scope = is_place or (re.search(_SCOPE, frame) and not re.search(_DESTINATION, frame))
        # To ask for one thing and forbid another is no conflict either.
        forbids_another = all(forbids) if len(differences) == 1 else forbids[0] != forbids[1] and start > 0
        has_own_value = len(differences) == 2 and re.search(_OWNS_A_NUMBER, frame)
        is_noun = re.search(_KOREAN_OBJECT, frame) and not re.search(_KOREAN_ENDING, swapped[0])
        is_acted_on = is_noun or re.search(_OBJECT, frame)
        is_object = len(differences) == 1 and is_acted_on and not re.search(_CHOICE, frame)
        if not tells_of_change and (is_scope or is_object or forbids_another or has_own_value):
            return True
    return False


def each_has_its_own(ours: set[str], theirs: set[str]) -> bool:
    return bool(ours - theirs and theirs - ours)


def _number_two_subjects(ours: list[str], theirs: list[str]) -> bool:
    """Whether both open with one name, and each with a number of its own."""
    first, second = (re.match(_NUMBERED_SUBJECT, " ".join(words)) for words in (ours, theirs))
    if not first or not second or first["name"] != second["name"] or first["number"] == second["number"]:
        return False
    is_named = bool(first["name"]) or (first["ending"] or "").startswith("번")
    is_replaced = re.search(r"replace|supersede|instead|대신", f"{first.string} {second.string}")
    is_compared = is_replaced and (first["number"] in theirs or second["number"] in ours)
    return is_named and not is_compared and not re.search(_BEFORE_VALUE, first["name"])


def _numbered_scopes(text: str) -> set[str]:
    """The numbers that say where a text holds. Each has a name before it or is a version, and has no unit."""
    if not re.search(r"\d", text):
        return set()
    text = text[:1000].casefold().replace("`", "")
    return {
        phrase["number"]
        for pattern in _NUMBERED_SCOPES
        for phrase in re.finditer(pattern, text)
        if (phrase["name"] or "." in phrase["number"])
        and not re.match(_UNIT, text[phrase.end("number") :])
        and not re.search(_PORT, phrase[0])
    }


def _name_two_things(one: str, other: str) -> bool:
    """Another number, weekday or "never" is another value, and a word's other form is the same word."""
    ours, theirs = ({word for word in telling_words(each) if not word[0].isdigit()} for each in (one, other))
    return each_has_its_own(ours, theirs) and not re.search(_WHEN, one)
