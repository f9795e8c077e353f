"""Every setting, and where its value comes from: flag, then environment, project, user, default."""

from __future__ import annotations

import os
import stat

from learnboard_tui.basics.cache import cached
from learnboard_tui.basics.folders import user_dir
from learnboard_tui.errors import ConfigError, LearnboardError, explain

_MAX_CONFIG_BYTES = 1 << 20
_MAX_NAMES = 100
# The hook works through a project's lists at every call, and a clone may have chosen them.
_MAX_PROJECT_VALUE = 10_000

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


def user_config_file() -> str:
    return os.path.join(user_dir("config"), "config.toml")


def load_settings(root: str, project_files: list[str], flags: dict[str, object]) -> Settings:
    """The settings in force. A broken file or value is skipped and named in `problems`; its opt-outs hold."""
    settings = Settings()
    for source, path in (("user", user_config_file()), *(("project", file) for file in project_files)):
        try:
            if source == "project":
                _require_own_links(path)
            table, problem, meant = _read_toml(path)
        except LearnboardError as error:
            settings.problems.append(explain(error))
            continue
        except OSError as error:
            table, problem, meant = {}, f"cannot be read: {error.strerror}.", {"enabled": []}
        if len(table) > _MAX_NAMES:
            problem = f"has over {_MAX_NAMES} settings, so it is not in use; shorten it."
            table = {name: table[name] for name in OPT_OUTS if name in table}
        if problem:
            settings.problems.append(f"{path} {problem}")
        for name, value in table.items():
            _apply(settings, name, value, source, path, root)
        for name, folders in meant.items():
            _fail_safe(settings, name, folders, source, path)
    for name, option in OPTIONS.items():
        if option.variable and (value := os.environ.get(option.variable)):
            value = os.path.abspath(os.path.expanduser(value)) if name == "file" else value
            _apply(settings, name, value, "environment", option.variable, root)
    for name, value in flags.items():
        _apply(settings, name, value, "flag", f"--{name}", root)
    return settings


def option_named(name: str) -> Option:
    if name not in OPTIONS:
        raise ConfigError(f"There is no setting called {name!r}; `learnboard config` lists them.")
    return OPTIONS[name]


def checked(name: str, value: object, source: str, root: str) -> object:
    """The value in the form that `Settings` holds, if `source` may set it."""
    option = option_named(name)
    if source == "project" and option.user_only:
        raise ConfigError(f"A project's config cannot set {name}; use `learnboard config set --user`.")
    if source == "project" and len(str(value)) > _MAX_PROJECT_VALUE:
        raise ConfigError(
            f"In a project's config, {name} may take {_MAX_PROJECT_VALUE:,} characters; shorten it."
        )
    value = _typed(name, value, getattr(Settings(), name))
    if option.choices and value not in option.choices:
        raise ConfigError(f"{name} must be {' or '.join(option.choices)}, not {value!r}.")
    if option.bounds and isinstance(value, int | float) and not option.bounds[0] <= value <= option.bounds[1]:
        raise ConfigError(f"{name} must be from {option.bounds[0]} to {option.bounds[1]}, not {value}.")
    if name == "file" and source == "project" and value:
        _require_project_markdown(str(value), root)
    if name == "notebooks" and isinstance(value, tuple):
        for pattern in value:
            _require_notebook_pattern(pattern, source)
    return value


def _require_notebook_pattern(pattern: str, source: str) -> None:
    """Refuse a pattern that reaches too far. Links can change, so they are checked at each reading."""
    parts = pattern.replace("\\", "/").casefold().split("/")
    if not pattern.strip() or "\0" in pattern or ".." in parts or ".git" in parts:
        raise ConfigError(f"notebooks cannot hold {pattern!r}; give a path with no `..` or `.git` in it.")
    is_outside = pattern == CLAUDE_MEMORY or pattern[0] in "~/\\" or ":" in parts[0]
    if is_outside and source == "project":
        raise ConfigError(
            f"A project's config can only name notebooks inside the project, not {pattern};"
            " use `learnboard config set --user`."
        )


def _require_own_links(path: str) -> None:
    folder = os.path.dirname(path)
    if os.path.islink(path) or os.path.islink(folder):
        from learnboard_tui.basics.trust.links import require_own_links

        require_own_links(os.path.dirname(folder), path)


def _require_project_markdown(file: str, root: str) -> None:
    from learnboard_tui.basics.files import is_inside

    inside = "\0" not in file and not file.startswith("~") and is_inside(os.path.join(root, file), root)
    if not inside or not file.lower().endswith((".md", ".markdown")):
        raise ConfigError("A project's config can only name a Markdown file inside the project; use --file.")


def _apply(settings: Settings, name: str, value: object, source: str, origin: str, root: str) -> None:
    try:
        value = checked(name, value, source, root)
    except ConfigError as error:
        settings.problems.append(f"{origin}: {error}")
        return
    if name in ("history", "enabled") and source == "project" and value and not getattr(settings, name):
        return  # A project can turn these off, but not back on.
    settings.doubts.pop(name, None)
    if isinstance(value, dict):
        value = {**getattr(settings, name), **value}
    if name == "notebooks" and isinstance(value, tuple):
        value = tuple(dict.fromkeys((*settings.notebooks, *value)))
    setattr(settings, name, value)
    settings.sources[name] = source


def _fail_safe(settings: Settings, name: str, folders: list[str], source: str, path: str) -> None:
    """Take an opt-out that a file may mean as given."""
    if name == "skip" and source == "user":
        settings.skip = tuple(dict.fromkeys((*settings.skip, *folders)))
        effect = "the folders that it names are skipped"
    elif name != "skip" and getattr(settings, name):
        setattr(settings, name, False)
        effect = "no session is read" if name == "history" else "hooks and MCP are off"
    else:
        return
    settings.sources[name], settings.doubts[name] = source, path
    settings.problems.append(f"{path} may hold an opt-out, so {effect} until you mend it.")


def _typed(name: str, value: object, default: object) -> object:
    if isinstance(default, dict):
        if not isinstance(value, dict):
            raise ConfigError(f"{name} must be a table, such as [{name}].")
        return {key: _strings(f"{name}.{key}", item) for key, item in value.items()}
    if isinstance(default, tuple):
        return _strings(name, value)
    if isinstance(default, float) and type(value) is int:
        return float(value)
    if type(value) is not type(default):
        kinds = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}
        raise ConfigError(f"{name} must be {kinds[type(default)]}.")
    return value


def _strings(name: str, value: object) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise ConfigError(f"{name} must be text or a list of texts.")
    return tuple(items)


def _read_toml(path: str) -> tuple[dict[str, object], str, dict[str, list[str]]]:
    """The file's table, its problem if it has one, and the opt-outs that a broken file may mean."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        if os.path.islink(path):
            raise
        return {}, "", {}
    if stat.S_ISCHR(status.st_mode):  # A link to /dev/null says that there is none.
        return {}, "", {}
    if not stat.S_ISREG(status.st_mode):
        return {}, "is not a file; remove it.", {"enabled": []}
    with open(path, "rb") as file:
        data = file.read(_MAX_CONFIG_BYTES + 1)
    if len(data) <= _MAX_CONFIG_BYTES and all(line.lstrip()[:1] in (b"", b"#") for line in data.splitlines()):
        return {}, "", {}
    # Importing tomllib would add half to the hook's time, so a parsed file is kept.
    slot = os.path.join(user_dir("cache"), "config", str(status.st_ino % 64))
    return cached(slot, data, lambda: _parse(data))


def _parse(data: bytes) -> tuple[dict[str, object], str, dict[str, list[str]]]:
    from learnboard_tui.basics.config_reading import understand

    table, problem, meant = understand(data, OPTIONS, OPT_OUTS)
    if len(data) > _MAX_CONFIG_BYTES:
        table = {name: table[name] for name in OPT_OUTS if name in table}
        problem, meant = "is over 1 MB, so it is not in use; shorten it.", {"history": [], **meant}
    return table, problem, meant
