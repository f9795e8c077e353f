"""Clients' folders that a variable had moved where a hook ran, such as a second account's.

The hook imports this, so it is light.
"""

from __future__ import annotations

import os

from learnboard_tui.basics.clients import PROFILES, transcripts_folder
from learnboard_tui.basics.codec import digest
from learnboard_tui.basics.files import write_atomic
from learnboard_tui.basics.trust.state import read_small

_FOLDER = "accounts-1"


def note_folder(data_dir: str, client: str) -> str:
    """Remember where the client that runs us keeps its sessions, and give that place."""
    folder = transcripts_folder(client)
    places = {folder} - {transcripts_folder(client, os.path.expanduser("~"))}
    if client == "opencode" and os.environ.get("OPENCODE_DB"):
        places.add(folder := os.path.join(folder, os.environ["OPENCODE_DB"]))
    for place in places:
        if not os.path.exists(note := os.path.join(data_dir, _FOLDER, f"{client}-{digest(place)}")):
            write_atomic(note, os.fsencode(place), private=True)
    return folder


def noted_folders(data_dir: str) -> list[tuple[str, str]]:
    """The folders that hooks noted, each with its client."""
    folder = os.path.join(data_dir, _FOLDER)
    names = sorted(os.listdir(folder)) if data_dir and os.path.isdir(folder) else []
    noted = [(name.partition("-")[0], os.fsdecode(read_small(os.path.join(folder, name)))) for name in names]
    return [each for each in noted if each[0] in PROFILES and os.path.isabs(each[1]) and "\0" not in each[1]]
