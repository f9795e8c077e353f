"""Secrets that their place gives away: in a URL, a header, a command, a call or a table, or near a word."""

from __future__ import annotations

import re

from learnboard_tui.secrets import words
from learnboard_tui.secrets.values import MIXED, ODD, RANDOM, VALUE, WORD, Span, grade, value_of

_Place = tuple[str, int, str]

_ARGUMENTS = r"\b(?:[^\n|;&\\]|\\\n?){0,300}?\s"
_USER = r"""["']?[\w.@+\\${}-]{0,64}+"""
_ARGUMENT = r"[^,()\n]{1,120}+, ?"

_TITLE = r"(?i:[\w ]{0,20}(?:password|passphrase|secret|api key|비밀번호))"
_RULER = r"(?m)^[ \t]{0,8}\|[ :|-]{3,400}\r?$"
_CELL = r"\|[ `]{0,40}+([^|\n]{0,400}?)[ `]{0,40}(?=\|)"

_REACH = 70
_EDGE = r"""(?<![^\s"'`(,:=])"""
_END = r"""(?=[\s"'`),;&가-힣]|\.(?!\S)|$)"""
# What people do to a word so that a form accepts it. Names in code have their digits before a capital.
_CHOSEN = (
    rf"{_EDGE}(?=[^\s\"'`]{{0,30}}?(?:[A-Za-z][0-57][a-z]|[a-z]_?\d\d|[A-Za-z\d][!#$@]))"
    rf"(?=[a-z\d!#$@]{{0,30}}[A-Z!#$@])(?=[A-Z\d!#$@]{{0,30}}[a-z])"
    rf"[A-Za-z\d](?:[A-Za-z\d!#$@]|_(?=\d)){{7,30}}+{_END}"
)
# The lengths of a commit's id and of a digest are left out.
_ISSUED = rf"{_EDGE}(?:[0-9a-f]{{24,39}}|[0-9a-f]{{41,63}}){_END}"
_NEAR = dict.fromkeys(words.ABOUT_LOGINS, _CHOSEN) | dict.fromkeys(words.ABOUT_KEYS, _ISSUED)


def _flag(programs: str, flag: str) -> str:
    return f"(?:{programs}){_ARGUMENTS}{flag}{VALUE}"


def _up_to(end: str) -> str:
    """A value that runs up to the last `end` of its word, whatever signs it holds."""
    return rf"""(?P<quoted>[^\s"'`]{{1,256}}){end}"""


def _place(hints: str, pattern: str, least: int = WORD, kind: str = "a password") -> list[tuple[str, _Place]]:
    """A place for secrets, listed under each of its lower-case `hints`. It masks from grade `least` up."""
    return [(hint, (pattern, least, kind)) for hint in hints.split("|")]


_URL = r"""://[^\s:/"'`]{0,128}+:(?!\d{1,5}[/?,])""" + _up_to(r"@(?=[\w\[${<])")
_AUTHORIZATION = rf"""(?i:authorization[\\"'\]:=,> ]{{1,8}}(?:basic|token|bot|api-?key|key|ssws)) {VALUE}"""
_MONGO = r"(?<![\w/-])mongo(?:sh|dump|restore|export|import|(?= -))"
_HTTP_USER = rf"(?:-[uUa] ?|--(?:proxy-)?user[ =]|--auth[ =]){_USER}:"
_HTPASSWD = r"htpasswd -\w{0,4}b\w{0,4}(?: -c)?(?: \S{0,99}[./]\S{1,99})?"
_PIPED = (
    rf"""(?:echo(?: -n)?|printf(?: ["']?%s["']?)?) (?:["']?\w{{1,32}}:)?{VALUE}["']? ?\|"""
    r"[^\n|]{0,200}?(?:(?:password|token)-stdin|sudo -S|passwd|--with-token| secret )"
)
_CALL = (
    r"""(?:(?i:auth(?:enticate)?|login|credentials?)(?: ?= ?)?\((?=["']|\w{0,20}(?i:user|name|mail))"""
    rf"""|getConnection\({_ARGUMENT}){_ARGUMENT}(?=["']){VALUE}\s?\)"""
)
_ACCOUNT = (
    r"(?i:\blog ?in|\bsign in|\bcred(?:ential)?s|계정|로그인)[^\n/]{0,30}?"
    rf"[ `][\w.@-]{{2,40}}(?: / |/|:(?!\d{{2,5}}\b))(?!/){VALUE}(?<![/\w.-]{{40}})"
)
_NAMED_AFTER = (
    rf"(?<!\S){VALUE} (?:as|is|for) (?:the )?(?i:pass(?:word|phrase)|api key|token)(?![ -]?\w{{6}})"
)
_PLACES = (
    *_place("://", _URL, kind="a password in a URL"),
    *_place("://", r"(?<!ssh)://(?P<quoted>[\w-]{20,256}+)(?::[\w-]{0,20})?@", MIXED, "a token in a URL"),
    *_place("@tcp(", r"\w:" + _up_to(r"@tcp\(")),
    *_place("sqlplus|oracle:", r"(?:sqlplus (?:-\w )?|oracle:thin:)\w{1,64}/" + _up_to("@")),
    *_place(":5432:", rf":5432:[\w*-]{{1,64}}:[\w*-]{{1,64}}:{VALUE}"),
    *_place("bearer ", rf"(?i:bearer) {VALUE}", MIXED, "an authorization token"),
    *_place("authorization", _AUTHORIZATION, ODD, "an authorization token"),
    *_place("mysql|mariadb|7z", _flag(r"mysql\w{0,8}|mariadb|\b7za?", "-p")),
    *_place("sshpass", rf"sshpass -p ?{VALUE}"),
    *_place(" login |mongo", _flag(rf"\w login|{_MONGO}", r"-p[ =](?![\d:]+\s)")),
    *_place(" login ", rf"\w login {VALUE}", RANDOM, "a key or token"),
    *_place("-cli ", _flag("redis-cli|valkey-cli", "(?:-a|AUTH|auth) ")),
    *_place(" -p", _flag(r"sqlcmd|\bbcp|\b(?:un)?zip|mosquitto_[ps]ub|ipmitool", "-P ?")),
    *_place(" -w ", _flag(r"\bldap[a-z]{3,8}|-password", "-w ")),
    *_place("openssl ", _flag("openssl", "-[kK] ")),
    *_place("curl| -a |--auth|--user", _flag(r"curl|\bhttps?(?= )|\bxh|wget", _HTTP_USER)),
    *_place("smbclient", _flag("smbclient", rf"-U ?{_USER}%")),
    *_place("htpasswd|rabbitmqctl", rf"(?:{_HTPASSWD}|add_user|change_password) \S{{1,64}} {VALUE}"),
    *_place("-stdin|sudo -s|passwd|--with-token| secret ", _PIPED),
    *_place("secret set", _flag("secret set", "(?:-b|--body|--value)[ =]"), kind="a key or token"),
    *_place("identified ", rf"""(?i:identified (?:with \w{{1,40}} )?by) (?:(?=["'])|(?<=BY )){VALUE}"""),
    *_place("auth(|auth=(|auth = (|authenticate(|login(|credential(|credentials(|getconnection(", _CALL, ODD),
    *_place("login|log in|sign in|creds|credentials|계정|로그인", _ACCOUNT, MIXED),
    *_place(" the pass| as pass| the api key| the token", _NAMED_AFTER, MIXED),
)
PLACES: dict[str, list[_Place]] = {}
for _hint, _each in _PLACES:
    PLACES.setdefault(_hint, []).append(_each)
_COOKIES = (
    r"""(?:(?i:cookies?)["']?(?:[:,]| ?=)? {1,2}|curl[^\n]{0,300}? -b )["']?"""
    r"""((?:[\w.-]{1,64}=[^\s;"']{0,4096}+;? ?){1,40})"""
)


def in_places(text: str, lowered: str, hints: list[str]) -> list[Span]:
    spans = _cookies(text) if "cookie" in lowered or " -b " in text else []
    for pattern, least, kind in {place for hint in hints for place in PLACES.get(hint, ())}:
        for found in re.finditer(pattern, text):
            start, value = value_of(found)
            if (level := grade(value, literal=least == WORD or bool(found["quoted"]))) >= least:
                spans.append((start, start + len(value), kind if level >= ODD else ""))
    return spans


def _cookies(text: str) -> list[Span]:
    return [
        (*cookie.span(1), "a password or key in a cookie")
        for header in re.finditer(_COOKIES, text)
        for cookie in re.compile(r"(?<![Dd]omain)(?<![Pp]ath)=([^\s;]{10,})").finditer(text, *header.span(1))
        if grade(cookie[1], literal=True) >= MIXED
    ]


def in_tables(text: str) -> list[Span]:
    """The secrets in a Markdown table, under a title that names them."""
    if "|-" not in text and "| -" not in text and "|:" not in text and "| :" not in text:
        return []
    spans: list[Span] = []
    read_to, cell = 0, re.compile(_CELL)
    for ruler in re.finditer(_RULER, text):
        if ruler.start() <= read_to:
            continue
        titles = cell.findall(text, text.rfind("\n", 0, ruler.start() - 1) + 1, ruler.start())
        columns = [at for at, title in enumerate(titles) if re.fullmatch(_TITLE, title.strip("*"))]
        rows = re.compile(r"\n[ \t]{0,8}\|[^\n]*")
        read_to = ruler.end()
        while columns and (row := rows.match(text, read_to)):
            read_to = row.end()
            spans += [
                (*found.span(1), "a password in a table")
                for at, found in enumerate(cell.finditer(text, *row.span()))
                if at in columns and " " not in found[1] and grade(found[1], literal=True) >= MIXED
            ]
    return spans


def near_words(text: str, lowered: str, hints: list[str]) -> list[Span]:
    """Doubtful secrets: words that look like a password or a key, on a line that speaks of one."""
    spans: list[Span] = []
    for hint in filter(_NEAR.__contains__, hints):
        end = 0
        while (at := lowered.find(hint, end)) >= 0:
            first = max(at - _REACH, 0)
            start = text.rfind("\n", first, at) + 1 or first
            end = at + len(hint) + _REACH
            end = line_end if (line_end := text.find("\n", at, end)) >= 0 else end
            spans += [
                (*found.span(), "")
                # A little past the reach, so that no word is judged by a part of it.
                for found in re.compile(_NEAR[hint]).finditer(text, start, end + 64)
                if found.start() < end and _is_odd_one_out(found[0])
            ]
    return spans


def _is_odd_one_out(word: str) -> bool:
    is_name = re.fullmatch(r"Test\w+|[a-z]+(?:[A-Z][a-z]+)+\d*|\w+@[a-z\d]+|[a-z]+#\d+|[A-Za-z]+!", word)
    return not is_name and grade(word, literal=True) >= MIXED
