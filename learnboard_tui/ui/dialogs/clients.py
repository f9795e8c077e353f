"""Opening the user's own client, to hand work over or to reflect, once they know where their text goes."""

from __future__ import annotations

import asyncio
from functools import partial

from rich.text import Text

from learnboard_tui.basics.client_opening import installed_clients, open_client
from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.errors import LearnboardError
from learnboard_tui.learn.reflect import offer
from learnboard_tui.learn.reflect.reading import backlog, typed_prompts
from learnboard_tui.project import Project
from learnboard_tui.sessions import handoff
from learnboard_tui.sessions.records import Session
from learnboard_tui.sessions.store import Sessions
from learnboard_tui.ui.dialogs.picker import Picker, PickerChoice, pick
from learnboard_tui.ui.host import Host
from learnboard_tui.ui.system.editor import with_terminal
from learnboard_tui.ui.text.prose import Paragraph, markdown, plain

_AFTERWARDS = "It proposes what you keep saying as lessons. Leave it to come back here and decide."


async def offer_handoff(board: Host, session: Session) -> None:
    clients, folder = _clients(board), handoff.folder_of(session)
    text = await asyncio.to_thread(lambda: handoff.handoff(Sessions(Project.find(folder)), session))
    prompt = handoff.opening_prompt(text)

    async def copy() -> None:
        board.copy(prompt)

    async def ask(client: str) -> None:
        name = PROFILES[client].title
        told = [
            Paragraph(handoff.disclosure(client)),
            Paragraph(Text.assemble("It opens in ", plain(folder, "code"), ". Leave it to come back here.")),
            Paragraph(),
            *markdown(text, "muted"),
        ]
        run = partial(_run, board, client, prompt, folder)
        await board.confirm(f"Hand this over to {name}?", told, f"open {name}", run)

    clients.sort(key=lambda name: name == session.client)
    choices = [PickerChoice(Text(PROFILES[name].title), partial(ask, name)) for name in clients]
    await board.open(Picker("Hand over to", [*choices, PickerChoice(Text("The clipboard"), copy)]))


async def offer_reflection(board: Host) -> None:
    clients, project = _clients(board), board.memories.project
    is_all_read = not (await asyncio.to_thread(backlog, project)).prompts
    if is_all_read and not await asyncio.to_thread(typed_prompts, project):
        board.flash("No prompt of yours has been read in this project yet.")
        return
    if not clients:
        raise LearnboardError('No client is on your PATH. Tell your agent "run learnboard reflect".')

    async def reflect(client: str) -> None:
        await _run(board, client, offer.opening_prompt(is_all_read), project.root)
        await board.update("loop", "backlog")
        await board.jump_to("waiting", "")

    async def ask(client: str) -> None:
        told = await asyncio.to_thread(offer.disclosure, project, client, is_all_read)
        title = "No prompt is new. Reflect on them all again?" if is_all_read else "Reflect on your prompts?"
        text = [*markdown(told), Paragraph(), Paragraph(_AFTERWARDS, tone="muted")]
        await board.confirm(title, text, f"open {PROFILES[client].title}", partial(reflect, client))

    used = (session.client for session in board.memories.history.by_id.values())
    last_used = next((name for name in used if name in clients), clients[0])
    choices = [PickerChoice(Text(PROFILES[name].title), partial(ask, name)) for name in clients]
    await pick(board, "Reflect with", choices, start=clients.index(last_used))


def _clients(board: Host) -> list[str]:
    if board.memories.project.is_sandbox:
        raise LearnboardError("The demo opens no real client.")
    return installed_clients()


async def _run(board: Host, client: str, prompt: str, folder: str) -> None:
    if status := with_terminal(board.app, partial(open_client, client, prompt, folder)):
        board.flash(f"{PROFILES[client].title} exited with {status}.")
