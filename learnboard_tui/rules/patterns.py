"""Command patterns and path globs. There is no backtracking, so no pattern can stall the hook."""

from __future__ import annotations

from learnboard_tui.rules import spellings
from learnboard_tui.shell.dialects import split_line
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
# After one of these, the rest of a group is its value: `-uno` holds no `-n`.
_VALUED_IN_A_COMMIT = "mucCFSt"
# Theirs are a noun and a verb, so `gh pr list --search create` is no `gh pr create`.
_SUBCOMMAND_DEPTHS = {"gh": 2, "glab": 2}
_MAX_ALTERNATIVES = 32
_PARTICLES = (*"은는이가을를의에도만와과로", "로는", "에는", "에도", "이다", "이나")
_ENDINGS = (*"하한할함합해했되된될됨됩", "에서", "으로", "입니", "부터", "까지")
_FIRST_UNSPACED = "\u2e80"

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


def holds_word(text: str, wanted: str) -> bool:
    """Whether it is in the text, and not as part of a longer word: `print(` is not in `Blueprint(`."""
    start = text.find(wanted)
    while start >= 0:
        end = start + len(wanted)
        starts_well = not (wanted[0].isalnum() and _is_one_word(text[start - 1 : start], wanted[0]))
        ends_well = not (wanted[-1].isalnum() and _is_one_word(text[end : end + 1], wanted[-1]))
        if starts_well and (ends_well or _is_korean_ending(text[end : end + 4])):
            return True
        start = text.find(wanted, start + 1)
    return False


def _is_one_word(neighbour: str, edge: str) -> bool:
    """Whether two characters join in a word. A change of script parts them, as in `TODO를`."""
    if _is_hangul(neighbour) or _is_hangul(edge):
        return _is_hangul(neighbour) and _is_hangul(edge)
    return (neighbour.isalnum() or neighbour == "_") and max(neighbour, edge) < _FIRST_UNSPACED


def _is_hangul(char: str) -> bool:
    return "가" <= char <= "힣"


def _is_korean_ending(rest: str) -> bool:
    """Whether only a particle follows: `로그를` is the word `로그`, and `로그인` is another."""
    ending = "".join(char if _is_hangul(char) else " " for char in rest).partition(" ")[0]
    return ending in _PARTICLES or ending.startswith(_ENDINGS)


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
        self._family = self.program.rstrip("0123456789.")
        self._start = self._subcommand_position()
        self._plain = [
            word
            for word, role in self.operands[self._start :]
            if role not in (_VALUE, _PROSE) or word[:1] == "+"
        ]
        self.is_listing = spellings.is_listing(self._family, self.flags, self._plain)
        self.flags_meant = spellings.flags_meant(self._family, self.flags, self._plain)
        self.only_looks = spellings.only_looks(self._family, words[1:], self.flags_meant, self._plain)
        if "--" in words:
            self.flags_meant.add("--")

    def readings(self) -> list[list[tuple[str, int]]]:
        """Its operands as they were typed, and in their other spellings."""
        before, rest = self.operands[: self._start], self.operands[self._start :]
        found = [self.operands]
        for names, replaced in spellings.subcommands_meant(self._family, self._plain):
            found.append([*before, *((name, _OPERAND) for name in names), *rest[replaced:]])
        if (self.program, *self._plain[:1]) == ("git", "push"):
            named = [*self._plain[:2], *map(spellings.branch_pushed_to, self._plain[2:])]
            found.append([*before, *((word, _EITHER) for word in named)])
        return found

    def _subcommand_position(self) -> int:
        """Where the first possible subcommand stands. In `git -c a=b push`, the setting is none."""
        for position, (word, role) in enumerate(self.operands):
            if role == _OPERAND or (role == _EITHER and word.replace("-", "").replace(":", "").isalnum()):
                return position
        return len(self.operands)

    def _add_flag(self, word: str) -> int:
        """Record a flag, and return what the next word may be."""
        flag, has_value, value = word.partition("=")
        if flag[1:].isalpha() and self.program not in _ONE_DASH:
            letters = self._letters(flag[1:])
            self.flags.update(f"-{letter}" for letter in letters)
            flag = f"-{flag[-1]}"
        else:
            self.flags.add(flag)
        is_prose = flag in _PROSE_FLAGS or (self.program, flag) == ("git", "-m")
        if has_value:
            self.operands.append((value, _PROSE if is_prose else _VALUE))
        if has_value or flag in _SWITCHES or flag.startswith("--no-"):
            return _OPERAND
        if is_prose:
            return _PROSE
        return _VALUE if flag in _VALUED else _EITHER

    def _letters(self, group: str) -> str:
        if self.program != "git":
            return group
        valued = _VALUED_IN_A_COMMIT if ("commit", _OPERAND) in self.operands[:4] else "m"
        return next((group[: at + 1] for at, letter in enumerate(group) if letter in valued), group)


class CommandPattern:
    """A program, its subcommands in order, and flags in any place."""

    def __init__(self, pattern: str) -> None:
        steps = split_line(pattern)
        self.words = (steps[0].synonyms or [steps[0].words])[0] if steps else []
        self.is_one_command = len(steps) == 1 and (
            bool(steps[0].typed) or not (steps[0].redirects or steps[0].reads or steps[0].here)
        )
        self._wanted = _Arguments(self.words or [""])
        if self.words[-1:] == ["--"] or self.words[-2:] == ["--", "*"]:
            self._wanted.flags.add("--")  # It is all that sets `git checkout --` apart from any checkout.

    @property
    def needles(self) -> tuple[str, str]:
        """Two texts that every matching line holds, once its quotes and backslashes are dropped."""
        wanted = self._wanted
        rest = [word for word, _ in wanted.operands] + [flag for flag in wanted.flags if len(flag) > 2]
        program = "" if "*" in wanted.program else wanted.program.rstrip("0123456789.")
        literals = [
            longest_literal(_bare(word))
            for word in rest
            if not {*word} & {*"'\"\\"} and not any(fits(word, each) for each in spellings.varying(program))
        ]
        return longest_literal(wanted.program), max(sorted(literals), key=len, default="")

    def matching(self, call: Call) -> list[str]:
        """The call's words from the matching program on; empty if it does not match."""
        if "-whatif" in map(str.lower, call.step.typed):
            return []
        return next((words for words in call.forms if self._matches(words, words is call.forms[-1])), [])

    def _matches(self, words: list[str], is_innermost: bool) -> bool:
        wanted, name = self._wanted, program_name(words[0])
        if not fits(wanted.program, name) and name.rstrip("0123456789.") != wanted.program:
            return False
        given = _Arguments(words)
        # In `sudo make --dry-run`, sudo runs in earnest.
        is_about_wrapper = not (is_innermost or wanted.operands or name in spellings.NODE_MANAGERS)
        if (given.only_looks or given.is_listing) and not wanted.only_looks and not is_about_wrapper:
            return False
        has_flags = all(any(fits(flag, each) for each in given.flags_meant) for flag in wanted.flags)
        depth = _SUBCOMMAND_DEPTHS.get(name, 1)
        return has_flags and any(_in_order(wanted.operands, each, depth) for each in given.readings())


def _in_order(wanted: list[tuple[str, int]], given: list[tuple[str, int]], depth: int) -> bool:
    """Whether the subcommands stand in order. The first `depth` come first: `git stash push` is no push."""
    values = [word for word, role in given if role in (_EITHER, _VALUE, _PROSE)]
    position = 0
    for word, role in wanted:
        # A flag's value may stand anywhere, as its flag may.
        if role in (_EITHER, _VALUE, _PROSE) and any(fits(word, value) for value in values):
            continue
        if word != "*":
            is_subcommand = role != _TRAILING and word.replace("-", "").replace(":", "").isalnum()
            position = _after(word, given, position, is_subcommand, depth > 0 and is_subcommand)
            if not position:
                return False
        depth = 0 if word == "*" else depth - 1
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
    """A pattern as in `.gitignore`: a bare name is at any depth, and a folder covers all that it holds."""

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
