"""Dates, confidence, votes and ids: reading them however they are spelt, and writing them alike."""

from __future__ import annotations

import datetime
import functools
import re
import unicodedata
from collections.abc import Iterable

from learnboard_tui.notebook.parsing import vocabulary as words
from learnboard_tui.notebook.parsing.aliases import fold, index_of

# Not from `calendar`, whose names follow the locale.
_MONTHS = re.findall(
    r"\w+", "january february march april may june july august september october november december"
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_TIME = r"(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?(?:Z|[+-]\d\d:?\d\d| [A-Z]{2,3}T| UTC)?)?"
DATE = (
    r"(?:(?:19|20)\d\d ?[-/.年년] ?\d\d? ?[-/.月월] ?\d\d?(?!\d)[日일]?" + _TIME
    + rf"|\d\d?(?:st|nd|rd|th)?[ -]{_MONTH},?[ -]\d{{4}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
    + r"|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d)"
)  # fmt: skip
PERIOD = rf"(?:(?:19|20)\d\d ?[-/.年년] ?\d\d?[月월]?|{_MONTH} \d{{4}}|(?:19|20)\d\d|\d\d[-/]\d\d)"
REJECTED_MARKS = ("✗", "✘", "❌", "×", "x", "X")
OWN_MARKS = ("—", "–", "-")
SCALE_NEUTRAL = 3
SCALE_APPROVED = 4

_DATE = re.compile(r"(?<!\d)" + DATE, re.IGNORECASE)
_YEAR = re.compile(r"\d{4}")
_NUMBER = re.compile(r"([-+]?\d{1,9}(?:[.,]\d{1,9})?) ?(%|/ ?[1-9]\d{0,2})?")
_NUMBERED_ID = re.compile(r"(.{0,40}?)(\d{1,9})")
_BRACKETS = ("[]", "<>", "()", "{}", "（）", "【】")
_UNFILLED_VALUE = r"[\s_.…]*|\s*[\[(<{（【]\{?[^\W\d_][\w ,/?]{0,40}\}?[\])>}）】]\s*"
_SET_OFF = r"(?:[\])]|[*_` ]*(?:[:|—–\[(<{-]|$))"
_PLACEHOLDER = re.compile(
    r"(?:none|nothing|empty|tbd|todo|n/?a|placeholder|example|coming soon|없음|なし|暂无|无|待补充)"
    r"|(?:none|nothing|no (?:\w+ ){0,2}?(?:lesson|learning|entrie|suggestion|item|tool|correction|pattern)s?)"
    r"(?: (?:here|recorded|logged|captured|added|learned|have|has|been))*(?: (?:yet|so far)\b(?:\W{2}.*)?)?"
    r"|(?:add|append|put|write) .{0,50}(?:here|below)|(?:to|will) be (?:added|filled|updated|populated).*"
    r"|(?:\w++ ){0,3}(?:lesson|learning|entry|entrie)s? "
    r"(?:will )?(?:go(?:es)?|appears?|be added) (?:here|below)"
    r"|(?:example|sample|your(?: first)?) (?:lesson|learning|entry|row)(?: here)?"
    r"|(?:ここ|以下)に.{0,12}(?:追加|追記|記録|記入)(?:する|していく)?"
    r"|(?:여기|아래)에 .{0,12}(?:추가|기록|작성)\w{0,4}"
    r"|아직 .{0,20}없(?:음|다|습니다)|まだ.{0,15}(?:ありません|なし|ない)|[暂尚]无.{0,4}",
)


def find_date(text: str) -> re.Match[str] | None:
    return _DATE.search(text, 0, 200) if _YEAR.search(text, 0, 200) else None


@functools.lru_cache(maxsize=4096)
def parse_date(text: str) -> str | None:
    """The ISO form of the first date. None without a year, or when day and month could be swapped."""
    found = find_date(text)
    if found is None:
        return None
    numbers = [int(number) for number in re.findall(r"\d+", found[0])]
    name = re.search(_MONTH, found[0], re.IGNORECASE)
    if name:
        year, day = numbers[1], numbers[0]
        month = [month[:3] for month in _MONTHS].index(name[0][:3].casefold()) + 1
    elif numbers[0] > 99:
        year, month, day = numbers[:3]
    else:
        day, month, year = numbers
        if "." not in found[0] and day != month and max(day, month) <= 12:
            return None
        day, month = (month, day) if month > 12 else (day, month)
    try:
        return datetime.date(year, month, day).isoformat()
    except ValueError:
        return None


def spell_date(day: datetime.date, like: str) -> str:
    """The day in the spelling of `like`; ISO if that would be ambiguous or there is no example."""
    found = find_date(like)
    sample = found[0] if found else ""
    if parts := re.match(r"\d{4}(\D+)(\d+)(\D+)(\d+)([日일]?)", sample):
        width = 1 if min(len(parts[2]), len(parts[4])) == 1 or parts[5] else 2
        return f"{day.year}{parts[1]}{day.month:0{width}}{parts[3]}{day.day:0{width}}{parts[5]}"
    if name := re.search(_MONTH, sample, re.IGNORECASE):
        month = _MONTHS[day.month - 1].title()[: 3 if len(name[0].rstrip(".")) == 3 else None]
        return f"{day.day} {month} {day.year}" if name.start() else f"{month} {day.day}, {day.year}"
    return day.strftime("%d.%m.%Y") if "." in sample else day.isoformat()


@functools.cache
def _vocabulary(name: str) -> dict[str, str]:
    return index_of(words.CONFIDENCE if name == "confidence" else words.STATUS)


def _named(vocabulary: str, text: str) -> str | None:
    """The meaning of the whole text, of its first words, or of its first symbol."""
    index = _vocabulary(vocabulary)
    leading = re.findall(r"[^\W\d_]+", text[:60])
    tries = (text, "".join(leading[:2]), "".join(leading[:1]), text[:1])
    return next((index[key] for key in map(fold, tries) if key in index), None)


@functools.lru_cache(maxsize=1024)
def parse_confidence(text: str) -> str | None:
    """A number counts as high from 0.8 of its scale and medium from 0.5; only a word confirms."""
    if named := _named("confidence", text):
        return named
    if stars := text.count("★") + text.count("⭐"):
        share = stars / (stars + text.count("☆") if "☆" in text else 5)
    elif found := _NUMBER.search(unicodedata.normalize("NFKC", text[:60])):
        number = float(found[1].replace(",", "."))
        scale = found[2] or ("/1" if number < 1 or not found[1].isdigit() else "/5" if number <= 5 else "")
        share = number / (100 if scale == "%" else int(scale[1:]) if scale else 10 if number <= 10 else 100)
    else:
        return None
    return "high" if share >= 0.8 else "medium" if share >= 0.5 else "low"


@functools.lru_cache(maxsize=1024)
def parse_status(text: str) -> str | None:
    return _named("status", text)


def parse_count(text: str) -> int | None:
    if text.isascii() and text.isdigit() and len(text) < 10:
        return int(text)
    found = re.search(r"[-+]?\d{1,9}(?:,\d{3}){0,2}", text[:60].replace("−", "-"))
    return int(found[0].replace(",", "")) if found else None


def with_count(text: str, spelt: str) -> str:
    """The text with its number replaced, so that `3 (last week)` keeps its note."""
    result, replaced = re.subn(r"[-+−]?\d+(?:,\d{3})*", spelt, text, count=1)
    return result if replaced else f"{spelt} {text}" if any(map(str.isalpha, text)) else spelt


def spell(role: str, value: str, examples: Iterable[str]) -> str:
    """A level of confidence or a status as this file writes it: `High`, `높음`, `9/10`."""
    groups = words.CONFIDENCE if role == "confidence" else words.STATUS
    examples = [example for example in dict.fromkeys(examples) if example and len(example) <= 16]
    if value not in groups or not examples:
        return value
    same = next((example for example in examples if _named(role, example) == value), None)
    if same and not re.search(r"\d", same):
        return same
    like = examples[-1]
    share = {"low": 0.3, "medium": 0.6, "high": 0.9}.get(value)
    if share and (found := _NUMBER.fullmatch(like)) and (found[2] or not found[1].isdigit()):
        scale = 100 if found[2] == "%" else int(found[2][1:]) if found[2] else 0
        number = f"{int(share * scale)}{found[2]}" if scale else str(share)
        return number if parse_confidence(number) == value else value
    if re.search("[가-힣]", like):
        return next(word for word in words.listed(groups[value]) if re.search("[가-힣]", word))
    return value.upper() if like.isupper() else value.capitalize() if like[0].isupper() else value


def next_id(ids: list[str], today: datetime.date) -> str:
    """One more than the highest id like the last: `13`, `L-007`, `LRN-20260712-001`."""
    if ids and re.fullmatch(r"(?:[1-9][0-9]{0,8}+\n)++", "\n".join([*ids, ""])):
        return str(max(map(int, ids)) + 1)
    numbered = list(filter(None, map(_NUMBERED_ID.fullmatch, ids)))
    if not numbered:
        return "1"
    prefix = re.sub(r"20\d{6}", today.strftime("%Y%m%d"), numbered[-1][1])
    highest = max((int(found[2]) for found in numbered if found[1] == prefix), default=0)
    width = max(len(found[2]) if found[2].startswith("0") else 1 for found in numbered)
    return f"{prefix}{highest + 1:0{width}}"


def is_placeholder(text: str) -> bool:
    """Whether the text only says that there is nothing yet."""
    if len(text) > 160:
        return False
    bare = text.strip(" \t_*()[]<>（）.。…!-—–~`?:").casefold()
    return not bare or _PLACEHOLDER.fullmatch(bare) is not None


def is_slot(text: str) -> bool:
    """Whether it is a blank to fill, or a label with such a blank or nothing after it."""
    label, *value = re.split("[:：]", text.replace("**", ""), maxsplit=1)
    if not value or len(label.split()) > 3:
        return is_blank_to_fill(text)
    return re.fullmatch(_UNFILLED_VALUE, value[0]) is not None


def is_blank_to_fill(text: str) -> bool:
    """Whether it is a template's slot, such as `[what went wrong]` or a date of YYYY-MM-DD."""
    bare = text.strip(" _*`")
    wrapped = bare[:1] + bare[-1:] in _BRACKETS and bare[-1] not in bare.strip("{}")[1:-1]
    # Counted in bytes, so that `[x]` is too short and a word of two Chinese letters is not.
    return (wrapped and len(bare.encode(errors="replace")) > 4) or opens_with_blank_date(bare)


def opens_with_blank_date(text: str, *, is_heading: bool = False) -> bool:
    """Whether YYYY-MM-DD stands where an entry's date would. Within a sentence it is what a lesson says."""
    start = text[:80].upper()
    if "YYYY" not in start:
        return start.lstrip("[(").startswith("DATE]")
    # A heading's first word may name the kind of entry, and its title may follow with no mark between.
    label, end = (r"\w+\W+", r"") if is_heading else (r"\w+(?:-|\W*:\W*)", _SET_OFF)
    return re.match(rf"\W*(?:{label})?YYYY[-/.]?MM[A-Z0-9/.-]*+(?: HH:MM)?+{end}", start) is not None
