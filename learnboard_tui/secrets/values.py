"""How much a value looks like a secret, wherever it stands."""

from __future__ import annotations

import re

from learnboard_tui.secrets.words import PROSE, STOCK

Span = tuple[int, int, str]
"""Where a secret starts and ends, and its kind. A doubtful one, which is only masked, has no kind."""

NOTHING, WORD, ODD, MIXED, RANDOM, NEVER = range(6)
"""A placeholder or code; a word or a name; a word that prose would not have there; letters with digits
or signs; what no person chose."""

# A quote before `+ name +` closes a string, and opens none.
_QUOTED = (
    r"""[bru@]?(?P<quote>\\?["'`])(?![+.] ?[\w$.]{1,60} ?[+.,)])"""
    r"(?P<quoted>(?:(?!(?P=quote))[^\n]){1,512}+)(?P=quote)"
)
# Up to a space. A separator is part of it unless another setting follows.
_BARE = (
    r"""(?:\\?["'`](?![+.]))?(?P<bare>(?:[!#-%*+\--:=?-\[^_a-{~]++|\((?![가-힣])"""
    r"|[&;,)](?=[A-Za-z0-9!@#%^*])(?![\w.-]{1,30}(?: Id)?=))++)"
)
VALUE = f"(?:{_QUOTED}|{_BARE})"
_STAND_IN = (
    r"[<{\[(]|[$#%][{(]|%\w+%$|%\w$|.{0,24}(?:\$\{|\{\w*\})"  # templates
    r"|\$(?:[A-Z_0-9]+|[a-z_][A-Za-z_]*\d?)(?!\w)|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$"  # variables
    r"|--?[a-z-]+(?:=|$)|![A-Z][a-z]+$"  # the next flag; a tag of YAML
    r"|(?:[~@]|\.\.?)?/[\w.][a-z._-]*(?:/|$)|[a-z_.-]+(?:/[a-z_.-]+\d?)+/?$|[A-Z]:\\"  # paths
    r"|(?!(?:[a-z]{3,}\.){3})[\w./@-]+\.(?:[a-z]{1,4}|jsonl|p12)(?::\d+)*$"  # files and hosts
    r"|[a-z+]{2,12}://|(?:arn|\$?env|file|vault|pass|secrets?):"  # where it is kept
    r"|(?i:your|x{3}|\*\*|(?:my|some|insert|replace|enter|example)[ _-]?\D*$"  # placeholders
    r"|.{0,24}(?:\.\.\.|…|x{5}|\*{3}|redacted|placeholder|change[_-]?(?:me|this|it)|[_-]here$))"
)
_CODE = (
    r"[&*!@:]{0,2}[A-Za-z_][\w.:?!-]*[(\[{]"  # a call or a subscript
    r"|[&*!@:]?[A-Za-z_]\w*(?:(?:[?!]?\.|::)[A-Za-z_]+\d{0,3})+!?$|[&*!:][A-Za-z_]+$"  # a member; a reference
)
# Technical words with digits in them, and quantities.
_TERM = (
    r"(?<![A-Za-z0-9])(?i:(?:argon|[bs]crypt|sha|md|base|pbkdf|utf|aes|rsa|ed|[hrep]s|oauth|x|u?int|float"
    r"|uuidv?|tls|http|rfc|iso|pkcs|ipv|fido|auth|ec|s|v|token|key|secret|py(?:thon)?"
    r"|(?:pass(?:word)?|[a-z])(?=\d$))-?\d{1,5}(?:id|url)?|1password|[a-z]\d{1,2}[a-z]|2fa"
    r"|\d{1,4}-?(?:[smhdkx]|ms|min|[kmg]b|(?:bit|byte|char|digit|hour|day)[a-z]*))(?![A-Za-z0-9])"
)
_ABOUT_SECRETS = r"(?i:pass|pwd|secret|token|key(?![a-z])|cred|auth|test|fake|dummy|mock|sample)"
ENGLISH_ENDING = (
    r"(?:[^s]s|ed|ing|ly|ion|[ae]nt|[ae]nce|[ai]ble|al|ive|[ao]ry|ity|[ln]ess|ate|ize|ic|ure|ful|[iy]pt)$"
)


def value_of(found: re.Match[str]) -> tuple[int, str]:
    """Where the match of `VALUE` starts, and its text without a sentence's last mark."""
    if found["quoted"]:
        return found.start("quoted"), found["quoted"]
    return found.start("bare"), found["bare"].rstrip(".:?").removesuffix("**")


def grade(value: str, *, literal: bool) -> int:
    """How much a value looks like a secret. `literal` says that it cannot be code, as between quotes."""
    value = value[:256]
    if len(value) < 4 or value.lower() in STOCK or re.match(_STAND_IN, value):
        return NOTHING
    if " " in value or not value.isascii():
        return _grade_of_phrase(value)
    if not literal and re.match(_CODE, value) and not looks_random(value.partition("(")[0], 2.6):
        return NOTHING
    if value.isdigit():
        return ODD if len(value) >= 6 else WORD
    if not re.search("[A-Za-z]", value):
        return NOTHING
    if looks_random(value, 3.2):
        return RANDOM
    plain = re.sub(_TERM, "", value)
    if len(value) >= 6 and re.search(r"\d|[!@#$%^&*+?~].|[@#$%^&]", plain):
        is_name = not literal and re.fullmatch(r"[a-z]+(?:[A-Z][a-z]+|_[a-z]+)+_?\d", value)
        return WORD if is_name else MIXED
    if plain != value or re.search(_ABOUT_SECRETS, value) or len(value) < 6:
        return WORD
    if literal:
        return WORD if value.lower() in PROSE or re.fullmatch("[a-z]+-[a-z]+", value) else ODD
    is_word = re.fullmatch(r"[A-Z]?[a-z]+!?|[a-z]{3,}(?:-[a-z]{3,}){2,}", value)
    return ODD if is_word and value.lower() not in PROSE and not re.search(ENGLISH_ENDING, value) else WORD


def _grade_of_phrase(value: str) -> int:
    """The grade of a value with spaces or non-ASCII letters. Most such are labels and messages."""
    if re.search(f"{_ABOUT_SECRETS}|비밀번호|암호|토큰", value) or value.count(" ") > 5:
        return NOTHING
    if re.search(r"[^\W\d]{3}\d", re.sub(_TERM, "", value)):
        return MIXED
    return WORD if re.fullmatch(r"[a-z]+(?: [a-z0-9]+){2,}", value) else NOTHING


def looks_random(word: str, longest_mean: float) -> bool:
    """Whether a word switches between digits, capitals and small letters more often than a name does."""
    if len(word) < 16:
        return False
    if re.fullmatch(r"(?i:[0-9a-f]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})", word):
        return True
    if not re.search("[A-Za-z0-9]{8}", word):
        return False
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", word)
    letters = sum(map(len, pieces))
    return letters >= max(14, 0.8 * len(word)) and letters <= longest_mean * len(pieces)
