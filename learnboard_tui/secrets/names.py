"""Secrets that follow their name: in a variable, a flag, a config file, code or a sentence.

The name says what could follow, the link between the two says how surely a value does, and `_LEAST`
says how much that value must then look like a secret.
"""

from __future__ import annotations

import re
from functools import lru_cache

from learnboard_tui.secrets import words
from learnboard_tui.secrets.values import (
    ENGLISH_ENDING,
    MIXED,
    NEVER,
    ODD,
    RANDOM,
    VALUE,
    WORD,
    Span,
    grade,
    value_of,
)

PASSWORD, TOKEN, KEY, MAYBE = range(4)
_LITERAL, _SETTING, _SAID, _BESIDE = range(4)
# The least grade that is masked, and that is refused.
_LEAST = {
    PASSWORD: ((WORD, ODD), (ODD, ODD), (ODD, MIXED), (MIXED, MIXED)),
    TOKEN: ((ODD, MIXED), (ODD, MIXED), (MIXED, MIXED), (RANDOM, RANDOM)),
    KEY: ((MIXED, RANDOM), (MIXED, RANDOM), (RANDOM, RANDOM), (RANDOM, NEVER)),
    MAYBE: ((RANDOM, NEVER), (RANDOM, NEVER), (RANDOM, NEVER), (NEVER, NEVER)),
}
_KINDS = {PASSWORD: "a password", TOKEN: "a key or token", KEY: "a password or key"}
_KOREAN = {
    **dict.fromkeys(("비밀번호", "비밀 번호", "비번", "암호", "패스워드"), PASSWORD),
    **dict.fromkeys(("토큰", "시크릿", "인증키", "비밀키", "API 키", "API키", "api 키"), TOKEN),
    "키": KEY,
}
_NAME_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-."

_CLOSE = r"""\\?["'`]?[\]*]{0,2}"""
_NEXT_LINE = r"\r?\n[+-]?[ \t]{0,40}"
_BLANK = r"[ \t]{0,40}"
# `name="password" value=`, and its like in YAML, JSON and XML.
_PAIR = (
    rf"{_CLOSE}(?:</\w{{1,9}}>)?[,{{ ]{{0,3}}(?:{_NEXT_LINE})?"
    r"""["<]?(?i:value|default|(?<=<)string)"? {0,9}[:=>] ?"""
)
_CODE = (
    r"""\\?["'](?:, ?|[)\]] (?:or|\?\?|\|\|) |\)\.\w{4,12}\()(?=\\?["'])"""  # get("name", "default")
    r"""|(?:\(| \?\? | \|\| )(?=["'])|:-"""  # setName("…"), name || "…", ${name:-…}
    r"""|(?: [^<>\n]{1,80}|")?>(?:<!\[CDATA\[)?(?=[^<\s]{1,512}</)"""  # <name>…</name>
)
_TYPE = r"(?:\??: ?| )&?(?i:str(?:ing)?)|\[\]"
_SIGN = rf"{_BLANK}(?:[!=]==?|[:?]=|=>|[:=\uff1a])\*{{0,2}}{_BLANK}"
_WRAPPING = (
    rf"(?:[|>]-?|[(\\]){_NEXT_LINE}"
    rf"""|{_NEXT_LINE}(?=["'][^"'\n]{{1,512}}["'][,;)]*(?m:\r?$))"""
    r"""|(?:\[\]byte|[\w.:]{0,20}(?:Secret\w{0,6}|[Dd]ecode(?:String)?|\.from(?:hex)?))\((?=["'])"""
)
_VERBS = "is|was|are|has|been|now|still|just|set|reset|changed|rotated|generated|should|must|will|be|to"
_SENTENCE = (
    r"(?: (?:for|of|on|in|at|to)(?: [\w.@'`-]{1,40}){1,4}?| \([^()\n]{1,40}\))?"  # for the admin user
    rf"(?:(?: (?:{_VERBS})){{1,4}}:? |: | (?:->|→|\|) )"
    r"|(?: ?값)?[은는이가을를도:] ?(?:[가-힣]{1,6} ){0,2}"
)
_LINK = (
    rf"(?:(?P<pair>{_PAIR})|(?P<code>{_CODE})|{_CLOSE}(?:{_TYPE})?(?P<sign>{_SIGN})(?:{_WRAPPING})?"
    rf"|{_CLOSE}(?P<said>{_SENTENCE})|[ \t]{{1,40}}){VALUE}"
)


def after_names(text: str, lowered: str, hints: list[str]) -> list[Span]:
    names = {}
    for hint in sorted(filter(words.HINTS.__contains__, hints), key=words.HINTS.index):
        end = 0
        while (at := lowered.find(hint, end)) >= 0:
            after = text[at : at + 60]
            end = at + len(after) - len(after.lstrip(_NAME_CHARACTERS))
            if lowered[at:end] in words.COMMON:
                continue
            before = text[max(at - 60, 0) : at]
            start = at - len(before) + len(before.rstrip(_NAME_CHARACTERS))
            # Only a bare `key` or `token` depends on the word before it.
            lead = text[max(start - (16 if end - start <= 5 else 1), 0) : start]
            if (sort := sort_of(text[start:end], lead)) is not None:
                names[end] = (start, sort)
    if not text.isascii():
        for name, sort in _KOREAN.items():
            end = 0
            while (at := text.find(name, end)) >= 0:
                end = at + len(name)
                names.setdefault(end, (at, sort))
    spans, read_to = [], 0
    for end, (start, sort) in sorted(names.items()):
        if end >= read_to and (link := _link_after(text, start, end)):
            # A value may hold another name, but to read a very long one again for each would not be linear.
            if link["bare"] and len(link["bare"]) > 100:
                read_to = link.end() - 20
            if span := _judged(text, start, link, sort):
                spans.append(span)
    return spans


@lru_cache(2048)
def sort_of(name: str, before: str) -> int | None:
    """What a name such as `dbPassword` or `--api-key` stands for, if for any secret."""
    parts = [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    while len(parts) > 1 and parts[-1] in words.QUALIFIERS:
        parts.pop()
    if not parts or name.endswith("."):
        return None
    last, is_in_query = parts[-1], before.endswith(("?", "&"))
    owner = parts[-2] if len(parts) > 1 else before[:-1].rpartition(" ")[2].lower()
    if last.endswith(words.PASSWORDS + words.PASSWORD_OPTIONS) or last in words.SHORT_PASSWORDS:
        return PASSWORD
    if last.endswith(("pass", "pw")) and last.rpartition("p")[0] in words.PASSWORD_OWNERS:
        return PASSWORD
    if last.endswith(words.TOKENS) or (last == "key" and owner in words.SECRET_OWNERS):
        return None if owner in words.PLAIN_OWNERS and len(parts) > 1 else TOKEN
    if last in ("pin", "pat") and name.isupper():
        return PASSWORD if last == "pin" else TOKEN
    if last.endswith("key") and owner not in words.PLAIN_OWNERS:
        return KEY if is_in_query or len(parts) > 1 or last != "key" else MAYBE
    if last in ("auth", "creds", "sid") or (is_in_query and last in ("sig", "signature", "session", "appid")):
        return KEY
    if last in ("salt", "secrets", "tokens"):
        return MAYBE
    is_inside = (
        last not in words.ATTRIBUTES
        and name.isupper()
        and any(word in ("password", "secret", "token", "key") for word in parts)
    )
    return KEY if is_inside else None


def _link_after(text: str, start: int, end: int) -> re.Match[str] | None:
    name = text[start:end]
    # Alone, `pass` is far more often a verb or a test's result.
    if name.lower() == "pass" and not re.match(
        r"""["']?(?: ?=|: ?["']|:\S|: \S+(?m:$))""", text[end : end + 80]
    ):
        return None
    if name.startswith("--no-") or (name == "PASS" and text.startswith(":", end)):
        return None
    return re.compile(_LINK).match(text, end)


def _judged(text: str, start: int, found: re.Match[str], sort: int) -> Span | None:
    at, value = value_of(found)
    if sort == PASSWORD and (phrase := _phrase(text, at, text[start : found.start()])):
        return at, at + len(phrase), ""
    form = _form(text, start, found)
    # `password=x` between spaces is a command's argument; in a call it has a bracket or a comma beside it.
    is_argument = found["sign"] == "=" and re.fullmatch(
        r"\w \s?", text[max(start - 2, 0) : start] + text[found.end() : found.end() + 1]
    )
    level = grade(value, literal=form == _LITERAL or bool(found["quoted"]))
    if (is_argument or text[start] == "-") and level == WORD and value[-1:].isdigit():
        level = grade(value, literal=True)
    if not _is_enough(value, level, sort, form, text[found.end() : found.end() + 5]):
        return None
    masked, refused = _LEAST[sort][form]
    if level < masked:
        return None
    return at, at + len(value), _KINDS[sort] if level >= refused else ""


def _phrase(text: str, at: int, name: str) -> str:
    """A password of several words with no quotes around it. Prose has a short or a common word among four."""
    phrase = re.match(r"[a-z]{4,12}(?: [a-z]{4,12}){3,7}(?=[.,]?(?m:\r?$)|[.,] )", text[at : at + 110])
    if not phrase or not words.PROSE.isdisjoint(parts := phrase[0].split()):
        return ""
    is_in_fours = all(len(part) == 4 for part in parts)  # As mail providers issue them.
    is_worded = name.lower().endswith("phrase") and not any(re.search(ENGLISH_ENDING, part) for part in parts)
    return phrase[0] if is_in_fours or is_worded else ""


def _is_enough(value: str, level: int, sort: int, form: int, after: str) -> bool:
    if level == ODD and form == _SAID:
        # In a sentence, an odd word counts only where the clause ends with it.
        return len(value) >= 8 and ("-" in value or not re.match(" (?!and |but |so )[a-z]", after))
    if sort == PASSWORD:
        return True
    if sort == KEY and level == MIXED:
        return re.search(r"(?=[A-Za-z]*\d)[A-Za-z0-9]{8}|[!@#]", value) is not None
    return not value.isdigit() and len(value) >= (6 if level == MIXED and form <= _SETTING else 8)


def _form(text: str, start: int, link: re.Match[str]) -> int:
    name, sign = text[start : link.start()], link["sign"] or ""
    before = text[max(start - 60, 0) : start]
    is_quoted = link["quote"] is not None and link["quote"] != "`"
    if link["pair"]:
        return _LITERAL
    if code := link["code"]:
        if code == "(":
            return (
                _LITERAL if name.rpartition(".")[2].lower().startswith(("set", "with", "pass")) else _BESIDE
            )
        is_in_list = "," in code and not before.endswith(('("', "('")) and name[0] != "-"
        return _BESIDE if is_in_list else _LITERAL
    if link["said"]:
        if is_quoted:
            return _LITERAL if name.lower().endswith("passphrase") else _SETTING
        return _SAID
    if sign:
        opens_line = not before.rpartition("\n")[2].strip(" \t+-")
        ends_line = text[link.end() : link.end() + 2].partition("\n")[0] in ("", "\r", " #")
        is_variable = name.isupper() and (sign == "=" or (sign == ": " and ends_line))
        if is_quoted or is_variable or (sign == "=" and name[0] == "-"):
            return _LITERAL
        return _SETTING if sign in ("=", ":") or (opens_line and ends_line and "=" not in sign) else _SAID
    if (
        name[0] == "-"
        or re.search(r"(?:ENV|ARG|\bsetx?) (?:\S+:)?$", before)
        or name in words.PASSWORD_OPTIONS
    ):
        return _LITERAL if is_quoted else _SETTING
    return _SETTING if is_quoted or re.search(r"\blogin \S+\s+$", before) else _BESIDE
