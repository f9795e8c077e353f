"""What the person is told before an agent reads their words."""

from __future__ import annotations

from learnboard_tui.basics.client_opening import installed_clients
from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.learn.reflect.reading import Backlog, backlog, typed_prompts
from learnboard_tui.learn.reflect.wording import words
from learnboard_tui.project import Project


def opening_prompt(everything: bool = False) -> str:
    return words("opening", flags=" --all" if everything else "")


def invitation(size: Backlog) -> str:
    client = next(iter(installed_clients()), "CLIENT")
    return (
        f"Your agent can find what you keep saying, in {size} ({_cost(size)}).\n"
        f'Tell it "run learnboard reflect", or run `learnboard reflect --with {client}`.'
    )


def disclosure(project: Project, client: str, everything: bool = False) -> str:
    size = Backlog.of(typed_prompts(project)) if everything else backlog(project)
    return (
        f"{PROFILES[client].title} will read {size} ({_cost(size)}) and the instruction files. That text goes"
        " to its provider, with secrets masked, and includes what you typed in other clients."
    )


def _cost(size: Backlog) -> str:
    return f"about {max(round(size.tokens, -3), 1000):,} tokens"
