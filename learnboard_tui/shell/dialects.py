"""Which shell a command line is written for. The hook imports this, so it imports nothing."""

from __future__ import annotations


class PowerShellLine(str):
    """A line that PowerShell runs. It is the text as typed, so it can be shown and stored like any other."""


class CmdLine(str):
    """A line that cmd.exe runs."""
