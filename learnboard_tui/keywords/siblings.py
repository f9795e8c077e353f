"""Telling one rule about two things from two rules about one thing.

There are endless ways to name a thing and few to give a value. So a swapped word names another thing,
unless it stands where a value does.
"""

from __future__ import annotations

import difflib
import re

from learnboard_tui.keywords.likeness import COMPARED_CHARACTERS, spaced_words, telling_words
from learnboard_tui.keywords.terms import stem

_MAX_WORDS = 60
_MAX_SWAPPED = 3
_FORBIDS = r"never|don.t|avoid"
_PROHIBITION = rf"(?i)^\W*(?:{_FORBIDS}|do not)\b|(?:금지|말 것|마세요|마라|않는다)\W*$"
_CHANGE = (
    r"(?i)\b(?:(?<!for )(?<!\.)now|no longer|any ?more|instead|moved|switched|^correction|^actually)\b"
    r"|이제|더 이상|대신|^정정"
)
_NUMBER = r"\d+(?:\.\d+)*"
_UNIT = r"(?:%|초|분|시간|일간|개|회|(?:m?s|[kmg]b|(?:second|minute|hour|day|week|month|year|time)s?)\b)"
_HOW_OFTEN = r"always|never|avoid|항상|언제나|반드시|꼭|절대로?|결코"
_WHEN = rf"\wdays?\b|요일|^(?:{_UNIT}|{_HOW_OFTEN}|before|after|[전후]에)$"
_OPPOSITE = r"^(?:en|dis)(?=abl|allow)|^(?:in|ex)(?=clud)|^비(?=활성)"
_FILLER = r"an?|the|this|that|our|each|every|all|any|must|should"
_KOREAN_VERB_ENDING = r"(?:니다|다|요)$"
_PARTICLE = r"(?:에서[는도만]?|에는|한다|[은는을를의에로다])?$"

# These read a frame: a text whose swapped words are X, before their Korean particle.
_SUBJECT = r"^(?:(?:the|our) (?:\w+ )?)?X\b|^(?:\w+ )?X\w*(?: \w+)?(?<=[은는의])\b"
_CLAUSE = r"(?i:\b(?:when|while|if|before|after) )[^,]*X"
_CONDITION = (
    rf"{_CLAUSE}"
    r"|X\w* (?:\w+ ){0,2}(?:전|후|때|경우)(?:에|에는|는)?\b|X(?: \w*)?(?:에서|에는|부터|용\b)"
)
_VALUE = (
    r"(?:\b(?:us(?:e[sd]?|ing)|prefer|requires?|target|runs|is|are)|:"
    r"|\b(?:store|keep|kept|put|write|written|save|live|set|pin|hosted|deployed|runs)[sd]? "
    r"(?:\S+ ){0,3}(?:in|on|at|to)) (?:the |an? |our )?`?X|\b(?:with|via|through|by|as) `?X|\brun `X"
    r"|X(?:이?다$|[로에] \w+$|\w*(?: \w+)?[을를] (?:\w+ )?(?:쓴|쓸|쓰|사용))"
)
_AMOUNT = rf"X ?(?:{_UNIT}|포트)|(?:\b(?:port|keep|allow|use|run)|포트) X"
# A word that is added there narrows the thing: "the admin API".
_BEFORE_A_THING = r"(?i)\b(?:the|our|in|for)$"
_NAME_BEFORE_NUMBER = r"(?:(?<!\S)(?:with )?[A-Z]\S*(?: [<=>]+)?|^(?:The|Our) \w+)$"


def are_siblings(first: str, second: str) -> bool:
    """Whether two texts say the like of different things, so that neither repeats or corrects the other."""
    ours, theirs = (spaced_words(text.casefold())[:_MAX_WORDS] for text in (first, second))
    written = first[:COMPARED_CHARACTERS].split()[:_MAX_WORDS]
    opcodes = difflib.SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    differences = [each[1:] for each in opcodes if each[0] != "equal"]
    if differences and sorted(ours) == sorted(theirs):
        # "When converting CSV to JSON" and "… JSON to CSV".
        return re.search(_CLAUSE, " ".join([*written[: differences[0][0]], "X"])) is not None
    swaps = sum(each[0] == "replace" for each in opcodes)
    changes, prohibitions = (
        sum(re.search(pattern, text[:1000]) is not None for text in (first, second))
        for pattern in (_CHANGE, _PROHIBITION)
    )
    is_at_odds = differ_in_numbers(first, second) or prohibitions == 1
    # Texts that differ in more than this may say the same in other words.
    most = 2 if prohibitions or len(ours) == len(theirs) else 1
    if len(differences) > most and not is_at_odds and not changes:
        return False
    for start, end, other_start, other_end in differences:
        one, other = " ".join(ours[start:end]), " ".join(theirs[other_start:other_end])
        # "B instead of A" speaks of both.
        is_compared = changes and one and other and (_names(second, one) or _names(first, other))
        if is_compared or max(end - start, other_end - other_start) > _MAX_SWAPPED:
            continue
        before, swapped, after = map(" ".join, (written[:start], written[start:end], written[end:]))
        narrows = is_at_odds and not (one and other) and re.search(_BEFORE_A_THING, before)
        if _name_two_things(one, other) or (narrows and not (_names(second, one) and _names(first, other))):
            frame = _frame(before, swapped, re.findall(_PARTICLE, one)[0], after)
            # Whatever a prohibition names is one more thing, except for its Korean verb.
            is_value = _holds_value(frame) and (not prohibitions or frame.endswith("X다"))
        elif differ_in_numbers(one, other) and re.search(_NUMBER, swapped):
            frame, is_value = _around_number(before, swapped, after)
        else:
            continue
        # After "now", only another subject is another thing, and not even that in "B now hosts it".
        takes_over = start == 0 and swaps == 1 and one.isascii()
        if not is_value and (changes != 1 or (re.search(_SUBJECT, frame) and not takes_over)):
            return True
    return False


def differ_in_numbers(first: str, second: str) -> bool:
    return _each_has_its_own(set(re.findall(_NUMBER, first)), set(re.findall(_NUMBER, second)))


def _each_has_its_own(ours: set[str], theirs: set[str]) -> bool:
    return bool(ours - theirs and theirs - ours)


def _names(text: str, words: str) -> bool:
    return telling_words(words) <= telling_words(text)


def _name_two_things(one: str, other: str) -> bool:
    """Another weekday, "never" or "disable" is another value, and a word's other form is the same word."""
    if any(re.search(_WHEN, each) for each in (one, other)):
        return False
    of_values = rf"{_NUMBER}\w*" if differ_in_numbers(one, other) else _OPPOSITE
    one, other = (re.sub(of_values, "", each) for each in (one, other))
    if len(one.split()) == len(other.split()) == 1:
        # Search terms would lose what tells C from C++, and "to" from "from".
        return not is_same_word(one, other)
    return _each_has_its_own(telling_words(one), telling_words(other))


def is_same_word(one: str, other: str) -> bool:
    """Whether two words differ only in grammar or in politeness."""
    words = one.casefold(), other.casefold()
    if any(all(re.fullmatch(kind, word) for word in words) for kind in (_FILLER, _FORBIDS)):
        return True
    endings = {found[0] for word in words if (found := re.search(_KOREAN_VERB_ENDING, word))}
    # Korean stems change with the ending, so two verbs can be told apart only in one level of speech.
    return len(endings) == 2 or len({stem(re.sub(_PARTICLE, "", word) or word) for word in words}) == 1


def _frame(before: str, swapped: str, ending: str, after: str) -> str:
    opens_code = "`" if swapped.count("`") == 1 and swapped.startswith("`") else ""
    return f"{before.casefold().strip()} {opens_code}X{ending.casefold()} {after.casefold()}".strip(" .")


def _is_scope(frame: str) -> bool:
    return re.search(f"{_SUBJECT}|{_CONDITION}", frame) is not None


def _holds_value(frame: str) -> bool:
    return re.search(_VALUE, frame) is not None and not _is_scope(frame)


def _around_number(before: str, swapped: str, after: str) -> tuple[str, bool]:
    """Its frame, and whether it is a value. As a part of a name, such as `Node 18`, it counts as a word."""
    prefix, number, ending = re.split(f"({_NUMBER})", swapped.strip("`*.,"), maxsplit=1)
    frame = _frame(before, swapped, ending, after)
    if re.search(_AMOUNT, frame):
        return frame, True
    if name := re.search(_NAME_BEFORE_NUMBER, before):
        frame = _frame(before[: name.start()], swapped, ending, after)
    return frame, _holds_value(frame) if name or prefix or "." in number else not _is_scope(frame)
