"""Failures that are the machine's, and say nothing of the code."""

from __future__ import annotations

import re

_MACHINE_TROUBLE = (
    "no space left on device|enospc|too many open files|emfile:|cannot allocate memory|out of memory"
    "|outofmemoryerror|address already in use|eaddrinuse|connection refused|econnrefused|getaddrinfo "
    "|could not resolve host|name resolution|name or service not known|network is unreachable|no such host"
    "|unknownhostexception|could not connect to server|connect to the docker daemon|killed signal|etimedout"
    "|connectionrefused|err_connection_refused|nodename nor servname|read-only file system"
    "|operation not permitted"
)
_CANNOT_RUN = (
    r"(?m)(?:command not found|: not found|\] (?:Error 1(?:2[4-7]|3[07]|43)|Killed|Terminated|Interrupt))$"
)
_COVERAGE_GATE = (
    r"Required test coverage of \S+ not reached|Coverage failure: |coverage threshold.* not met"
    r"|Coverage for .* does not meet|below the expected minimum coverage"
    r"|Coverage (?:checks have|threshold) not"
)


def names_trouble(text: str) -> bool:
    lowered = text.lower()
    return any(phrase in lowered for phrase in _MACHINE_TROUBLE.split("|"))


def cannot_run(text: str) -> bool:
    """Whether a program was missing or was killed."""
    return ("not found" in text or "] " in text) and re.search(_CANNOT_RUN, text) is not None


def is_sandboxed(text: str) -> bool:
    """A sandbox refuses sockets and caches, and tests then fail with errors of all kinds."""
    return "peration not permitted" in text


def misses_coverage(text: str) -> bool:
    """Whether a coverage gate failed. The tests may have passed, but the check did not."""
    return "overage" in text and re.search(_COVERAGE_GATE, text) is not None
