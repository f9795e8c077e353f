"""The toolchain table, and which entry a command calls."""

from __future__ import annotations

from learnboard_tui.ledger.runs.builders import COMPILERS, CRASHES, LINTERS, SCRIPT, TASK_RUNNERS
from learnboard_tui.ledger.runs.runners import RUNNERS
from learnboard_tui.ledger.runs.toolchain import ANY, Toolchain

TOOLCHAINS = {each.name: each for each in (*RUNNERS, *COMPILERS, *LINTERS, *TASK_RUNNERS, SCRIPT, *CRASHES)}


def called_by(program: str, arguments: list[str]) -> tuple[Toolchain, list[str]] | None:
    """The toolchain that a command calls, and its arguments after the subcommand."""
    first = next((word for word in arguments if not word.startswith(("-", "+"))), "")
    for toolchain in TOOLCHAINS.values():
        for command in toolchain.commands:
            name, _, subcommand = command.partition(" ")
            if name != program:
                continue
            if not subcommand or (subcommand in arguments and f"{subcommand}=" in toolchain.chdir):
                return toolchain, arguments
            if subcommand == first or (subcommand.startswith("-") and subcommand in arguments):
                rest = list(arguments)
                rest.remove(subcommand)
                return toolchain, rest
    return None


def heard_in(output: str, toolchain: Toolchain) -> list[Toolchain]:
    """The toolchain itself, then those that it drives and that seem to speak in this output."""
    names = TOOLCHAINS if toolchain.drives == ANY else toolchain.drives
    driven = [TOOLCHAINS[name] for name in names if name != toolchain.name]
    return [toolchain, *(each for each in driven if any(hint in output for hint in each.hints))]
