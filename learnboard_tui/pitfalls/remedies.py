"""Whether a command that worked is the same act as one that was refused, and its words if it is."""

from __future__ import annotations

from learnboard_tui.basics.codec import digest
from learnboard_tui.ledger.runs.names import kind_of_name
from learnboard_tui.pitfalls.calls import Call, is_assignment, within
from learnboard_tui.pitfalls.forms import FLAG, MODULE, PROGRAM, SCRIPT, SHAPE
from learnboard_tui.pitfalls.mistake import Mistake
from learnboard_tui.shell.posix import quote
from learnboard_tui.shell.wrappers import program_name

_LONGEST_FORM = 80
# Programs of other names that do one job. Nothing in a transcript can show that of any other pair.
_STAND_INS = (
    {"rg", "grep", "Select-String", "findstr"},
    {"fd", "fdfind"},
    {"python", "python3", "py"},
    {"docker", "podman"},
    {"mysql", "mariadb"},
    {"docker-compose", "compose"},
)


def form_that_worked(mistake: Mistake, refused: list[str], calls: list[Call], root: str) -> str:
    """The words to use instead, or "". `refused` has the digests of the refused call's words."""
    if mistake.form == SHAPE:
        return ""
    for call in calls:
        # Its words alone would not be all that made it work.
        is_prepared = call.has_own_path or is_assignment(call.step.words[0])
        is_in_other_folder = mistake.form == SCRIPT and within(root, call.directory) != mistake.directory
        if not call.words or not call.is_certain or call.is_guest or is_prepared or is_in_other_folder:
            continue
        words = _other_flags(mistake, refused, call) if mistake.form == FLAG else _other_start(mistake, call)
        form = " ".join(map(quote, words))
        if form and form != mistake.pattern and len(form) <= _LONGEST_FORM:
            return form
    return ""


def names_same_job(mistake: Mistake, word: str) -> bool:
    """`python3` for `python`, `type-check` for `typecheck`, `test` for `test:unit`."""
    if mistake.form in (PROGRAM, MODULE):
        name, other = mistake.word.rpartition("/")[2], word.rpartition("/")[2]
        is_variant = other in (name, f"{name}3", f"g{name}", f"{name}w")
        return is_variant or any({name, other} <= each for each in _STAND_INS)
    wanted, found = _parts(mistake.word), _parts(word)
    # `lint` does all that `lint:css` would, but `test` seldom runs `test:e2e`.
    is_wider = found == wanted[:1] and (kind_of_name(word) == "lint" or wanted == ["test", "unit"])
    # `migrate:db` is `db:migrate`, but `copy:a-b` is not `copy:b-a`.
    is_turned = word.split(":")[::-1] == mistake.word.split(":")
    return is_wider or is_turned or "".join(found) == "".join(wanted)


def _other_start(mistake: Mistake, call: Call) -> list[str]:
    """The same job started in another way: `mise exec -- go` for `go`, `bun` for `rtk bun`."""
    if call.only_looks and not names_same_job(mistake, call.words[0]):
        return []
    caller = mistake.caller.split() if mistake.form != MODULE else []
    for words in call.layers:
        for at, word in enumerate(words[: len(caller) + 2]):
            before = [program_name(words[0]), *words[1:at]]
            is_run = at == 0 or before[-len(caller) :] == caller or before[1:] == ["run"]
            is_run = is_run or f"{before[-1]}-{word}" == mistake.word
            if is_run and names_same_job(mistake, word):
                return call.words[: len(call.words) - len(words) + at + 1]
    return []


def _other_flags(mistake: Mistake, refused: list[str], call: Call) -> list[str]:
    """`cat -et` for `cat -A`: the same call, but for the refused flag. New flags keep their values."""
    caller = mistake.caller.split()
    words = next((each for each in call.layers if program_name(each[0]) == caller[0]), [])
    if not words or words[1 : len(caller)] != caller[1:]:
        return []
    dropped = set(refused) - set(map(digest, call.words))
    new = [at for at, word in enumerate(words) if digest(word) not in refused and word != "--"]
    if len(dropped) > mistake.word.count(" ") + 1:
        return []
    if not new:
        return [*caller, *(word for word in words if word[:1] == "-")] if dropped and call.only_looks else []
    start = new[0] if words[new[0]][:1] == "-" else new[0] - 1
    flags = words[start : new[-1] + 1]
    # A flag that names a file served only that one call.
    if not flags or flags[0][:1] != "-" or len(flags) > 3 or "/" in "".join(flags):
        return []
    # With another flag, a command that changes things may do something else.
    is_renamed = len(new) == 1 and _stem(flags[0]) == _stem(mistake.word)
    value = "".join(words[new[-1] + 1 :][:1])
    if flags[-1].startswith("--") and "=" not in flags[-1] and not is_renamed and value[:1].isalnum():
        flags += [] if "/" in value or "." in value else [value]
    return [*caller, *flags] if call.only_looks or is_renamed else []


def _stem(flag: str) -> str:
    return "".join(_parts(flag.replace("=", " ").split(" ")[0])).lower()


def _parts(name: str) -> list[str]:
    return [part.removesuffix("s") for part in name.replace(":", "-").replace("_", "-").split("-") if part]
