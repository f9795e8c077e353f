"""Whether a command that worked is another try at one that was refused, and what was changed."""

from __future__ import annotations

from learnboard_tui.basics.codec import digest
from learnboard_tui.pitfalls.calls import READERS, Call
from learnboard_tui.pitfalls.mistake import FLAG, MODULE, PROGRAM, SHAPE, Mistake
from learnboard_tui.shell.posix import quote
from learnboard_tui.shell.wrappers import program_name

_LONGEST_FORM = 80


def operands_of(calls: list[Call]) -> list[str]:
    """What a line works on. Two tries at one thing share some of it."""
    words = (word for call in calls if call.words[:1] != ["cd"] for word in call.words[1:])
    return [word for word in words if word[:1] != "-" and 2 < len(word) < 300][:20]


def form_that_worked(mistake: Mistake, refused: list[str], operands: list[str], calls: list[Call]) -> str:
    """The words to use instead, or "". The `refused` call's words and its line's `operands` are digests."""
    if mistake.form == SHAPE:
        return ""
    is_related = not set(operands).isdisjoint(map(digest, operands_of(calls)))
    for call in calls:
        if not call.words or call.step.joiner == "||":
            continue
        if mistake.form == FLAG:
            words = _other_flags(mistake, refused, call) if is_related or not operands else []
        else:
            words = _other_start(mistake, refused, call.words) or _other_name(mistake, call.words)
        form = " ".join(map(quote, words))
        if form and form != mistake.pattern and len(form) <= _LONGEST_FORM:
            return form
    return ""


def _other_flags(mistake: Mistake, refused: list[str], call: Call) -> list[str]:
    """`cat -et` for `cat -A`."""
    caller = mistake.caller.split()
    known = (*refused, digest("--"))
    for words in call.layers:
        if [program_name(words[0]), *words[1 : len(caller)]] == caller:
            if new := [word for word in words if word[:1] == "-" and digest(word) not in known]:
                # A flag that names a file served only that one call.
                return [*caller, *new] if len(new) <= 2 and "/" not in "".join(new) else []
            has_fewer = set(map(digest, words)) < set(refused) and len(refused) - len(words) <= 2
            if mistake.word[0] == "-" and has_fewer:
                return [*caller, *(word for word in words if word[:1] == "-")]
    return []


def _other_start(mistake: Mistake, refused: list[str], words: list[str]) -> list[str]:
    """The same arguments behind other words: `python3` for `python`, `bun` for `rtk bun`."""
    if digest(mistake.word) not in refused:
        return []
    rest = refused[refused.index(digest(mistake.word)) + 1 :]
    start = words[: len(words) - len(rest)]
    if rest and start and list(map(digest, words[len(start) :])) == rest and len(start) <= 5:
        # A subcommand or script is replaced within its program, or given to another.
        is_same_job = digest(start[0]) == refused[0] or mistake.word in start or _is_stand_in(mistake, start)
        return start if is_same_job else []
    return []


def _is_stand_in(mistake: Mistake, start: list[str]) -> bool:
    """One other program, such as `grep` for `rg`. Looking at the file is no way to run it."""
    return mistake.form == PROGRAM and len(start) == 1 and start[0] not in (*READERS, "ls", "echo", "rm")


def _other_name(mistake: Mistake, words: list[str]) -> list[str]:
    """A like name: `npm run test` for `npm run test:unit`, `mise exec -- go` for `go`."""
    if words[0] in (
        "which",
        "command",
        "type",
        "echo",
        "grep",
        "rg",
        "ls",
        "cat",
        "find",
        "brew",
        "git",
        "man",
    ):
        return []
    if {"install", "add", "--help", "help"} & set(words):
        return []
    for at, word in enumerate(words[:5]):
        if mistake.form in (PROGRAM, MODULE):
            name = word.rpartition("/")[2]
            is_launched = at == 0 or words[at - 1] in ("--", "run", "exec", "-m", "npx", "bunx", "uvx")
            if is_launched and name in (mistake.word, f"{mistake.word}3", f"g{mistake.word}"):
                return words[: at + 1]
        elif _parts(word) & _parts(mistake.word) and "/" not in word and word[0] != "-":
            return words[: at + 1]
    return []


def _parts(name: str) -> set[str]:
    parts = name.replace(":", "-").replace("_", "-").split("-")
    return {part.removesuffix("s") for part in (*parts, "".join(parts)) if part}
