"""Handing a session's work to a client, once the user has seen the text and where it goes."""

from __future__ import annotations

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from learnboard_tui.basics.client_opening import installed_clients, open_client
from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.errors import LearnboardError
from learnboard_tui.project import Project
from learnboard_tui.sessions.handoff import disclosure, folder_of, handoff, opening_prompt
from learnboard_tui.sessions.store import Sessions
from learnboard_tui.ui.dialogs.base import Confirm
from learnboard_tui.ui.dialogs.picker import Picker, PickerChoice
from learnboard_tui.ui.system.editor import with_terminal
from learnboard_tui.ui.text.prose import Paragraph, markdown, plain

if TYPE_CHECKING:
    from learnboard_tui.sessions.records import Session
    from learnboard_tui.ui.roles import Host


async def offer_handoff(board: Host, session: Session) -> None:
    if board.memories.project.is_sandbox:
        raise LearnboardError("The demo opens no real client.")
    folder = folder_of(session)
    text = await asyncio.to_thread(lambda: handoff(Sessions(Project.find(folder)), session))

    async def copy() -> None:
        board.copy(opening_prompt(text))

    choices = [
        PickerChoice(Text(PROFILES[name].title), partial(_ask, board, name, text, folder))
        for name in sorted(installed_clients(), key=lambda name: name == session.client)
    ]
    await board.open(Picker("Hand over to", [*choices, PickerChoice(Text("The clipboard"), copy)]))


async def _ask(board: Host, client: str, text: str, folder: str) -> None:
    name = PROFILES[client].title

    async def hand_over() -> None:
        if status := with_terminal(board.app, partial(open_client, client, opening_prompt(text), folder)):
            board.flash(f"{name} exited with {status}.")

    told = [
        Paragraph(disclosure(client)),
        Paragraph(Text.assemble("It opens in ", plain(folder, "code"), ". Leave it to come back here.")),
        Paragraph(),
        *markdown(text, "muted"),
    ]
    await board.open(Confirm(f"Hand this over to {name}?", told, f"open {name}", hand_over))
