"""Every action and its keys. The footer, the help, the palette and docs/keys.md are made from this."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from textual.events import Key
from textual.keys import Keys, key_to_character


class Action(NamedTuple):
    """Something that the user can do: its default keys, and its line in the help."""

    keys: tuple[str, ...]
    purpose: str


MOVES = {
    "up": Action(("up", "k"), "Move up"),
    "down": Action(("down", "j"), "Move down"),
    "page_up": Action(("pageup", "ctrl+u"), "Move up a page"),
    "page_down": Action(("pagedown", "ctrl+d"), "Move down a page"),
    "top": Action(("home", "g"), "Go to the top"),
    "bottom": Action(("end", "G"), "Go to the bottom"),
    "focus": Action(("tab", "shift+tab"), "Move between the list and its details"),
    "previous_tab": Action(("left", "h"), "Previous tab"),
    "next_tab": Action(("right", "l"), "Next tab"),
    "back": Action(("escape",), "Go back, or clear the search and filters"),
}
BOARD = {
    "projects": Action(("0",), "Go to Now: who needs you, in any project"),
    "lessons": Action(("1",), "Go to Lessons"),
    "tools": Action(("2",), "Go to Tools"),
    "suggestions": Action(("3",), "Go to Suggestions"),
    "stats": Action(("4",), "Go to Stats"),
    "facts": Action(("5",), "Go to Facts"),
    "ledger": Action(("6",), "Go to Ledger"),
    "sessions": Action(("7",), "Go to Sessions"),
    "pitfalls": Action(("8",), "Go to Pitfalls, a view of Lessons"),
    "rules": Action(("9",), "Go to Rules, a view of Lessons"),
    "next_project": Action(("]",), "Switch to the next project"),
    "previous_project": Action(("[",), "Switch to the previous project"),
    "search_projects": Action(("ctrl+f",), "Search every project"),
    "review": Action(("r",), "Go to what waits for your decision, in Suggestions"),
    "reflect": Action(("ctrl+r",), "Have your agent find what you keep saying"),
    "briefing": Action(("b",), "Preview the agent's briefing"),
    "file": Action(("w",), "View the whole notebook file"),
    "denial": Action(("!",), "See why the latest denial was made"),
    "live": Action(("F",), "Follow the running session"),
    "undo": Action(("u",), "Undo your last change"),
    "strip": Action(("z",), "Fold or unfold the live strip"),
    "theme": Action(("t",), "Choose a theme"),
    "palette": Action(("ctrl+p", ":"), "Search all memory, or run an action"),
    "help": Action(("?", "f1"), "Show the keys"),
    "quit": Action(("q", "ctrl+c"), "Quit"),
}
PANE = {
    "search": Action(("/",), "Search this list"),
    "filter": Action(("f",), "Filter this list"),
    "sort": Action(("s",), "Sort this list"),
    "view": Action(("v",), "Switch to the next view"),
    "open": Action(("enter",), "Open the row, or enlarge its details"),
    "copy": Action(("y",), "Copy it; of a session, the command that resumes it"),
    "add": Action(("a",), "Add an entry"),
    "edit": Action(("e",), "Edit the entry"),
    "editor": Action(("E",), "Open it, or the file that it changed, in your own editor"),
    "delete": Action(("d",), "Delete the entry, or forget the session or project"),
    "session": Action(("o",), "Open the session that it came from"),
    "hand_over": Action(("H",), "Hand the session's work over to a client"),
    "attempts": Action(("T",), "List the fixes that the session tried"),
    "to_rule": Action(("R",), "Enforce it with a rule"),
    "move": Action(("O",), "Move the lesson to your own notebook or back; accept a proposal there"),
    "scan": Action(("S",), "Scan the project for tools, or its instructions for rules"),
    "vote_up": Action(("+", "="), "Vote up"),
    "vote_down": Action(("-",), "Vote down"),
    "accept": Action(("A",), "Accept it; a proposed rule, as a reminder"),
    "accept_all": Action(("Y",), "Accept all the proposals that are listed"),
    "deny": Action(("D",), "Accept the proposed rule as a denial"),
    "reject": Action(("X",), "Reject it, or dismiss the pitfall"),
    "to_lesson": Action(("p",), "Turn it into a lesson"),
    "to_fact": Action(("P",), "Turn the suggestion into a fact"),
    "write_stats": Action(("W",), "Refresh the file's own Stats section"),
    "confirm": Action(("c",), "Confirm the fact, or restore what was set aside"),
    "invalidate": Action(("i",), "Invalidate the fact, with a reason"),
    "supersede": Action(("n",), "Supersede the fact with a newer one"),
    "link": Action(("L",), "Link the fact to another"),
    "keep_first": Action(("<",), "Of a pair, keep the first"),
    "keep_second": Action((">",), "Of a pair, keep the second"),
    "keep_both": Action(("B",), "Of a pair, keep both"),
    "merge": Action(("M",), "Merge a pair into one"),
    "unblock": Action(("U",), "Unblock the failed fix"),
    "mode": Action(("m",), "Switch between block and warn"),
}
ACTIONS = {**MOVES, **BOARD, **PANE}
_PURPOSES_BY_LABEL = {
    ("open", "enlarge"): "Enlarge its details",
    ("open", "follow"): "Follow it in its timeline",
    ("open", "open"): "Switch to its project",
    ("view", "days"): "Show the sessions and tokens of each day, then of each week",
    ("open", "timeline"): "Open its timeline",
    ("open", "attempts"): "List its attempts",
    ("copy", "copy"): "Copy it",
    ("copy", "copy resume"): "Copy the command that resumes it",
    ("editor", "$EDITOR"): "Open it in your own editor",
    ("editor", "open file"): "Open the file at that line, in your own editor",
    ("delete", "delete"): "Delete the entry",
    ("delete", "forget"): "Forget it",
    ("delete", "unlink"): "Remove the link",
    ("move", "to all projects"): "Move it to your own notebook, for all projects",
    ("move", "to this project"): "Move it to this project's notebook",
    ("scan", "scan"): "Scan the project for tools",
    ("scan", "propose"): "Propose rules from the project's instructions",
    ("accept", "accept"): "Accept it",
    ("accept", "remind at…"): "Choose the moment at which the agent is reminded",
    ("move", "all projects"): "Accept it for all your projects",
    ("move", "only here"): "Accept it for this project only",
    ("accept", "to notebook"): "Add it to the notebook's tools",
    ("open", "changes"): "List its changes",
    ("open", "the edit"): "Open the edit in its session",
    ("session", "its prompt"): "Open the prompt that led to it",
    ("accept", "remind"): "Accept it as a reminder",
    ("reject", "reject"): "Reject it",
    ("reject", "dismiss"): "Dismiss it, so that no agent is told it",
    ("confirm", "confirm"): "Confirm that it still holds",
    ("confirm", "keep"): "Keep the entry",
    ("delete", "remove"): "Remove the entry",
    ("confirm", "restore"): "Restore it",
}
"""For a key that does several things, what it does in one pane."""

# With a Korean input method on, the key marked j sends ㅓ. The board reads it as j all the same.
_FROM_HANGUL = dict(
    zip(
        "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡㅃㅉㄸㄲㅆㅒㅖ",
        "qwertyuiopasdfghjklzxcvbnmQWERTOP",
        strict=True,
    )
)
_SHOWN = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "escape": "esc",
    "pageup": "pgup",
    "pagedown": "pgdn",
}


def key_name(event: Key) -> str:
    """The key as config spells it: the character, or Textual's name for one that prints nothing."""
    if event.is_printable and event.character and event.character != " " and "ctrl+" not in event.key:
        return event.character
    return event.key


def command_key(event: Key) -> str:
    """The key that was pressed, whichever input method is on."""
    name = key_name(event)
    return _FROM_HANGUL.get(name, name)


def purpose_of(action: str, label: str = "") -> str:
    """What it does in the pane whose footer gives it that label."""
    return _PURPOSES_BY_LABEL.get((action, label), ACTIONS[action].purpose)


def show_key(key: str) -> str:
    return _SHOWN.get(key, key.replace("ctrl+", "^"))


class Keymap:
    """The default keys, with the user's `[keys]` laid over them."""

    def __init__(self, chosen: Mapping[str, tuple[str, ...]]) -> None:
        self.problems: list[str] = []
        self._actions = {key: name for name, action in ACTIONS.items() for key in action.keys}
        remapped = {name: keys for name, spelt in chosen.items() if (keys := self._valid(name, spelt))}
        self._actions = {key: name for key, name in self._actions.items() if name not in remapped}
        self._actions.update({key: name for name, keys in remapped.items() for key in keys})
        self.problems += [
            f"[keys] leaves {name} without a key; give it one, or use the palette."
            for name in ACTIONS
            if not self.keys(name)
        ]

    def action(self, key: str) -> str | None:
        return self._actions.get(key)

    def keys(self, action: str) -> list[str]:
        return [key for key, name in self._actions.items() if name == action]

    def shown(self, action: str) -> str:
        """The action's first key, as hints print it."""
        return next(map(show_key, self.keys(action)), "")

    def _valid(self, action: str, spelt: tuple[str, ...]) -> list[str]:
        if action not in ACTIONS:
            self.problems.append(f"[keys] has no action called {action!r}; docs/keys.md lists them.")
            return []
        keys = [_parse_key(key) for key in spelt]
        if None in keys:
            self.problems.append(f"[keys] {action}: {spelt[keys.index(None)]!r} is not the name of a key.")
        return [key for key in keys if key]


def _parse_key(spelt: str) -> str | None:
    if len(spelt) == 1:
        return "space" if spelt == " " else spelt
    name = spelt.lower()
    *modifiers, base = name.split("+")
    named = base in {key.value for key in Keys}
    if modifiers:
        return name if {"ctrl", "shift", "alt"}.issuperset(modifiers) and (named or len(base) == 1) else None
    return name if named else key_to_character(name)
