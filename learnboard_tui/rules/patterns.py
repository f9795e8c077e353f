"""Command patterns and path globs. There is no backtracking, so no pattern can stall the hook."""

from __future__ import annotations

from learnboard_tui.shell.dialects import steps_of
from learnboard_tui.shell.paths import has_drive
from learnboard_tui.shell.wrappers import program_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learnboard_tui.shell.calls import Call

# Their long flags have one dash, so `-name` is not `-n -a -m -e`.
_ONE_DASH = ("find", "go", "java", "gcc", "g++", "clang", "terraform", "tofu", "ffmpeg", "xcodebuild")
_PROSE_FLAGS = ("--message", "--body", "--title", "--notes", "--grep", "--description")
_SWITCHES = ("-q", "-v", "-y", "--quiet", "--verbose", "--silent", "--yes", "--global", "--offline")
_VALUED = ("-C", "--git-dir", "--work-tree", "--prefix", "--cwd", "--dir", "--filter", "--namespace")
# What follows their `--` is flags for the script that they run.
_PASS_FLAGS_ON = ("npm", "pnpm", "yarn", "bun", "cargo")
_MAX_ALTERNATIVES = 32

# What an argument may be: surely an operand, perhaps a flag's value, surely one, prose, or after `--`.
_OPERAND, _EITHER, _VALUE, _PROSE, _TRAILING = range(5)


def fits(pattern: str, text: str) -> bool:
    """Whether the whole text is the pattern, with `*` for any text."""
    first, *rest = pattern.split("*")
    if not rest:
        return text == first
    position, end = len(first), len(text) - len(rest[-1])
    if position > end or not text.startswith(first) or not text.endswith(rest[-1]):
        return False
    for piece in rest[:-1]:
        position = text.find(piece, position, end)
        if position < 0:
            return False
        position += len(piece)
    return True


def longest_literal(pattern: str) -> str:
    return max(pattern.split("*"), key=len)


class _Arguments:
    """A command's words, sorted into flags and the rest."""

    def __init__(self, words: list[str]) -> None:
        self.program = program_name(words[0])
        self.flags: set[str] = set()
        """A group such as `-rf` is here as `-r` and `-f`."""
        self.operands: list[tuple[str, int]] = []
        role = _OPERAND
        for word in words[1:]:
            if word == "--" and role != _PROSE:
                role = _OPERAND if self.program in _PASS_FLAGS_ON else _TRAILING
            elif role in (_PROSE, _TRAILING) or not word.startswith("-") or word == "-":
                self.operands.append((word, _VALUE if word[:1] == "+" and role == _OPERAND else role))
                role = _TRAILING if role == _TRAILING else _OPERAND
            else:
                role = self._add_flag(word)

    def _add_flag(self, word: str) -> int:
        """Returns what the next word may be."""
        flag, has_value, value = word.partition("=")
        if flag[1:].isalpha() and self.program not in _ONE_DASH:
            letters = "".join(flag[1:].partition("m")[:2]) if self.program == "git" else flag[1:]
            self.flags.update(f"-{letter}" for letter in letters)
            flag = f"-{flag[-1]}"
        else:
            self.flags.add(flag)
        is_prose = flag in _PROSE_FLAGS or (self.program, flag) == ("git", "-m")
        if has_value:
            self.operands.append((value, _PROSE if is_prose else _VALUE))
        if has_value or flag in _SWITCHES or flag.startswith("--no-"):
            return _OPERAND
        return _PROSE if is_prose else _VALUE if flag in _VALUED else _EITHER


class CommandPattern:
    """A program, its subcommands in order, and flags in any place."""

    def __init__(self, pattern: str) -> None:
        steps = steps_of(pattern)
        self.words = (steps[0].synonyms or [steps[0].words])[0] if steps else []
        self.is_one_command = len(steps) == 1 and (
            bool(steps[0].typed) or not (steps[0].redirects or steps[0].reads or steps[0].here)
        )
        self._wanted = _Arguments(self.words or [""])

    @property
    def needles(self) -> tuple[str, str]:
        """Two texts that every matching line holds, once its quotes and backslashes are dropped."""
        wanted = self._wanted
        rest = [word for word, _ in wanted.operands] + [flag for flag in wanted.flags if len(flag) > 2]
        literals = [longest_literal(word) for word in rest if not {*word} & {*"'\"\\"}]
        return longest_literal(wanted.program), max(sorted(literals), key=len, default="")

    def matching(self, call: Call) -> list[str]:
        """The call's words from the matching program on; empty if it does not match."""
        return next((words for words in call.forms if self._matches(words)), [])

    def _matches(self, words: list[str]) -> bool:
        wanted, name = self._wanted, program_name(words[0])
        if not fits(wanted.program, name) and name.rstrip("0123456789.") != wanted.program:
            return False
        given = _Arguments(words)
        return all(any(fits(flag, each) for each in given.flags) for flag in wanted.flags) and _in_order(
            wanted.operands, given.operands
        )


def _in_order(wanted: list[tuple[str, int]], given: list[tuple[str, int]]) -> bool:
    """The first subcommand must come first, so that `git stash push` is no `git push`."""
    values = [word for word, role in given if role in (_EITHER, _VALUE, _PROSE)]
    position, is_first = 0, True
    for word, role in wanted:
        # A flag's value may stand anywhere, as its flag may.
        if role in (_EITHER, _VALUE, _PROSE) and any(fits(word, value) for value in values):
            continue
        if word != "*":
            is_subcommand = role != _TRAILING and word.replace("-", "").replace(":", "").isalnum()
            position = _after(word, given, position, is_subcommand, is_first and is_subcommand)
            if not position:
                return False
        is_first = False
    return True


def _after(word: str, given: list[tuple[str, int]], start: int, is_subcommand: bool, leads: bool) -> int:
    """The position after the word; 0 if it is not there."""
    roles = (_OPERAND, _EITHER) if is_subcommand else (_OPERAND, _EITHER, _VALUE, _TRAILING)
    for position in range(start, len(given)):
        text, role = given[position]
        if role in roles and fits(_bare(word), _bare(text)):
            return position + 1
        if leads and role == _OPERAND:
            break
    return 0


def _bare(path: str) -> str:
    return path.removeprefix("./").removesuffix("/") or path


class PathGlob:
    """As in `.gitignore`: a name with no slash is at any depth, and a folder covers all that it holds."""

    def __init__(self, glob: str) -> None:
        self._choices = [_segments(each) for each in _alternatives(glob)]

    @property
    def needle(self) -> str:
        """A text that every matching path holds."""
        literals = [longest_literal(segment) for segment in self._choices[0] if segment != "~"]
        return max(literals, key=len, default="") if len(self._choices) == 1 else ""

    def matches(self, path: str) -> bool:
        """`path` has forward slashes. It is relative to the project, or starts with `/`, `~/` or a drive."""
        parts = path.split("/")
        return any(_is_outside(glob) == _is_outside(parts) and _covers(glob, parts) for glob in self._choices)


def _is_outside(parts: list[str]) -> bool:
    return parts[0] in ("", "~") or has_drive(parts[0])


def _alternatives(glob: str) -> list[str]:
    """`*.{ts,tsx}` as `*.ts` and `*.tsx`."""
    head, _, rest = glob.partition("{")
    inside, closed, tail = rest.partition("}")
    if not closed or "," not in inside:
        return [glob]
    tails = _alternatives(tail)
    return [head + choice + end for choice in inside.split(",") for end in tails][:_MAX_ALTERNATIVES]


def _segments(glob: str) -> list[str]:
    if "/" not in glob.rstrip("/"):
        glob = f"**/{glob}"
    return glob.removeprefix("./").rstrip("/").split("/")


def _covers(glob: list[str], parts: list[str]) -> bool:
    reached = {0}
    for segment in glob:
        if segment == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fits(segment, parts[at])}
        if not reached:
            return False
    # `src/*` and `*.py` name files, not the folders above them.
    return len(parts) in reached or "*" not in glob[-1]
