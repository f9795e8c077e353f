"""Secrets that are known by their value: those of the environment, and of each project that is in use.

No caller names its project. Whatever writes for one has its `Project` at hand, and that is enough.
A `.env` file may come with a clone, so each step of finding and reading one is bounded.
"""

from __future__ import annotations

import os
import re
import threading
import time
from itertools import islice

from learnboard_tui.basics.decoding import read_text
from learnboard_tui.basics.files import stamp
from learnboard_tui.basics.folders import find_git, upward
from learnboard_tui.project import Project
from learnboard_tui.secrets import words
from learnboard_tui.secrets.names import KEY, MAYBE, PASSWORD, sort_of
from learnboard_tui.secrets.values import MIXED, ODD, Span, grade, looks_random

_SEARCH_SECONDS = 1.0
_REST = 50
"""After a look at the files, so many times its length pass before the next, which keeps bulk work fast."""

_MOST_VALUES = 500
_URL = r"://([^\s:/@]{0,128}+):(\S{1,256})@"
_INNER_SETTING = r"[?&; ]([\w.-]{2,40}+)=([^&;\s]+)"
_ELSEWHERE = (
    r"\$[{(]|\$[A-Z_]+$|<.*>$|\{\{|[a-z+]{2,12}://"  # a variable, a blank to fill in, an address
    r"|[A-Z]+(?:_[A-Z]+)+$"  # a variable's name
    r"|(?:~|\.\.?)?/[\w.-]+/[a-z.]|\.\.?/|[A-Za-z]:\\|[\w./-]+\.(?:json|pem|key|txt|p12)$"  # a file
)

MAX_BYTES = 128 << 10
_DEPTH, _FOLDERS, _ENTRIES, _FILES = 3, 200, 1000, 40
_SETTING = (
    r"""(?m)^[ \t#]*+(?:export +)?([\w.-]{1,80}+)[ \t]*+(?:=|: )[ \t]*+"""
    r"""(?:"((?:[^"\\]|\\.){0,8192}+)"(?!\w)|'([^']{0,8192}+)'(?!\w)|`([^`\n]*+)`|([^\n]*))"""
)


class _Held:
    """The values under a secret's name, in memory only. One is judged when a text first holds it."""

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
    def in_files(cls, root: str, files: list[str]) -> _Held:
        settings = [
            (name, value, "a `.env` file")
            for path in files
            if not _is_template(path)
            for name, value in _settings_in(read_text(path, MAX_BYTES))
        ]
        return cls(settings, [*filter(_is_template, files), os.path.join(root, "README.md")], root)

    def _take(self, name: str, value: str, kind: str) -> None:
        self._take_named(name, value, kind)
        if name.upper().endswith(words.PUBLIC_SETTINGS):
            self._public_names.add(value.lower())
        if "@" in value and (url := re.search(_URL, value)):
            user, password = url.groups()
            self._public_names.add(user.lower())
            self._add(password, PASSWORD, kind)
            if "%" in password:
                from urllib.parse import unquote

                self._add(unquote(password), PASSWORD, kind)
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
        """Whether a password is also the user's, database's or project's name, or is given in its docs."""
        if self._public_text is None:
            self._public_text = "\n".join(read_text(path, MAX_BYTES) for path in self._public_files)
        is_published = re.search(rf"(?<![\w-]){re.escape(value)}(?![\w-])", self._public_text, re.IGNORECASE)
        return value.lower() in self._public_names or is_published is not None


class _Checkout:
    """One folder's `.env` files, read again when they change."""

    def __init__(self, root: str, is_project: bool) -> None:
        self._root, self._is_project = root, is_project
        self.files: list[str] = []
        self._stamps: list[object] = []
        self._search_at = 0.0
        self._held = _Held([], [], root)

    def held(self) -> _Held:
        if time.monotonic() >= self._search_at or self._stamps != self._stamps_now():
            began, files = time.monotonic(), self.files
            self.files = self._search()
            self._search_at = began + max(_SEARCH_SECONDS, _REST * (time.monotonic() - began))
            if (stamps := self._stamps_now()) != self._stamps or files != self.files:
                self._stamps, self._held = stamps, _Held.in_files(self._root, self.files)
        return self._held

    def _stamps_now(self) -> list[object]:
        return [stamp(path) for path in (self._root, *self.files)]

    def _search(self) -> list[str]:
        """Find the folder's `.env` files, and those above it in its repository, which it also runs with."""
        top = find_git(self._root)[0]
        above = [folder for folder in upward(self._root)[1:] if len(folder) >= len(top)]
        inherited = [path for folder in above for path in _env_files(folder, below=False)]
        return _env_files(self._root, below=self._is_project) + inherited


class _Known(threading.local):
    """The secrets known now. Each thread keeps its own view, so that none waits for another."""

    def __init__(self) -> None:
        self.held: list[_Held] = []
        self.look_at = 0.0
        self.projects_made = -1


_known = _Known()
_checkouts: dict[tuple[str, bool], _Checkout] = {}
_environment: dict[tuple[tuple[str, str], ...], _Held] = {}
_looking = threading.Lock()


def by_value(text: str) -> list[Span]:
    if time.monotonic() >= _known.look_at or _known.projects_made != Project.made:
        look_again()
    return [span for held in _known.held for span in held.spans(text)]


def look_again() -> None:
    with _looking:
        began, _known.projects_made = time.thread_time(), Project.made
        roots = {(root, each.is_marked) for each in Project.in_use() for root in (each.root, each.main_root)}
        for root in roots - _checkouts.keys():
            _checkouts[root] = _Checkout(*root)
        _known.held = [*(_checkouts[root].held() for root in sorted(roots)), _held_by_environment()]
        _known.look_at = time.monotonic() + min(_REST * (time.thread_time() - began), _SEARCH_SECONDS)


def env_stamps(project: Project) -> list[object]:
    """A value that changes with the `.env` files of a project in use; empty if it has none."""
    look_again()
    checkouts = [_checkouts[root, project.is_marked] for root in (project.root, project.main_root)]
    return [(path, stamp(path)) for checkout in checkouts for path in checkout.files]


def _held_by_environment() -> _Held:
    variables = tuple(os.environ.items())
    if variables not in _environment:
        _environment.clear()
        _environment[variables] = _Held([(*each, "the environment") for each in variables], [], "")
    return _environment[variables]


def _spellings(value: str) -> set[str]:
    """The ways to write a value: as it is, and as a URL, JSON or a shell's quotes would have it."""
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
    """A pattern for a value. A short word or number must stand alone, but for a flag or an escape."""
    if len(spelling) >= 12 or not (spelling.isalpha() or spelling.isdigit()):
        return re.escape(spelling)
    same = "A-Za-z" if spelling.isalpha() else "0-9A-Za-z"
    return rf"(?:(?<![{same}])|(?<=\s-\w)|(?<=\\[nrt])|(?<=\dm)|(?<=%\w\w)){spelling}(?![{same}])"


def _could_be_a_key(value: str) -> bool:
    """Whether a value looks like a key, for a name that may be a mere setting's, as `SORTING_KEY` may."""
    if value.isalpha() and value.islower():
        return len(value) >= 10 and grade(value, literal=False) == ODD
    is_chosen = re.search(r"[A-Za-z]{3}\d|\d[A-Za-z]{3}|[!#$]", value) is not None
    return is_chosen and grade(value, literal=True) >= MIXED


def _is_stock(value: str) -> bool:
    """Whether it is what everybody writes where no secret is needed, as `change-me` or `123456`."""
    rest = value.lower()
    if len(set(rest)) <= 3 or rest in "01234567890" or rest in words.PROSE or "xxxx" in rest:
        return True
    if rest.startswith(("your-", "your_", "your ")) or rest.endswith(("-here", "_here", "...")):
        return True
    for word in sorted(words.STOCK | words.STAND_INS, key=lambda word: (-len(word), word)):
        rest = rest.replace(word, " ")
    return not rest.strip(" ._-[]")


def _env_files(root: str, *, below: bool) -> list[str]:
    """The `.env` files in `root`, and with `below` in its nearest subfolders, the shallowest first."""
    files, folders = [], [(root, 0)]
    for folder, depth in islice(folders, _FOLDERS):
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in islice(listing, _ENTRIES)}
            names = entries.keys() if len(entries) < _ENTRIES else {*entries, ".env", ".env.local", ".envrc"}
            files += [os.path.join(folder, name) for name in sorted(filter(_is_env_file, names))]
            is_code = depth > 0 and ("__init__.py" in entries or "pyvenv.cfg" in entries)
            if below and depth < _DEPTH and not is_code:
                inner = [name for name, entry in entries.items() if entry.is_dir(follow_symlinks=False)]
                folders += [(entries[name].path, depth + 1) for name in sorted(inner) if _may_hold_one(name)]
        except OSError:
            continue
    return files[:_FILES]


def _is_env_file(name: str) -> bool:
    return name.startswith((".env", ".dev.vars")) or name.endswith(".env")


def _may_hold_one(folder: str) -> bool:
    return folder not in words.FOREIGN_FOLDERS and (folder[0] != "." or folder in words.SETUP_FOLDERS)


def _is_template(path: str) -> bool:
    """Whether it is a file such as `.env.example`, whose values are for everybody to see."""
    return not words.TEMPLATES.isdisjoint(re.split("[._-]", os.path.basename(path).lower()))


def _settings_in(text: str) -> list[tuple[str, str]]:
    """Each name with its value, also where the line is commented out, as an old password often is."""
    settings = []
    for name, escaped, quoted, ticked, bare in re.findall(_SETTING, text):
        value = quoted or ticked or bare.replace("\t", " ").partition(" #")[0].strip()
        if escaped:
            value = re.sub(r"""\\([\\"$`])""", r"\1", escaped)
        if value.startswith("${") and ":-" in value:
            value = value.partition(":-")[2].removesuffix("}")
        if bare.startswith("#") or not value:
            continue
        settings.append((name, value))
    return settings
