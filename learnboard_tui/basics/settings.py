"""Every setting: its default, what it accepts and what it is for."""

from __future__ import annotations

CLAUDE_MEMORY = "claude-memory"
"""In `notebooks`: the auto memory that Claude Code keeps of the project."""
OPT_OUTS = ("history", "enabled", "skip")
"""The settings that keep learnboard out, and so hold even when they cannot be read."""


class Settings:
    """The values in force. A plain class, as the hook cannot afford to import dataclasses."""

    file: str = ""
    notebooks: tuple[str, ...] = ()
    accept_at: int = 5
    backups: int = 20
    mode: str = "block"
    min_failures: int = 1
    match: str = "exact"
    threshold: float = 0.9
    checks: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    model: str = "Xenova/all-MiniLM-L6-v2"
    database_url: str = ""
    author: str = ""
    half_life_days: int = 180
    brief_budget: int = 6000
    recall: bool = True
    remind: bool = False
    history: bool = True
    enabled: bool = True
    skip: tuple[str, ...] = ()
    theme: str = "learnboard"
    editor: str = ""
    alert: str = "off"

    def __init__(self) -> None:
        self.keys: dict[str, tuple[str, ...]] = {}
        self.sections: dict[str, tuple[str, ...]] = {}
        self.columns: dict[str, tuple[str, ...]] = {}
        self.sources: dict[str, str] = {}
        """For each setting that is not at its default: flag, environment, project or user."""
        self.problems: list[str] = []
        """What was wrong in the files or the environment, and so was skipped."""
        self.doubts: dict[str, str] = {}
        """The opt-outs that hold only because a file may mean them, each with that file."""

    @property
    def has_opt_outs(self) -> bool:
        return bool(self.skip) or not (self.history and self.enabled)


class Option:
    """What one setting accepts. Its type is that of its default."""

    def __init__(
        self,
        purpose: str,
        *,
        choices: tuple[str, ...] = (),
        bounds: tuple[float, float] | None = None,
        variable: str = "",
        user_only: bool = False,
    ) -> None:
        self.purpose = purpose
        self.choices = choices
        self.bounds = bounds
        self.variable = variable
        self.user_only = user_only
        """A cloned repository is not trusted, so its config cannot set this."""


OPTIONS = {
    "file": Option("The notebook, when it is not found by name", variable="LEARNING_FILE"),
    "notebooks": Option("More notebooks: files, folders of one-lesson documents, globs or claude-memory"),
    "accept_at": Option("Votes at which a suggestion is accepted", bounds=(1, 1000)),
    "backups": Option("Notebook backups to keep", bounds=(1, 1000)),
    "sections": Option("More headings for each kind of notebook section"),
    "columns": Option("More names for each notebook column"),
    "mode": Option(
        "Deny a repeated fix, or only warn", choices=("block", "warn"), variable="LEARNBOARD_MODE"
    ),
    "min_failures": Option("Times a fix must fail before it is denied", bounds=(1, 100)),
    "match": Option("Whether a fix with other literals is denied too", choices=("exact", "shape")),
    "threshold": Option("Likeness to a failed fix at which the agent gets a note", bounds=(0.5, 1)),
    "checks": Option("More commands whose result judges a fix; they are never run"),
    "ignore": Option("Paths that the ledger leaves alone, as globs"),
    "model": Option("Embedding model: a hub name or a folder", variable="LEARNBOARD_MODEL", user_only=True),
    "database_url": Option(
        "PostgreSQL for a team's facts", variable="LEARNBOARD_DATABASE_URL", user_only=True
    ),
    "author": Option("Your name on facts; by default from git", variable="LEARNBOARD_AUTHOR", user_only=True),
    "half_life_days": Option("Days in which an unconfirmed fact's confidence halves", bounds=(1, 36500)),
    "brief_budget": Option("Characters in the briefing", bounds=(1000, 10000)),
    "recall": Option("Add matching lessons and facts to each prompt"),
    "remind": Option("Remind an agent that edited files and remembered nothing"),
    "history": Option("Read the sessions that agent clients keep on disk"),
    "enabled": Option("Whether hooks and MCP act in this project"),
    "skip": Option("Folders in and below which hooks and MCP do nothing", user_only=True),
    "theme": Option("The board's colours", variable="LEARNBOARD_THEME"),
    "editor": Option("Editor command; by default $VISUAL or $EDITOR", user_only=True),
    "alert": Option(
        "At a denial, the board rings the terminal's bell, sends its notification, or both",
        choices=("off", "bell", "notify", "both"),
        user_only=True,
    ),
    "keys": Option("Other keys for the board's actions"),
}
