"""Secrets that are known by their own look: an issuer's prefix, or sheer randomness."""

from __future__ import annotations

import re

from learnboard_tui.secrets.values import Span, looks_random

# Not inside a word, though an escape such as `\n` or a colour's code may end in a letter.
_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=[\[;]\dm)|(?<=[\[;]\d\dm)|(?<=^-)|(?<=\n-))"
_SAFE = "[A-Za-z0-9_-]"
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----(?=\s*$|\r?\n|[\s\S]{0,200}?[A-Za-z0-9+/]{16})"
    r"(?:(?:[^-]|-(?!----)){0,16384}+-----END[A-Z ]{0,40}-{0,5}"
    # With no end, it takes only what can be a key's lines, and leaves the text after them.
    r"""|(?:(?:\\[rn]|[\s"',>-]){0,40}+(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++$|[\w-]{7,9}: \S++)){0,400})"""
)
_OTHER_ISSUERS = (
    r"(?:hf|npm|gsk|r8|do[opr]_v1|shp(?:at|ca|pa|ss)|lin_api|sbp|sb_secret|ntn|secret|glsa|glc|pscale_[a-z]{2,5}|nfp"
    r"|sntry[su]|figd|rubygems|dckr_pat|pul|lsv2_[ps][tk]|pcsk|rnd|tfp|bkua|cfut|ops|sq[aup])_"
    r"|(?:key|xai|pplx|nvapi|tvly|GOCSPX|PMAK|NRAK|xkeysib|sq0[a-z]{3}|tskey-[a-z]{3,6}|AGE-SECRET-KEY)-"
    r"|(?:hv[sb]|ya29|dp\.(?:pt|st)|sl)\.|dapi|ATATT|SK(?=[0-9a-f]{32}\b)"
)
# A substring that must be present, the kind, and the pattern.
_KNOWN = (
    ("PRIVATE KEY", "a private key", _PRIVATE_KEY),
    ("KIA", "an AWS access key", _START + r"AKIA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("ASIA", "an AWS access key", _START + r"ASIA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("github_pat_", "a GitHub token", r"github_pat_[A-Za-z0-9_]{20,255}"),
    ("glpat-", "a GitLab token", rf"glpat-{_SAFE}{{20,255}}"),
    ("xox", "a Slack token", _START + r"xox[abceprs]-\d[A-Za-z0-9-]{9,255}"),
    (
        "hooks",
        "a webhook's address",
        r"(?:slack\.com/services|discord(?:app)?\.com/api/webhooks)/[\w/-]{20,255}",
    ),
    ("sk-", "an API key", rf"{_START}sk-(?={_SAFE}{{0,80}}?[A-Za-z0-9]{{16}}){_SAFE}{{20,512}}"),
    ("AIza", "a Google API key", rf"{_START}AIza{_SAFE}{{30,64}}"),
    ("eyJ", "a JSON web token", rf"{_START}eyJ{_SAFE}{{8,4096}}+\.{_SAFE}{{8,8192}}+\.{_SAFE}{{8,4096}}"),
)
# These are looked for only around a long run of letters and digits.
_KNOWN_LONG = (
    ("gh", "a GitHub token", _START + r"gh[pousr]_[A-Za-z0-9]{20,255}"),
    ("xapp-", "a Slack token", _START + r"xapp-\d[A-Za-z0-9-]{9,255}"),
    ("k_", "a Stripe key", _START + r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,255}"),
    ("whsec_", "a webhook secret", _START + r"whsec_[A-Za-z0-9+/]{20,255}"),
    ("pypi-Ag", "an access token", rf"pypi-Ag{_SAFE}{{30,512}}"),
    ("SG.", "a SendGrid key", rf"{_START}SG\.{_SAFE}{{16,64}}\.{_SAFE}{{16,64}}"),
    (":AA", "a bot's token", rf"(?<!\d)\d{{8,10}}:AA{_SAFE}{{32,34}}"),
)
_RUN = b"x" * 14
_ALPHANUMERIC_AS_X = bytes(120 if code < 128 and chr(code).isalnum() else 32 for code in range(256))
_WORD_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/_-"
# Digests, public keys, pictures and the ids of an API's objects are random too.
_PUBLIC = r"(?i:sha\d{1,3}[-:=]|h1:|base64,|(?:ssh-\w{3,7}|nistp\d{3}) |(?:toolu|msg|req|call|resp|pk)_)"
# Padding, or the further parts of a token that is written with dots.
_REST = r"(?:\.(?=[\w-]{0,12}[A-Z\d])[A-Za-z0-9_-]{6,512}+){0,4}={0,2}"


def by_shape(text: str) -> list[Span]:
    spans = _known(_KNOWN, text, 0, len(text))
    runs = text.encode("ascii", "replace").translate(_ALPHANUMERIC_AS_X)
    end = 0
    while (at := runs.find(_RUN, end)) >= 0:
        before, after = text[max(at - 256, end) : at], text[at : at + 4096]
        start = at - len(before) + len(before.rstrip(_WORD_CHARACTERS))
        end = at + len(after) - len(after.lstrip(_WORD_CHARACTERS))
        if end - start >= 20:
            spans += _known(_KNOWN_LONG, text, max(start - 12, 0), end + 70) or _random(text, start, end)
    return spans


def _known(table: tuple[tuple[str, str, str], ...], text: str, start: int, end: int) -> list[Span]:
    part = text[start:end]
    return [
        (*found.span(), kind)
        for hint, kind, pattern in table
        if hint in part
        for found in re.compile(pattern).finditer(text, start, end)
        if not found[0].lower().endswith("x" * 12)
    ]


def _random(text: str, start: int, end: int) -> list[Span]:
    word = text[start:end]
    if not re.search(r"\d[A-Za-z]{1,8}\d|[a-z][A-Z]{2}[a-z]", word):
        return []
    issued = re.compile(rf"{_START}(?:{_OTHER_ISSUERS})(?P<body>{_SAFE}{{24,512}})")
    if (found := issued.search(text, max(start - 6, 0), end)) and looks_random(found["body"], 3.2):
        return [(*found.span(), "an access token")]
    if re.search(_PUBLIC, text[max(start - 12, 0) : start + 8]):
        return []
    if _is_base64(word) and (word.isalnum() or (len(word) >= 32 and not re.search("/[a-z]{4,}/", word))):
        rest = re.compile(_REST).match(text, end)
        return [(start, rest.end() if rest else end, "")]
    parts = re.compile("(?<=/)[A-Za-z0-9]{24,}+(?![_-])|[A-Za-z0-9]{32,}").finditer(text, start, end)
    return [(*part.span(), "") for part in parts if _is_base64(part[0]) or _is_base32(part[0])]


def _is_base32(word: str) -> bool:
    """Whether a word is base32, as the seed of a one-time password is."""
    return re.fullmatch("(?=(?:[A-Z]*[2-7]){3})[A-Z2-7]{32,}", word) is not None


def _is_base64(word: str) -> bool:
    """Whether a word is random base64. Hexadecimal is not, as nearly all of it is commits and digests."""
    capitals, small = sum(map(str.isupper, word)), sum(map(str.islower, word))
    return len(word) >= 24 and min(capitals, small) >= 0.15 * len(word) and looks_random(word, 2.8)
