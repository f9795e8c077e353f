"""Finding keys, tokens and passwords: to refuse them in memories, and to mask them elsewhere.

Refusing asks for strong evidence, as a wrong refusal costs the user a lesson. Masking also takes
the doubtful cases. Every repetition is bounded, so that the time is linear in the text.
"""

from __future__ import annotations

import re

from learnboard_tui.errors import SecretError

MASK = "[redacted]"

_START = r"(?<![A-Za-z0-9_-])"
_URL_SAFE = "[A-Za-z0-9_-]"
# Kind, substrings of which one must be present (they spare compiling the pattern), pattern.
_KNOWN = (
    (
        "a private key",
        ("PRIVATE KEY",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----(?:[^-]|-(?!----)){0,16384}+"
        r"(?:-----END[A-Z -]{0,45})?",
    ),
    ("an AWS access key", ("AKIA", "ASIA"), _START + r"A[KS]IA[A-Z0-9]{16}\b"),
    ("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), _START + r"gh[pousr]_[A-Za-z0-9]{20,255}"),
    ("a GitHub token", ("github_pat_",), r"github_pat_\w{20,255}"),
    ("a GitLab token", ("glpat-",), rf"glpat-{_URL_SAFE}{{20,255}}"),
    ("a Slack token", ("xox", "xapp-"), _START + r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{9,255}"),
    ("a Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/[A-Za-z0-9/]{20,255}"),
    ("an API key", ("sk-",), rf"{_START}sk-(?={_URL_SAFE}{{0,40}}?[A-Za-z0-9]{{16}}){_URL_SAFE}{{20,512}}"),
    ("a Stripe key", ("k_live_", "k_test_"), _START + r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,255}"),
    ("a Google API key", ("AIza",), rf"{_START}AIza{_URL_SAFE}{{30,64}}"),
    ("an access token", ("hf_", "npm_"), _START + r"(?:hf|npm)_[A-Za-z0-9]{30,255}"),
    ("a webhook secret", ("whsec_",), _START + r"whsec_[A-Za-z0-9+/]{20,255}"),
    ("an access token", ("pypi-Ag",), rf"pypi-Ag{_URL_SAFE}{{30,512}}"),
    ("a SendGrid key", ("SG.",), rf"{_START}SG\.{_URL_SAFE}{{16,64}}\.{_URL_SAFE}{{16,64}}"),
    (
        "a JSON web token",
        ("eyJ",),
        rf"{_START}eyJ{_URL_SAFE}{{8,4096}}+\.{_URL_SAFE}{{8,8192}}+\.{_URL_SAFE}{{8,4096}}",
    ),
)
_URL_PASSWORD = r"://[^\s:/@]{0,128}+:(?P<value>[^\s/\"'`,]{1,256})@"
_AUTHORIZATION = (
    r"(?i:\b(?:bearer|authorization:\s{0,4}(?:basic|token)))\s{1,4}(?P<value>[\w.~+/=-]{12,4096})"
)
_NAME_HINTS = ("pass", "pwd", "secret", "token", "key", "credential", "비밀번호", "암호", "비번", "토큰")
_NAMED = (
    r"(?i:(?P<password>pass(?:word|wd|phrase)|(?<=[_-])pass|pwd|비밀번호|암호|비번)|secret|token|credentials?|토큰"
    r"|(?:api|access|secret|private|auth|signing|encryption)[ _-]?key)(?:_[A-Z]{1,12})?"
    r"""(?:["'\]*]{0,2}(?:: ?str(?:ing)?)?[ \t]{0,8}(?:[!=]==?|:=|=>|[:=])[ \t]{0,8}"""
    r"|(?P<prose> is |[은는] | (?=\S)))"
    r"""(?:(?P<quote>["'`])(?P<quoted>[^"'`\n]{1,512}+)(?P=quote)|(?P<value>[!#-&*+\--:<-Z^_a-z~]{1,512}+)(?![(\[]))"""
)
_NAME = r"(?i:pass(?:word|wd|phrase)|secret|token|(?:api|access|secret|private)[_-]?key)"
_PASSWORD = r"(?i:pass(?:word|wd|phrase))"
_WORD = r"""(?P<value>'[^'\n]{1,512}'|"[^"\n]{1,512}"|[^\s'"`|;&<>()$-][^\s'"`|;&<>()]{0,512}+)"""
_KEY = r"(?P<value>[\w+/%=-]{16,512}+)"
_LINE = r"[^\n|;&]{0,200}?"
# Places that give a secret away: substrings (in lower case) of which one must be present, the pattern,
# and whether a plain word there is masked too.
_POSITIONS = (
    (_NAME_HINTS, rf"--(?!no-)[\w-]{{0,30}}{_NAME}[ =]{_WORD}", True),
    (("mysql", "mariadb"), rf"(?:mysql|mariadb){_LINE} -p{_WORD}", True),
    (
        ("sshpass", " login ", "mongo"),
        rf"(?:sshpass|(?:docker|podman|az) login|mongosh){_LINE} -p ?{_WORD}",
        True,
    ),
    (("redis-cli",), rf"redis-cli{_LINE} -a {_WORD}", True),
    (("curl",), rf"""curl{_LINE} (?:-u ?|--user[ =])["']?[\w.@-]{{0,64}}+:{_WORD}""", True),
    (("auth",), r"""[Aa]uth(?: ?= ?)?\(["'][^"'\n]{0,64}+["'], ?["'](?P<value>[^"'\n]{1,256}+)""", True),
    (("</",), rf"<[\w:.-]{{0,30}}{_NAME}>(?P<value>[^<\s]{{1,512}}+)</", True),
    (("env ", "arg "), rf"(?:ENV|ARG) \w{{0,40}}{_NAME} {_WORD}", True),
    (("pass",), r"PASSWORD: " + _WORD + r"(?m:\r?$)", True),
    (("pass",), rf"[.;]{_PASSWORD}={_WORD}(?m:;|\r?$)", True),
    (
        ("pass",),
        rf"""{_PASSWORD}["']? ?[=:] ?["'](?P<value>[$%*](?![A-Z_0-9]++["'])\w{{6,256}}+)["']""",
        False,
    ),
    (("_key",), rf"""_KEY["']? ?[=:] ?["']?{_KEY}""", False),
    (("key=", "sig=", "signature="), rf"[?&;](?i:key|sig|(?:x-amz-)?signature|accountkey)={_KEY}", False),
    (("cookie",), rf"[Cc]ookie[^\n]{{0,200}}?(?i:sess|sid|auth)\w{{0,20}}+={_KEY}", False),
)
_DEFAULT = (
    rf"""(\((["'])[A-Z_]{{0,40}}(?=[A-Z]{{3}}){_NAME}\2(?:, ?|\) or |\) \?\? |\) \|\| ))"""
    r"""(["'])[^"'\n]{4,512}\3"""
)
_AWAITS_VALUE = rf"""{_NAME}["']? ?(?:[=:] ?[(\\|>]?-?)$|\bname: .{{0,60}}{_NAME}["']?$"""
_VALUE = r"""^(\s*+(?:value: (?=\S)|(?=["'][^"']*+["'][,;)]*$))).+"""
_RANDOM = r"(?<![A-Za-z0-9+/_-])[A-Za-z0-9+/]{32,4096}+={0,2}"
_BASE64_AS_X = bytes(120 if chr(code).isalnum() or chr(code) in "+/" else 32 for code in range(256))
_PLACEHOLDER_STARTS = ("$", "<", "{", "%", "*", "[", "...", "your", "xxx", "process.env", "os.environ")
_PLACEHOLDER_WORDS = ("password", "pass", "pwd", "pw", "secret", "token", "changeme", "postgres", "example")

Span = tuple[int, int, str]


def find_secret(text: str) -> str | None:
    """The kind of the first secret in the text, such as "a GitHub token"."""
    spans = _spans(text, doubtful=False)
    return min(spans)[2] if spans else None


def refuse_secrets(*texts: str) -> None:
    """Raise an error that names the kind of secret, and never its value."""
    for text in texts:
        if kind := find_secret(text):
            raise SecretError(f"Not saved: the text seems to hold {kind}. Say where it is kept instead.")


def redact(text: str) -> str:
    """The text with each secret, and whatever may be one, masked."""
    pieces, position = [], 0
    for start, end, _ in sorted(_spans(text, doubtful=True)):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def mask_command(command: str) -> str:
    return redact(command)


def mask_line(line: str, above: str) -> str:
    """One line of code, given the line above it."""
    if any(hint in above.lower() for hint in _NAME_HINTS) and re.search(_AWAITS_VALUE, above.rstrip()[-200:]):
        line = re.sub(_VALUE, rf"\1{MASK}", line)
    if any(hint.upper() in line for hint in _NAME_HINTS):
        line = re.sub(_DEFAULT, rf"\1\3{MASK}\3", line)
    return redact(line)


def _spans(text: str, *, doubtful: bool) -> list[Span]:
    spans = [
        (*found.span(), kind)
        for kind, hints, pattern in _KNOWN
        if any(hint in text for hint in hints)
        for found in re.finditer(pattern, text)
    ]
    lowered = text.lower()
    if "://" in text and "@" in text:
        spans += [
            (*found.span("value"), "a password in a URL")
            for found in re.finditer(_URL_PASSWORD, text)
            if not _is_placeholder(found["value"]) or (doubtful and found["value"][0] not in "$<{")
        ]
    if "bearer" in lowered or "authorization" in lowered:
        spans += [
            (*found.span("value"), "an authorization token")
            for found in re.finditer(_AUTHORIZATION, text)
            if _mixes_letters_and_digits(found["value"]) or found["value"].endswith("=")
        ]
    named = _on_hinted_lines(_NAMED, text, lowered, _NAME_HINTS)
    spans += [span for found in named if (span := _named_span(found, doubtful))]
    spans += [
        (*found.span("value"), "a password or key")
        for hints, pattern, takes_words in _POSITIONS
        for found in _on_hinted_lines(pattern, text, lowered, hints)
        if _is_literal(found["value"].strip("\"'"), any_word=doubtful and takes_words)
    ]
    if doubtful and b"x" * 32 in text.encode("ascii", "replace").translate(_BASE64_AS_X):
        spans += [(*found.span(), "a key") for found in re.finditer(_RANDOM, text) if _looks_random(found[0])]
    return spans


def _on_hinted_lines(pattern: str, text: str, lowered: str, hints: tuple[str, ...]) -> list[re.Match[str]]:
    """Searching for a substring is far quicker than for a pattern."""
    if len(lowered) != len(text):  # A dotted capital I grows, and so moves all that follows.
        return list(re.finditer(pattern, text))
    lines = set()
    for hint in hints:
        end = 0
        while (at := lowered.find(hint, end)) >= 0:
            end = lowered.find("\n", at) + 1 or len(text)
            lines.add((lowered.rfind("\n", 0, at) + 1, end))
    return [found for line in lines for found in re.compile(pattern).finditer(text, *line)]


def _named_span(found: re.Match[str], doubtful: bool) -> Span | None:
    """The value after a name such as `password`, if it is a literal and not code or prose."""
    group = "quoted" if found["quoted"] else "value"
    value = found[group].rstrip(".") if group == "value" else found[group]
    if _is_placeholder(value):
        return None
    assigned = not found["prose"]
    literal = assigned and found["quote"] in ("'", '"')
    from_environment = assigned and re.match(r"[A-Z_]{3,30}=\S", found[0]) is not None
    if doubtful and (literal or from_environment) and len(value) >= 4 and not value.isdigit():
        secret = True
    elif " " in value or re.fullmatch(r"[A-Z][A-Z0-9]*(_[A-Z0-9]+)+|[a-z_]\w*(\.[a-z_]\w*)+|[~.]?/.*", value):
        secret = False
    elif found["password"] and found["prose"] != " ":
        secret = len(value) >= 6 and (literal or _mixes_letters_and_digits(value))
        secret = secret and not re.match(
            r"(?i)argon2|[bs]crypt|sha-?\d|base64|pbkdf2|utf-?8|aes-?\d|\d+-[a-z]", value
        )
    else:
        shortest = 8 if doubtful and assigned else 12 if assigned else 20
        secret = len(value) >= shortest and _mixes_letters_and_digits(value)
    start = found.start(group)
    return (
        (start, start + len(value), "a password" if found["password"] else "a key or token")
        if secret
        else None
    )


def _is_literal(value: str, *, any_word: bool) -> bool:
    """Whether what stands in a secret's place is one, and not a variable, a path or prose."""
    if re.fullmatch(
        r"[A-Z][A-Z0-9]*(_[A-Z0-9]+)+|[~.]?/.*|\$[a-z_]\w*|str(ing)?|(is|to|or|and|flag|option)\W?", value
    ):
        return False
    is_mixed = len(value) >= 6 and _mixes_letters_and_digits(value)
    if re.fullmatch(r"[$%*]\w+", value):
        return is_mixed and not value.isupper()
    return not _is_placeholder(value) and (any_word or is_mixed)


def _is_placeholder(value: str) -> bool:
    lowered = value.lower()
    return lowered.startswith(_PLACEHOLDER_STARTS) or lowered in _PLACEHOLDER_WORDS


def _mixes_letters_and_digits(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _looks_random(word: str) -> bool:
    """Random base64 changes between digits, capitals and small letters far more often than names do."""
    kinds = [1 if char.isdigit() else 2 if char.isupper() else 3 for char in word if char.isalnum()]
    changes = sum(kinds[index] != kinds[index - 1] for index in range(1, len(kinds)))
    return len(set(kinds)) == 3 and changes >= 0.45 * len(word)
