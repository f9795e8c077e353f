"""What the project's files say today of something that was learned earlier. Nothing is run but git."""

from __future__ import annotations

import glob
import os
import posixpath
import re

from learnboard_tui.basics.decoding import read_text
from learnboard_tui.basics.folders import find_git
from learnboard_tui.basics.text import one_line
from learnboard_tui.pitfalls.calls import Call, calls_of, within
from learnboard_tui.pitfalls.forms import FLAG, MODULE, PROGRAM, SCRIPT, SHAPE
from learnboard_tui.pitfalls.mistake import Mistake, shapes_of
from learnboard_tui.pitfalls.past import Past
from learnboard_tui.pitfalls.records import RETIRED, Pitfall
from learnboard_tui.pitfalls.supplies import may_be_supplied
from learnboard_tui.shell.posix import quote

_JAVASCRIPT = ("npm", "pnpm", "yarn", "bun")
# The ends of the paths of the files in which each runner's scripts are defined.
_MANIFESTS = {
    **dict.fromkeys(_JAVASCRIPT, r"package\.json"),
    **dict.fromkeys(("make", "gmake"), r"[Mm]akefile|\.mk"),
    **dict.fromkeys(("uv", "poetry", "pdm", "hatch", "poe"), r"pyproject\.toml"),
    **dict.fromkeys(("bundle", "rake"), r"Gemfile|Rakefile|\.rake"),
    **dict.fromkeys(("gradle", "gradlew"), r"\.gradle(?:\.kts)?"),
    "composer": r"composer\.json",
    "just": r"[Jj]ustfile|\.just",
    "mise": r"mise[\w./]*\.toml",
    "task": r"\.ya?ml",
    "deno": r"(?:deno|package)\.jsonc?",
    "cargo": r"\.cargo/config(?:\.toml)?",
}
# A file here is a script of that name.
_SCRIPT_FOLDERS = ("node_modules/.bin", ".venv/bin", "mise-tasks", ".mise/tasks")
_SAME_LANGUAGE = ({".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts"}, {".yml", ".yaml"}, {".md", ".mdx"})
# Many folders have a file of such a name, so the name alone says nothing.
_COMMON_STEMS = ("index", "main", "mod", "__init__", "readme", "types", "utils", "package", "page", "route")


class Tree:
    """One checkout, for the length of one question."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._listed: list[str] | None = None

    def has(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self._root, path))

    def has_file_ending(self, path: str) -> bool:
        """Tools print a path from their own folder, or only its last part."""
        ending = "/" + path.replace("\\", "/").removeprefix("./")
        return self.has(path) or any(file.endswith(ending) and self.has(file) for file in self._files())

    def last_moved(self) -> float:
        """When a commit, a pull or a checkout last changed which code this is; 0 if none has."""
        git_dir = find_git(self._root)[1]
        logs = [os.path.join(git_dir, name) for name in ("logs/HEAD", "reftable") if git_dir]
        return max((os.path.getmtime(log) for log in logs if os.path.exists(log)), default=0)

    def last_restored(self, before: float) -> float:
        """When git last saw files change, as after `git restore`; 0 if that was not before this time."""
        index = os.path.join(find_git(self._root)[1] or "", "index")
        moment = os.path.getmtime(index) if os.path.isabs(index) and os.path.exists(index) else 0
        return moment if moment < before else 0

    def review(self, pitfall: Pitfall) -> None:
        """Retire a broken command that may work now, and drop a remedy that may not."""
        mistake = pitfall.mistake
        remedy = f"cd {quote(mistake.directory or '.')} && {pitfall.worked}"
        if mistake.form == SHAPE:
            return
        folder, since = mistake.directory, pitfall.last_seen
        is_moot = not self.has(folder) and Past(self._root, folder, since).deleted()
        if is_moot or self._has_gained(pitfall) or may_be_supplied(self._root, pitfall):
            pitfall.state = RETIRED
        elif mistake.form != FLAG and pitfall.worked and self.has_lost(remedy, since):
            pitfall.worked = ""

    def _has_gained(self, pitfall: Pitfall) -> bool:
        """Whether the script or file that a command lacked may be there now."""
        mistake, since = pitfall.mistake, pitfall.last_seen
        if mistake.form == PROGRAM:
            return "/" in mistake.word and self.has(mistake.word)
        if mistake.form == MODULE:
            path = mistake.word.replace(".", "/")
            modules = (f"{path}.py", f"{path}/__main__.py")
            return any(map(self.has, modules)) or bool(self._changed(modules, since))
        runner, *rest = mistake.caller.split()
        # A program of the project's own may have gained the word.
        own = [word for word in pitfall.sightings[-1].command.split() if word.rpartition("/")[2] == runner]
        if any(not os.path.isabs(path) and self._is_newer(path, since) for path in own):
            return True
        if mistake.form == FLAG and runner == "pytest":
            return any(mistake.word in text for text in self._changed(("conftest.py",), since))
        if mistake.form == FLAG:
            # The script may start another program now.
            manifest = posixpath.join(mistake.directory, "package.json")
            return (
                runner in _JAVASCRIPT and rest[:1] in (["run"], ["test"]) and self._is_newer(manifest, since)
            )
        if runner not in _MANIFESTS:
            is_task = mistake.form == SCRIPT or runner.endswith(".py")
            return is_task and self._may_define(mistake.word, since)
        is_local = runner in _JAVASCRIPT and rest in ([], ["run"])
        return self._defines(mistake.directory, runner, mistake.word, None if is_local else since)

    def _may_define(self, task: str, since: float) -> bool:
        """For a runner that we do not know: whether a newer file is named after the task, or names it."""
        named = [file for file in self._files() if task in file.replace("/", ".").rpartition(".")[0]]
        if any(self._is_newer(file, since) for file in named):
            return True
        at_top = [file for file in self._files() if "/" not in file and self._is_newer(file, since)]
        return any(task in read_text(os.path.join(self._root, file)) for file in at_top)

    def may_match(self, mistake: Mistake, calls: list[Call]) -> bool:
        """Whether the word that zsh would refuse is a pattern that finds a file, and so goes through."""
        call = mistake.call_in(calls, self._root)
        if call is None or mistake.word not in ("pattern", "brackets") or not mistake.is_about_the_shell:
            return False
        pattern = os.path.expanduser(shapes_of(call)[mistake.word])
        return any(glob.iglob(pattern, root_dir=call.directory or self._root))

    def has_lost(self, command: str, worked_at: float) -> bool:
        """Whether a script, a file or a tool of a command that once worked is gone, or is another now."""
        call = calls_of(command, self._root)[-1]
        folder = within(self._root, call.directory) or ""
        if not self.has(folder):
            return True
        runner, *rest = call.layers[-1] if call.words[0] == "rtk" else call.words
        paths = [word for word in (runner, *rest) if re.fullmatch(r"[\w.][\w./-]*/[\w-]*(?:\.\w+)?", word)]
        if not all(self.has(posixpath.join(folder, path)) for path in paths):
            return True
        past = Past(self._root, folder, worked_at)
        if past.has_dropped(call.words) or any(_serves(name, call) for name in past.deleted()):
            return True
        name = next((word for word in rest if word not in ("run", "task")), "-")
        is_script = "run" in rest[:1] or runner in ("npm", "pnpm", "yarn", "make", "just", "task")
        if not is_script or name[0] == "-" or name in ("exec", "workspace", "t"):
            return False
        # The other runners also start whatever is installed.
        is_listed = runner in (*_JAVASCRIPT, "make", "just", "mise") and self._nearest(folder, runner)
        return bool(is_listed) and not self._defines(
            folder, runner, name, None if runner in _JAVASCRIPT else 0
        )

    def place_of(self, path: str) -> str:
        """The project's one file that is most like a missing one, if one stands out."""
        stem = posixpath.splitext(posixpath.basename(path))[0]
        alike = {file for file in self._files() if stem in file and self.has(file)}
        ranked = sorted(((_likeness(path, file), file) for file in alike), reverse=True)
        stands_out = ranked and ranked[0][0] > (ranked[1][0] if ranked[1:] else 0)
        return one_line(ranked[0][1]) if stands_out else ""

    def _defines(self, folder: str, runner: str, name: str, since: float | None) -> bool:
        """In the nearest manifest; and with `since`, in any that has changed, as it may be included."""
        scripts = (posixpath.join(folder, each, name.replace(":", "/")) for each in _SCRIPT_FOLDERS)
        # `npm run` and `make` start no installed program.
        if runner not in ("npm", "make", "gmake", "just") and any(map(self.has, scripts)):
            return True
        if any(self._names(file, runner, name) for file in self._nearest(folder, runner)):
            return True
        others = _manifests_in(self._files(), runner) if since is not None else []
        newer = [file for file in others if self._is_newer(file, since or 0)]
        # Gradle's plugins bring tasks that no file names.
        return any(runner.startswith("gradle") or self._names(file, runner, name) for file in newer)

    def _names(self, file: str, runner: str, name: str) -> bool:
        text = read_text(os.path.join(self._root, file))
        if runner in _JAVASCRIPT:
            tables = "scripts" if runner == "npm" else r"scripts|\w*[dD]ependencies"
            # Up to the table's end, which a brace within a script is not.
            text = "".join(re.findall(rf'"(?:{tables})"\s*:\s*\{{((?:"(?:\\.|[^"\\])*"|[^"}}])*)', text))
            return bool(re.search(rf'"{re.escape(name)}"\s*:', text))
        # These two put a file's or a block's name before that of its tasks.
        word = re.escape(name.rpartition(":")[2] if runner in ("task", "rake") else name)
        target = rf"^(?:[\w./-]+ )*@?{word}(?: (?! *[?+!]?=)[^:\n]*)?:(?!=)"
        key = rf"^\s*(?:\[tasks\.|alias )?{word}\s*[:=\](]|task :?{word}\b|[\"'.]{word}[\"'<>=~\[]"
        stems = tuple(re.findall(r"(?m)^([\w-]+)%:", text))
        return bool(re.search(f"(?m){target}|{key}", text)) or name.startswith(stems)

    def _nearest(self, folder: str, runner: str) -> list[str]:
        """The runner's manifests in this folder, or else in the nearest above it."""
        names = os.listdir(path) if os.path.isdir(path := os.path.join(self._root, folder)) else []
        found = _manifests_in([posixpath.join(folder, name) for name in names], runner)
        return found if found or not folder else self._nearest(posixpath.dirname(folder), runner)

    def _changed(self, endings: tuple[str, ...], since: float) -> list[str]:
        """The text of each newer file whose path ends in one of these ways."""
        endings = tuple(f"/{each}" for each in endings)
        files = [
            file for file in self._files() if f"/{file}".endswith(endings) and self._is_newer(file, since)
        ]
        return [read_text(os.path.join(self._root, file)) for file in files]

    def _is_newer(self, file: str, moment: float) -> bool:
        path = os.path.join(self._root, file)
        return os.path.isfile(path) and os.path.getmtime(path) > moment

    def _files(self) -> list[str]:
        if self._listed is None:
            from learnboard_tui.basics.git import ask_git

            words = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
            self._listed = os.fsdecode(ask_git(self._root, *words, timeout=0.5) or b"").split("\0")
        return self._listed


def _serves(file: str, call: Call) -> bool:
    """Whether the call names the file, or runs the tool that it is for: `poetry.lock`, `jest.config.js`."""
    programs = tuple(posixpath.basename(words[0]) for words in call.layers)
    is_manifest = any(_manifests_in([file], each) for each in programs if each in _MANIFESTS)
    return is_manifest or file in call.words or file.lower().lstrip(".").startswith(programs)


def _manifests_in(files: list[str], runner: str) -> list[str]:
    return list(filter(re.compile(rf"(?:{_MANIFESTS[runner]})$").search, files))


def _likeness(path: str, file: str) -> int:
    """How many parts their ends share; 0 if they are not the same file."""
    (wanted, suffix), (found, other) = posixpath.splitext(path), posixpath.splitext(file)
    if suffix != other and not any({suffix, other} <= family for family in _SAME_LANGUAGE):
        return 0
    ends = [wanted.split("/")[::-1], found.split("/")[::-1]]
    shared = next((at for at, pair in enumerate(zip(*ends, strict=False)) if pair[0] != pair[1]), None)
    shared = min(map(len, ends)) if shared is None else shared
    return 0 if shared == 1 and wanted != found and ends[0][0].lower() in _COMMON_STEMS else shared
