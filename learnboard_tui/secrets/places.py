"""Secrets that nothing names, but whose place in a URL, a header, a command or a call gives them away."""

from __future__ import annotations

import re

from learnboard_tui.secrets.values import MIXED, ODD, RANDOM, VALUE, WORD, Span, grade, value_of

_Place = tuple[str, int, str]

_ARGUMENTS = r"\b(?:[^\n|;&\\]|\\\n?){0,300}?\s"
_USER = r"""["']?[\w.@+\\${}-]{0,64}+"""
_ARGUMENT = r"[^,()\n]{1,120}+, ?"


def _flag(programs: str, flag: str) -> str:
    return f"(?:{programs}){_ARGUMENTS}{flag}{VALUE}"


def _up_to(end: str) -> str:
    """A value that runs up to the last `end` of its word, whatever signs it holds."""
    return rf"""(?P<quoted>[^\s"'`]{{1,256}}){end}"""


def _place(hints: str, pattern: str, least: int = WORD, kind: str = "a password") -> list[tuple[str, _Place]]:
    """One of the `hints` must be in the lowered text. A value of the `least` grade is masked."""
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
