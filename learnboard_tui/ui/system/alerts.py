"""Calling a user who is looking at another window: the terminal's bell, and its desktop notifications."""

from __future__ import annotations

from collections.abc import Mapping

from learnboard_tui.basics.text import one_line


def alert_codes(setting: str, title: str, body: str, environment: Mapping[str, str]) -> str:
    """What to write to the terminal under the setting `alert`."""
    bell = "\a" if setting in ("bell", "both") else ""
    if setting not in ("notify", "both"):
        return bell
    # A semicolon would end the field.
    title, body = (one_line(each, 200).replace(";", ",") for each in (f"learnboard: {title}", body))
    names = " ".join(environment.get(name, "") for name in ("TERM", "TERM_PROGRAM", "LC_TERMINAL"))
    if "kitty" in names or "KITTY_WINDOW_ID" in environment:
        code = f"\x1b]99;;{title}: {body}\x1b\\"
    elif "iTerm" in names:
        code = f"\x1b]9;{title}: {body}\x1b\\"
    else:
        code = f"\x1b]777;notify;{title};{body}\x1b\\"
    if "TMUX" in environment:
        code = "\x1bPtmux;" + code.replace("\x1b", "\x1b\x1b") + "\x1b\\"
    return bell + code
