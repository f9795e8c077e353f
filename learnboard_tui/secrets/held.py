"""What one `.env` file or environment holds under a secret's name, and which of that is worth hiding."""

from __future__ import annotations

import os
import re

from learnboard_tui.secrets import words
from learnboard_tui.secrets.env_files import is_template, settings_in, text_of
from learnboard_tui.secrets.names import KEY, MAYBE, PASSWORD, sort_of
from learnboard_tui.secrets.values import MIXED, ODD, Span, grade, looks_random

_MOST_VALUES = 500
_URL = r"://([^\s:/@]{0,128}+):(\S{1,256})@"
_INNER_SETTING = r"[?&; ]([\w.-]{2,40}+)=([^&;\s]+)"
_ELSEWHERE = (
    r"\$[{(]|\$[A-Z_]+$|<.*>$|\{\{|[a-z+]{2,12}://"  # a variable, a blank to fill in, an address
    r"|[A-Z]+(?:_[A-Z]+)+$"  # a variable's name
    r"|(?:~|\.\.?)?/[\w.-]+/[a-z.]|\.\.?/|[A-Za-z]:\\|[\w./-]+\.(?:json|pem|key|txt|p12)$"  # a file
)


class Held:
    """The values live in memory only. One is judged when a text first holds it, which is seldom."""

    def __init__(self, settings: list[tuple[str, str, str]], public_files: list[str], folder: str) -> None:
        """A setting is a name, a value and where it is set. What `public_files` say is no secret."""
        self._public_files = public_files
        self._public_names = {os.path.basename(folder).lower()}
        self._public_text: str | None = None
        self._spellings: dict[str, tuple[str, int, str]] = {}
        self._verdicts: dict[tuple[str, int], bool] = {}
        for name, value, source in settings:
            if len(self._spellings) < _MOST_VALUES:
                self._take(name, value, f"the value of {name} in {source}")

    @classmethod
    def in_files(cls, root: str, files: list[str]) -> Held:
        settings = [
            (name, value, "a `.env` file")
            for path in files
            if not is_template(path)
            for name, value in settings_in(text_of(path))
        ]
        return cls(settings, [*filter(is_template, files), os.path.join(root, "README.md")], root)

    def _take(self, name: str, value: str, kind: str) -> None:
        self._take_named(name, value, kind)
        if name.upper().endswith(words.PUBLIC_SETTINGS):
            self._public_names.add(value.lower())
        if "@" in value and (url := re.search(_URL, value)):
            self._public_names.add(url[1].lower())
            self._add(url[2], PASSWORD, kind)
            if "%" in url[2]:
                from urllib.parse import unquote

                self._add(unquote(url[2]), PASSWORD, kind)
        if "=" in value.rstrip("="):
            for inner_name, inner in re.findall(_INNER_SETTING, value):
                self._take_named(inner_name, inner, kind)

    def _take_named(self, name: str, value: str, kind: str) -> None:
        lowered = name.lower()
        if (
            name in ("PWD", "OLDPWD")
            or "public_" in lowered
            or not any(map(lowered.__contains__, words.HINTS))
        ):
            return
        if (sort := sort_of(name.upper() if name.islower() else name, "")) is not None:
            self._add(value.strip(), sort, kind)
            if value.count(":") == 1 and "/" not in value:  # As in `user:password`.
                self._add(value.partition(":")[2], sort, kind)

    def _add(self, value: str, sort: int, kind: str) -> None:
        if len(value.encode("utf-8", "replace")) < 6 or len(value) < 4:
            return
        for spelling in _spellings(value):
            # Of two names for one value, the one that is more surely a secret's decides.
            if spelling not in self._spellings or sort < self._spellings[spelling][1]:
                self._spellings[spelling] = (value, sort, kind)

    def spans(self, text: str) -> list[Span]:
        spans = []
        for spelling in filter(text.__contains__, self._spellings):
            value, sort, kind = self._spellings[spelling]
            if (value, sort) not in self._verdicts:
                self._verdicts[value, sort] = self._is_secret(value, sort)
            if self._verdicts[value, sort]:
                spans += [(*found.span(), kind) for found in re.finditer(_standing_alone(spelling), text)]
        return spans

    def _is_secret(self, value: str, sort: int) -> bool:
        if re.match(_ELSEWHERE, value):
            return False
        if looks_random(value[:256], 3.2):
            return True
        if sort in (KEY, MAYBE) and not _could_be_a_key(value):
            return False
        return not _is_stock(value) and not self._is_public(value)

    def _is_public(self, value: str) -> bool:
        """A password that is also the user's, the database's or the project's name, or that its docs give."""
        if self._public_text is None:
            self._public_text = "\n".join(map(text_of, self._public_files))
        is_published = re.search(rf"(?<![\w-]){re.escape(value)}(?![\w-])", self._public_text, re.IGNORECASE)
        return value.lower() in self._public_names or is_published is not None


def _spellings(value: str) -> set[str]:
    """As it is, and as a URL, JSON or a shell's quotes would have it."""
    if value.isascii() and value.replace("-", "").replace("_", "").isalnum():
        return {value}
    in_url = "".join(
        chr(byte) if byte < 128 and (chr(byte).isalnum() or chr(byte) in "-._~") else f"%{byte:02X}"
        for byte in value.encode("utf-8", "replace")
    )
    in_json = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    in_shell = value.replace("$", "\\$").replace("!", "\\!").replace(" ", "\\ ")
    return {value, in_url, in_url.replace("%20", "+"), in_json, in_shell}


def _standing_alone(spelling: str) -> str:
    """A short word or number can be a part of an innocent one. A flag or an escape may still touch it."""
    if len(spelling) >= 12 or not (spelling.isalpha() or spelling.isdigit()):
        return re.escape(spelling)
    same = "A-Za-z" if spelling.isalpha() else "0-9A-Za-z"
    return rf"(?:(?<![{same}])|(?<=\s-\w)|(?<=\\[nrt])|(?<=\dm)|(?<=%\w\w)){spelling}(?![{same}])"


def _could_be_a_key(value: str) -> bool:
    """Under a name that may as well be a setting's, as `SORTING_KEY` or `TOKEN_ISSUER` may."""
    if value.isalpha() and value.islower():
        return len(value) >= 10 and grade(value, literal=False) == ODD
    is_chosen = re.search(r"[A-Za-z]{3}\d|\d[A-Za-z]{3}|[!#$]", value) is not None
    return is_chosen and grade(value, literal=True) >= MIXED


def _is_stock(value: str) -> bool:
    """What everybody writes where no secret is needed, such as `postgres`, `change-me` or `123456`."""
    rest = value.lower()
    if len(set(rest)) <= 3 or rest in "01234567890" or rest in words.PROSE or "xxxx" in rest:
        return True
    if rest.startswith(("your-", "your_", "your ")) or rest.endswith(("-here", "_here", "...")):
        return True
    for word in sorted(words.STOCK | words.STAND_INS, key=lambda word: (-len(word), word)):
        rest = rest.replace(word, " ")
    return not rest.strip(" ._-[]")
