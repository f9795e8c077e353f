"""What the project's files say today of something that was learned earlier. Nothing is run but git."""

from __future__ import annotations

import glob
import os
import posixpath
import re

from learnboard_tui.basics import codec
from learnboard_tui.basics.decoding import read_text
from learnboard_tui.basics.folders import find_git
from learnboard_tui.basics.text import one_line
from learnboard_tui.pitfalls.calls import Call, calls_of, within
from learnboard_tui.pitfalls.forms import MODULE, PROGRAM, SCRIPT
from learnboard_tui.pitfalls.mistake import Mistake, shapes_of
from learnboard_tui.shell.wrappers import program_name

_MAKEFILES = ("GNUmakefile", "Makefile", "makefile")
# The files in which each runner's scripts are defined.
_MANIFESTS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
    **dict.fromkeys(("make", "gmake"), _MAKEFILES),
    **dict.fromkeys(("uv", "poetry", "pdm", "hatch", "poe"), ("pyproject.toml",)),
    "just": ("justfile", "Justfile", ".justfile"),
    "mise": ("mise.toml", ".mise.toml", "mise.local.toml", ".config/mise.toml"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "deno": ("deno.json", "deno.jsonc", "package.json"),
    "composer": ("composer.json",),
    "bundle": ("Gemfile.lock",),
    "rake": ("Rakefile",),
    "gradlew": ("build.gradle", "build.gradle.kts"),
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

    def has_mended(self, mistake: Mistake) -> bool:
        """Whether the missing program or script is there now, or its folder is gone."""
        if mistake.form == PROGRAM:
            return "/" in mistake.word and self.has(mistake.word)
        if mistake.form == MODULE:
            path = mistake.word.replace(".", "/")
            return self.has(f"{path}.py") or self.has(f"{path}/__main__.py")
        if mistake.form != SCRIPT:
            return False
        runner, *rest = mistake.caller.split()
        # A flag such as `--filter` may choose any package of the workspace.
        is_redirected = any(word[:1] == "-" or word == "workspace" for word in rest)
        folders = self._packages(runner, rest) if is_redirected else [mistake.directory]
        return any(self._defines(folder, runner, mistake.word) for folder in folders)

    def may_match(self, mistake: Mistake, calls: list[Call]) -> bool:
        """Whether the word that zsh would refuse is a pattern that finds a file, and so goes through."""
        call = mistake.call_in(calls, self._root)
        if call is None or mistake.word not in ("pattern", "brackets") or not mistake.is_about_the_shell:
            return False
        pattern = os.path.expanduser(shapes_of(call)[mistake.word])
        return any(glob.iglob(pattern, root_dir=call.directory or self._root))

    def has_lost(self, command: str) -> bool:
        """Whether a command that once worked names a script, a file or a folder that is gone."""
        call = calls_of(command, self._root)[-1]
        folder = within(self._root, call.directory) or ""
        if not self.has(folder):
            return True
        runner, *rest = call.layers[-1] if call.words[0] == "rtk" else call.words
        paths = [word for word in (runner, *rest) if re.fullmatch(r"[\w.][\w./-]*/[\w-]*(?:\.\w+)?", word)]
        if not all(self.has(posixpath.join(folder, path)) for path in paths):
            return True
        names = [word for word in rest if word != "run"]
        is_script = "run" in rest[:1] or runner in ("npm", "pnpm", "yarn", "make", "just")
        if not is_script or not names or names[0][0] == "-" or names[0] in ("exec", "workspace", "t"):
            return False
        # Only these files list all of a runner's scripts.
        text = (
            self._manifest(folder, runner) if runner in ("npm", "pnpm", "yarn", "bun", "make", "just") else ""
        )
        is_complete = bool(text) and not re.search(r"(?m)^(?:-?include|import|mod) |^\S*[%$].*:(?!=)", text)
        return is_complete and names[0] not in text and not self._defines(folder, runner, names[0])

    def place_of(self, path: str) -> str:
        """The project's one file that is most like a missing one, if one stands out."""
        stem = posixpath.splitext(posixpath.basename(path))[0]
        alike = {file for file in self._files() if stem in file and self.has(file)}
        ranked = sorted(((_likeness(path, file), file) for file in alike), reverse=True)
        stands_out = ranked and ranked[0][0] > (ranked[1][0] if ranked[1:] else 0)
        return one_line(ranked[0][1]) if stands_out else ""

    def _defines(self, folder: str, runner: str, name: str) -> bool:
        paths = (posixpath.join(folder, each, name.replace(":", "/")) for each in _SCRIPT_FOLDERS)
        # `npm run` and `make` start no installed program.
        if runner not in ("npm", "make", "gmake", "just") and any(map(self.has, paths)):
            return True
        text = self._manifest(folder, runner)
        if _MANIFESTS.get(runner) == ("package.json",):
            return name in _scripts_in(text)
        for included in re.findall(r"(?m)^(?:-?include|import\??) +(.+)", text):
            for pattern in included.split():
                found = glob.iglob(pattern.strip("'\""), root_dir=os.path.join(self._root, folder))
                text += "".join(f"\n{self._text(folder, path)}" for path in found)
        name = re.escape(name)
        # A target, a recipe or a key, at the start of a line; a quoted key; or a task that is declared.
        key = rf"^(?:[\w./-]+ )*@?{name}(?: [^:=\n]*)?:(?!=)|^\s*(?:\[tasks\.)?[\"']?{name}[\"']?\s*[:=\](]"
        return bool(re.search(rf"(?m){key}|[\"']{name}[\"']\s*:|(?:task :?|register\([\"']){name}\b", text))

    def _packages(self, runner: str, words: list[str]) -> list[str]:
        """The folders whose path or package name is among these words."""
        chosen = {word.rpartition("=")[2].removeprefix("./").rstrip("/") for word in words}
        found = []
        for file in self._files():
            folder, name = posixpath.split(file)
            if name in _MANIFESTS.get(runner, ()):
                text = self._manifest(folder, runner)
                names = re.findall(r'"name"\s*:\s*"(?:@[\w.-]+/)?([^"]+)"', text)[:1]
                if {folder, *names} & (chosen | {each.rpartition("/")[2] for each in chosen}):
                    found.append(folder)
        return found

    def _manifest(self, folder: str, runner: str) -> str:
        texts = (self._text(folder, name) for name in _MANIFESTS.get(program_name(runner), ()))
        return next(filter(None, texts), "")

    def _text(self, folder: str, name: str) -> str:
        return read_text(os.path.join(self._root, folder, name))

    def _files(self) -> list[str]:
        if self._listed is None:
            from learnboard_tui.basics.git import ask_git

            words = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
            self._listed = os.fsdecode(ask_git(self._root, *words, timeout=0.5) or b"").split("\0")
        return self._listed


def _scripts_in(package: str) -> list[str]:
    try:
        return list(codec.decode(package)["scripts"])
    except (ValueError, KeyError, TypeError):
        return []


def _likeness(path: str, file: str) -> int:
    """How many parts their ends share; 0 if they are not the same file."""
    (wanted, suffix), (found, other) = posixpath.splitext(path), posixpath.splitext(file)
    if suffix != other and not any({suffix, other} <= family for family in _SAME_LANGUAGE):
        return 0
    ends = [wanted.split("/")[::-1], found.split("/")[::-1]]
    shared = next((at for at, pair in enumerate(zip(*ends, strict=False)) if pair[0] != pair[1]), None)
    shared = min(map(len, ends)) if shared is None else shared
    return 0 if shared == 1 and wanted != found and ends[0][0].lower() in _COMMON_STEMS else shared
