"""Looking through a `.learnboard` folder that has no current mark, and acting on what is found."""

from __future__ import annotations

import os

from learnboard_tui.basics import codec
from learnboard_tui.basics.files import FileLock, discard, replace, when_free, write_atomic, write_beside
from learnboard_tui.basics.trust import origin, state, upgrade

_IGNORE = ".gitignore"
_MAY_BE_COMMITTED = (b"!config.toml", b"!rules.toml", b"!.gitignore")


def settle(folder: str, top: str, git_dir: str | None) -> str:
    """The folder for private files. The verdict is kept where the disk allows."""
    # Taken first, so that a pull during the inspection leaves the mark outdated.
    mark = state.mark_text(folder, git_dir)
    tracked = origin.tracked_entries(folder, top, git_dir)
    own, foreign = _sort(folder, git_dir, tracked)
    place = os.path.join(folder, state.APART + _token()) if foreign else folder
    try:
        if foreign:
            _move_apart(folder, place, own, tracked)
        elif ignore := state.read_small(os.path.join(folder, _IGNORE)):
            if ignore == upgrade.OLD_GITIGNORE and _IGNORE not in tracked:
                write_atomic(os.path.join(folder, _IGNORE), state.GITIGNORE, private=True, durable=False)
            _write_mark(folder, mark)
    except OSError:
        pass
    return place


def prepare(folder: str) -> None:
    """Make a folder that git ignores, and mark it if all that it will hold is ours."""
    os.makedirs(folder, mode=0o700, exist_ok=True)
    is_new = not private_names(folder)
    ignore = b"*\n" if state.is_apart(folder) else state.GITIGNORE
    write_atomic(os.path.join(folder, _IGNORE), ignore, private=True, durable=False)
    if is_new and not state.is_apart(folder):
        _write_mark(folder, state.mark_text(folder, None))


def unread_names(apart: str) -> list[str]:
    """What lies beside a folder that was set apart, and is not used."""
    folder = os.path.dirname(apart)
    names = [name for name in private_names(folder) if name != os.path.basename(apart)]
    return names if _hides_state(folder) else [*names, _IGNORE]


def is_marked(folder: str) -> bool:
    """Whether it is a real folder that bears our mark."""
    if os.path.islink(folder) or not os.path.isdir(folder):
        return False
    return any(_is_our_mark(folder, name) for name in os.listdir(folder) if name.startswith(state.MARK))


def _sort(folder: str, git_dir: str | None, tracked: set[str]) -> tuple[list[str], list[str]]:
    """The names of our own entries, and of the foreign ones."""
    marks = [name for name in os.listdir(folder) if name.startswith(state.MARK)]
    has_mark = is_marked(folder)
    # A mark that git brought says nothing about the files that git did not bring.
    is_anothers = not has_mark and any(name.lower() not in tracked for name in marks)
    own, foreign = list[str](), list[str]()
    for name in private_names(folder):
        try:
            status = os.lstat(os.path.join(folder, name))
        except FileNotFoundError:
            continue
        if "*" in tracked or is_anothers:
            is_ours = False
        elif git_dir and name.lower() in tracked:
            is_ours = origin.is_closed(status) and origin.git_writes_open_files(git_dir)
            is_ours = is_ours and (has_mark or not origin.was_unpacked(status))
        else:
            is_ours = has_mark or upgrade.seems_written_here(status, in_repository=git_dir is not None)
        (own if is_ours else foreign).append(name)
    if not has_mark and any(name.lower() not in tracked for name in foreign):
        own, foreign = [], own + foreign  # One archive brought them all.
    if not _hides_state(folder) and (_IGNORE in tracked or not own):
        foreign.append(_IGNORE)
    return own, foreign


def _is_our_mark(folder: str, name: str) -> bool:
    """Whether a mark bears our token, or was written in this very folder under another home."""
    if name == state.MARK + state.user_token() != state.MARK:
        return True
    path = os.path.join(folder, name)
    place = state.read_small(path).split()[1:2]
    return place == [b"%d" % os.stat(folder).st_ino] and not origin.was_unpacked(os.lstat(path))


def private_names(folder: str) -> list[str]:
    """The names of the state in a folder. Settings, rules and notes are people's files, and not state."""
    return sorted(
        name
        for name in os.listdir(folder)
        if not name.endswith((".toml", ".md", ".tmp", ".DS_Store"))
        and not name.startswith((".git", state.MARK))
    )


def _hides_state(folder: str) -> bool:
    """Whether the folder's ignore file keeps all private files from git, or is yet to be written."""
    path = os.path.join(folder, _IGNORE)
    if not os.path.lexists(path):
        return True
    text = state.read_small(path)
    lines = text.splitlines()
    exceptions = [line for line in lines if line.startswith(b"!") and line not in _MAY_BE_COMMITTED]
    return b"*" in text.replace(b"\r\n", b"\n").split(b"\n") and not exceptions and len(text) < 4096


def _move_apart(folder: str, apart: str, own: list[str], tracked: set[str]) -> None:
    """Move our files into a folder apart, which appears whole. No file that git tracks is changed."""
    # Named by the token, so that a move that was killed is finished by the next call.
    staging = f"{apart}.tmp"
    prepare(staging)
    with FileLock(os.path.join(staging, "move.lock"), 2.0):
        for name in [] if os.path.isdir(apart) else own:
            source, target = os.path.join(folder, name), os.path.join(staging, name)
            if name.lower() in tracked:
                with open(source, "rb") as file:
                    write_atomic(target, file.read(), private=True)
            elif os.path.lexists(source):
                replace(source, target)
    when_free(apart, lambda: os.rename(staging, apart))
    if (mark := state.MARK + _token()) not in tracked:
        os.unlink(os.path.join(folder, mark))  # A foreign ignore file may not hide it.


def _write_mark(folder: str, text: bytes) -> None:
    write_atomic(os.path.join(folder, state.MARK + _token()), text, private=True, durable=False)


def _token() -> str:
    """The user's token, made on first use. Without a home to keep it in, a hash of the home's path."""
    if token := state.user_token():
        return token
    path = state.token_file()
    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        temporary = write_beside(path, os.urandom(8).hex().encode(), 0o600)
        try:
            os.link(temporary, path)  # Of two first calls, one wins.
        except OSError:
            if not state.user_token():
                os.replace(temporary, path)
        if os.path.exists(temporary):
            discard(temporary)
    except OSError:
        pass
    return state.user_token() or codec.digest(path)
