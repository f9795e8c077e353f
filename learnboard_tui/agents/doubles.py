"""Hooks that are installed twice, as for the user and for the project, act once.

Both copies get the same payload, and a real second call may bring it again. What tells them apart is
the sender: an installation gets each call once. So a payload is a double only if another sender has
dealt with it, and this one has not. A copy waits for the one at work, and steps in if that one dies.
"""

from __future__ import annotations

import marshal
import os
import time

from learnboard_tui.basics import codec
from learnboard_tui.basics.files import PRIVATE_FLAGS, FileLock
from learnboard_tui.basics.folders import DOUBLES_MARK, user_dir
from learnboard_tui.errors import LearnboardError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    _Call = tuple[str, float, bool, list[str]]
    """A payload's key, when it was answered, whether it was denied, and the senders that brought it."""

_WAIT_SECONDS = 5.0
_KEPT_SECONDS = 30.0


def expect() -> None:
    """Leave the mark that makes a project's own hooks look for doubles too. Never raises."""
    try:
        os.makedirs(os.path.join(user_dir("cache"), DOUBLES_MARK), mode=0o700, exist_ok=True)
    except OSError:
        return


def once(payload: dict[str, object], sender: str, act: Callable[[], tuple[bytes, bool]]) -> bytes:
    """Answer by `act`, unless another hook got the same payload first. In doubt, it acts."""
    key = codec.checksum(repr([item for item in payload.items() if item[0] != "timestamp"]))
    # A fixed set of files needs no sweeping, and unrelated calls seldom wait for each other.
    slot = os.path.join(user_dir("cache"), os.path.dirname(DOUBLES_MARK), key[:2])
    lock = FileLock(f"{slot}.lock", _WAIT_SECONDS)
    try:
        os.makedirs(os.path.dirname(slot), mode=0o700, exist_ok=True)
        lock.__enter__()
    except (OSError, LearnboardError):
        return act()[0]
    try:
        calls = _recent(slot)
        has_id = bool(payload.get("tool_use_id"))
        for earlier, _, denied, senders in calls:
            if earlier == key and (sender not in senders or (has_id and not denied)):
                senders.append(sender)
                _keep(slot, calls)
                expect()
                return b""
        answer, denied = act()
        _keep(slot, [*calls, (key, time.time(), denied, [sender])])
        return answer
    finally:
        lock.__exit__()


def _recent(slot: str) -> list[_Call]:
    try:
        with open(slot, "rb") as file:
            calls = marshal.loads(file.read())
        return [
            (key, when, denied, list(senders))
            for key, when, denied, senders in calls
            if abs(time.time() - when) < _KEPT_SECONDS
        ]
    except (OSError, EOFError, ValueError, TypeError):
        return []


def _keep(slot: str, calls: list[_Call]) -> None:
    """Write over the old bytes, whose rest is never read: cutting a file short makes some systems flush."""
    try:
        with open(os.open(slot, os.O_WRONLY | os.O_CREAT | PRIVATE_FLAGS, 0o600), "wb") as file:
            file.write(marshal.dumps(calls))
    except OSError:
        return
