"""Keeping the briefing in a marked block of a file such as AGENTS.md, for agents without hooks."""

from __future__ import annotations

import os
import re

from learnboard_tui.basics.clients import PROFILES
from learnboard_tui.basics.files import is_inside, write_atomic
from learnboard_tui.basics.instruction_files import limit_of, loaded_by
from learnboard_tui.basics.trust.links import require_own_links
from learnboard_tui.errors import LearnboardError
from learnboard_tui.notebook.library import Library
from learnboard_tui.project import Project

BEGIN = "<!-- learnboard:begin (kept by `learnboard brief --write`; edits inside are replaced) -->"
END = "<!-- learnboard:end -->"

_MARKER_OR_FENCE = re.compile(
    rb"(?:(?<=[\r\n])|\A|(?<=\A\xef\xbb\xbf))"
    rb"(?: {0,3}(?P<fence>`{3,}+|~{3,}+)(?P<info>[^\r\n]*+)"
    rb"|<!-- learnboard:(?P<marker>begin|end)\b[^\r\n]*?-->)"
)
_MAX_BYTES = 50 << 20


def write_block(project: Project, path: str, text: str) -> bool:
    """Replace the block, or add one at the end. Every other byte stays. Returns whether the file changed."""
    _require_fit(project, path)
    for _ in range(5):
        old = _read(path)
        new = _with_block(old, text, path)
        if new == old:
            return False
        if _read(path) == old:  # An agent may be writing to the same file.
            write_atomic(path, new)
            return True
    raise LearnboardError(f"{path} keeps changing; try again.")


def unread_warnings(project: Project, path: str) -> list[str]:
    """A sentence for each client that loads the file, and stops before the end of its block."""
    markers = _markers(_read(path), path)
    return [
        " ".join(past_the_limit(project.root, client, path))
        for client in PROFILES
        if markers
        and 0 < limit_of(client, project.root) < markers[-1].end()
        and os.path.realpath(path) in loaded_by(client, project.root)
    ]


def past_the_limit(root: str, client: str, path: str) -> tuple[str, str]:
    """That a client loads only the start of a file, and what to do about it."""
    profile, name = PROFILES[client], os.path.basename(path)
    setting, _ = profile.instruction_limit or ("", 0)
    return (
        f"{profile.title} loads only the first {limit_of(client, root):,} bytes of {name}.",
        f"Shorten it, move what matters to its top, or raise `{setting}` in {profile.settings[0]}.",
    )


def _require_fit(project: Project, path: str) -> None:
    target, library = os.path.realpath(path), Library(project)
    if target in map(os.path.realpath, (library.path, *filter(os.path.isfile, library.watched_paths()))):
        raise LearnboardError(f"{path} is the notebook itself; name another file, such as AGENTS.md.")
    # A cloned repository could commit AGENTS.md as a link to a shell's start-up file, or to a git hook.
    trusted = is_inside(target, project.root) and target.lower().endswith((".md", ".markdown"))
    if os.path.islink(path) and not trusted:
        raise LearnboardError(f"{path} is a link to {target}; name that file itself if you mean it.")
    require_own_links(project.root, path)
    if not os.path.exists(target):
        return
    status = os.stat(target)
    if not os.path.isfile(target) or status.st_size > _MAX_BYTES:
        raise LearnboardError(f"{path} is not a text file of at most 50 MB; name another file.")
    if not status.st_mode & 0o222 or not os.access(target, os.W_OK):
        raise LearnboardError(f"{path} is read-only; make it writable.")


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""


def _with_block(old: bytes, text: str, path: str) -> bytes:
    try:
        old.decode()
    except UnicodeDecodeError:
        raise LearnboardError(f"{path} is not UTF-8 text, so it was left alone; save it as UTF-8.") from None
    if b"\0" in old:
        raise LearnboardError(f"{path} holds NUL bytes, so it was left alone; save it as plain UTF-8 text.")
    first_break = re.search(rb"\r\n|\n|\r", old)
    newline = first_break[0] if first_break else b"\n"
    block = f"{BEGIN}\n{text}\n{END}".encode(errors="replace").replace(b"\n", newline)
    markers = _markers(old, path)
    if not markers:
        ended = old.endswith((b"\n", b"\r"))
        gap = b"" if not old or old.endswith(newline * 2) else newline if ended else newline * 2
        return old + gap + block + newline
    if [marker["marker"] for marker in markers] != [b"begin", b"end"]:
        raise LearnboardError(
            f"{path} must have one learnboard:begin, then one learnboard:end; fix its markers."
        )
    return old[: markers[0].start()] + block + old[markers[1].end() :]


def _markers(data: bytes, path: str) -> list[re.Match[bytes]]:
    """Those outside code fences, where they would only be an example."""
    markers, fence = [], b""
    for found in _MARKER_OR_FENCE.finditer(data):
        if found["marker"]:
            if not fence:
                markers.append(found)
        elif not fence:
            fence = b"" if found["fence"][:1] == b"`" and b"`" in found["info"] else found["fence"]
        elif found["fence"].startswith(fence) and not found["info"].strip():
            fence = b""
    if fence and not markers:
        raise LearnboardError(f"{path} ends inside a code fence, which would swallow the block; close it.")
    return markers
