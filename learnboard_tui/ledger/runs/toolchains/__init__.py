"""The toolchain table, and which entry a command calls."""

from __future__ import annotations

from learnboard_tui.ledger.runs.toolchain import ANY, Toolchain
from learnboard_tui.ledger.runs.toolchains import javascript, managed, native, python, scripting, tasks

TOOLCHAINS = {
    each.name: each
    for part in (python, javascript, native, managed, scripting, tasks)
    for each in part.TOOLCHAINS
}


def called_by(program: str, arguments: list[str]) -> tuple[Toolchain, str, list[str]] | None:
    """The toolchain, which of its commands this is, and the arguments after the subcommand."""
    first = next((word for word in arguments if not word.startswith(("-", "+"))), "")
    for toolchain in TOOLCHAINS.values():
        for command in toolchain.commands:
            name, _, subcommand = command.partition(" ")
            if name != program:
                continue
            if not subcommand or (subcommand in arguments and f"{subcommand}=" in toolchain.chdir):
                return toolchain, command, arguments
            if subcommand == first or (subcommand.startswith("-") and subcommand in arguments):
                rest = list(arguments)
                rest.remove(subcommand)
                return toolchain, command, rest
    return None


def heard_in(output: str, toolchain: Toolchain) -> list[Toolchain]:
    """The toolchain itself, then those that it drives and that seem to speak in this output."""
    names = TOOLCHAINS if toolchain.drives == ANY else toolchain.drives
    driven = [TOOLCHAINS[name] for name in names if name != toolchain.name]
    driven.sort(key=lambda each: each.kind != "test")
    return [toolchain, *(each for each in driven if any(hint in output for hint in each.hints))]
