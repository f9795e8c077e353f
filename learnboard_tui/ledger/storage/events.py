"""The log's format: which events there are, and what makes one valid."""

from __future__ import annotations

from learnboard_tui.basics.text import encodable
from learnboard_tui.errors import LearnboardError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from learnboard_tui.ledger.storage.event_types import AttemptEvent, LogEvent, PlaceChange, RetireEvent

    NewEvent = Mapping[str, object]
    """An event on its way to the log. Its empty fields may be left out."""

VERSION = 1
WALL_TRIES = 3
REST = ""
"""The place that is a file without its functions."""
WHOLE_FILE = "*"
"""The place that is a whole file, in the line-based form."""

# A field's value here is its default, and shows its type: None is a count that may be unknown, a
# tuple lists choices, and a list holds the form of its items.
_COMMON = {"session": "", "client": "", "branch": ""}
_RUN = {
    **dict.fromkeys(("command", "check", "toolchain", "kind", "signature", "wall", "error"), ""),
    "failures": None,
    "tests_run": None,
}
_CHANGE = {
    **dict.fromkeys(("file", "place", "state", "core", "shape", "outline", "raw", "support"), ""),
    "fix": True,
    "retunes": False,
    "uses": [""],
    "added": "",
}
_SAFE = {"file": "", "place": "", "core": "", "check": ""}
_HIT: dict[str, object] = {"id": "", "attempt": "", "file": "", "places": [""], "why": "", "imported": ""}
_TALLY = dict.fromkeys(("passes", "failures", "denials", "warnings", "fixes_passed", "fixes_failed"), 0)
_SESSION = {"session": "", "client": "", "started": 0.0, "ended": 0.0, "edits": 0, "checks": 0, "verdict": ""}
_FORMS: dict[str, dict[str, object]] = {
    "session": {"source": "", "setup": ""},
    "edit": {"files": [""]},
    "check": {"verdict": ("pass", "fail"), **_RUN, "settles": [""], "trial": "", "bare": False},
    "attempt": {
        "id": "",
        "verdict": ("pass", "fail", "progress", "pending"),
        **_RUN,
        "key": "",
        "regressed": False,
        "settled": False,
        "changes": [_CHANGE],
        "diff": "",
        "imported": "",
        "tests": [""],
        "error_files": [""],
        "had_effect": False,
        **dict.fromkeys(("commit", "script", "packages"), ""),
        "listed": False,
        "files": [{"file": "", "hash": "", "parts": ""}],
        "retired": [{"ts": 0.0, "reason": "", "command": ""}],
    },
    "safe": {"states": [_SAFE]},
    "retire": {"attempts": [""], "reason": ("passed", "unblocked"), "command": "", "kept": False},
    "deny": _HIT,
    "warn": _HIT,
    "note": _HIT,
    "wall": {"wall": "", "signature": "", "tries": 0},
    "breakthrough": {
        "id": "",
        "wall": "",
        "signature": "",
        "command": "",
        "failed": [""],
        "worked": "",
        "setup": "",
    },
    "totals": {"days": [{"date": "", **_TALLY}], "sessions": [_SESSION]},
}
_WHOLE_FORMS = {kind: {**_COMMON, **form} for kind, form in _FORMS.items()}
_LAST_TIME = 32e9


class NewerFormatError(LearnboardError):
    """A later version wrote the log."""

    def __init__(self, what: str = "The ledger") -> None:
        super().__init__(f"{what} was written by a newer learnboard, so it is left untouched; upgrade.")


def checked(raw: object) -> LogEvent:
    """The event with every field present and of its type. Raises ValueError, which says what is wrong."""
    if not isinstance(raw, dict) or type(raw.get("v")) is not int or not isinstance(raw.get("type"), str):
        raise ValueError("not a ledger event")
    if raw["v"] > VERSION and "ts" in raw:
        raise NewerFormatError
    form = _WHOLE_FORMS.get(raw["type"])
    if form is None or raw["v"] != VERSION:
        raise ValueError("an unknown kind of event")
    fields = {"v": VERSION, "ts": _value("ts", raw.get("ts"), 0.0), "type": raw["type"], **_object(raw, form)}
    event: LogEvent = fields  # type: ignore[assignment]  # A test holds the forms equal to the types.
    if event.get("id") == "":
        raise ValueError("id is missing")
    if event["type"] == "attempt" and not fixes_of(event):
        raise ValueError("changes is missing")
    return event


def _object(raw: dict[str, object], form: dict[str, object]) -> dict[str, object]:
    fields: dict[str, object] = {}
    for name, default in form.items():
        value = raw.get(name)
        if type(value) is str and default == "":
            fields[name] = value if value.isascii() else encodable(value)
        elif value is not None or isinstance(default, tuple):
            fields[name] = _value(name, value, default)
        else:
            fields[name] = [] if isinstance(default, list) else default
    return fields


def _value(name: str, value: object, form: object) -> object:
    if isinstance(form, str) and isinstance(value, str):
        return encodable(value)
    if isinstance(form, list) and isinstance(value, list):
        return [_value(name, item, form[0]) for item in value]
    if isinstance(form, dict) and isinstance(value, dict):
        return _object(value, form)
    if isinstance(form, tuple) and isinstance(value, str) and value in form:
        return value
    if isinstance(form, bool) and isinstance(value, bool):
        return value
    numbers = (int, float) if type(form) is float else (int,) if form is None or type(form) is int else ()
    if isinstance(value, int | float) and type(value) in numbers and 0 <= value < _LAST_TIME:
        return value
    raise ValueError(f"{name} is missing or invalid")


def new_event(kind: str, time: float, /, **fields: object) -> NewEvent:
    """An event to append. Fields that are empty are left out, as reading fills them in."""
    given = {name: value for name, value in fields.items() if value not in ("", None, [])}
    return {"v": VERSION, "ts": round(time, 3), "type": kind, **given}


def reason_of(event: RetireEvent) -> str:
    """passed, unblocked or kept."""
    return "kept" if event["kept"] else event["reason"]


def fixes_of(attempt: AttemptEvent) -> list[PlaceChange]:
    return [change for change in attempt["changes"] if change["fix"]]


def change_at(attempt: AttemptEvent, file: str, place: str) -> PlaceChange:
    return next(change for change in fixes_of(attempt) if (change["file"], change["place"]) == (file, place))


def fixed_places(changes: Iterable[PlaceChange]) -> tuple[tuple[str, str], ...]:
    """The file and name of each place that a trial changed as a fix."""
    return tuple((change["file"], shown_place(change["place"])) for change in changes if change["fix"])


def shown_place(place: str) -> str:
    return REST if place == WHOLE_FILE else place


def name_places(places: Sequence[tuple[str, str]], limit: int = 6) -> str:
    """`auth.py: login, top level; db.py`."""
    by_file: dict[str, list[str]] = {}
    for file, place in places[:limit]:
        by_file.setdefault(file, []).append(place)
    parts = [
        f"{file}: {', '.join(name or 'top level' for name in names)}" if any(names) else file
        for file, names in by_file.items()
    ]
    return "; ".join(parts) + (f" and {len(places) - limit} more" if len(places) > limit else "")
