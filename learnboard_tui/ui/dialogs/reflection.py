"""Starting a reflection in the user's own client, once they know where their text goes."""

from __future__ import annotations

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from learnboard_tui.basics.client_opening import installed_clients, open_client
from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.errors import LearnboardError
from learnboard_tui.learn.reflect.offer import disclosure, opening_prompt
from learnboard_tui.learn.reflect.reading import backlog, typed_prompts
from learnboard_tui.ui.dialogs.base import Confirm
from learnboard_tui.ui.dialogs.picker import Picker, PickerChoice
from learnboard_tui.ui.system.editor import with_terminal
from learnboard_tui.ui.text.prose import Paragraph, markdown

if TYPE_CHECKING:
    from learnboard_tui.ui.roles import Host

_AFTERWARDS = "It proposes what you keep saying as lessons. Leave it to come back here and decide."


async def offer_reflection(board: Host) -> None:
    project = board.memories.project
    if project.is_sandbox:
        raise LearnboardError("The demo opens no real client.")
    is_all_read = not (await asyncio.to_thread(backlog, project)).prompts
    if is_all_read and not await asyncio.to_thread(typed_prompts, project):
        board.flash("No prompt of yours has been read in this project yet.")
        return
    clients = installed_clients()
    if not clients:
        raise LearnboardError('No client is on your PATH. Tell your agent "run learnboard reflect".')
    ask = partial(_ask, board, everything=is_all_read)
    if len(clients) == 1:
        await ask(clients[0])
        return
    used = (session.client for session in board.memories.history.by_id.values())
    last_used = next((name for name in used if name in clients), clients[0])
    choices = [PickerChoice(Text(PROFILES[name].title), partial(ask, name)) for name in clients]
    await board.open(Picker("Reflect with", choices, start=clients.index(last_used)))


async def _ask(board: Host, client: str, *, everything: bool) -> None:
    project, name = board.memories.project, PROFILES[client].title

    async def reflect() -> None:
        status = with_terminal(
            board.app, partial(open_client, client, opening_prompt(everything), project.root)
        )
        await board.update("loop", "backlog")
        await board.show_review()
        if status:
            board.flash(f"{name} exited with {status}.")

    told = await asyncio.to_thread(disclosure, project, client, everything)
    title = "No prompt is new. Reflect on them all again?" if everything else "Reflect on your prompts?"
    text = [*markdown(told), Paragraph(), Paragraph(_AFTERWARDS, tone="muted")]
    await board.open(Confirm(title, text, f"open {name}", reflect))
