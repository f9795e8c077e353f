"""Keeping private files through `git clean` and `git stash --all`.

Each has a second name, a hard link, in a spare folder inside git's own folder, which git neither cleans
nor commits. Both folders hold the same random seal. While they do, the spare follows the private folder,
deletions included. A private folder without the seal was swept, and gets its files back.

To have a new file kept, put it in the private folder, and pass it to `project.keep` after each change.
"""

from __future__ import annotations

import os
import stat

from learnboard_tui.basics import jsonl
from learnboard_tui.basics.files import FileLock, erase, is_inside, replace, stamp, write_atomic
from learnboard_tui.basics.folders import STATE_FOLDER, find_git, upward, user_dir
from learnboard_tui.basics.trust import inspection, state
from learnboard_tui.errors import LearnboardError

_SEAL = "seal-1"
_PASSING = (_SEAL, "scratch", "ledger-index.db", "hook-", state.APART)
"""How the names start of what is made anew when it is missing."""
_NEW = "link.tmp"
_LOCK_SECONDS = 2.0


def keep(path: str) -> None:
    """Make the private folder around `path` and its spare agree. What fails is left to the next call."""
    folder = next((each for each in upward(path) if os.path.basename(each) == STATE_FOLDER), "")
    if not folder or is_inside(user_dir("data"), folder):
        return
    apart = os.path.join(folder, state.APART + state.user_token())
    own = apart if os.path.isdir(apart) else folder
    spare = state.spare_folder(folder, *find_git(os.path.dirname(folder)))
    if not spare or os.path.islink(folder) or not (os.path.isdir(spare) or _kept_files(own)):
        return
    if not os.path.isfile(os.path.join(os.path.dirname(spare), "HEAD")):
        return  # An archive's `.git` could name any folder.
    try:
        with FileLock(f"{spare}.lock", _LOCK_SECONDS):
            _agree(own, spare)
    except (OSError, LearnboardError):
        return


def let_go(root: str) -> None:
    """Drop the spare, so that deleting the project's `.learnboard` is final."""
    folder = os.path.join(root, STATE_FOLDER)
    spare = state.spare_folder(folder, *find_git(root))
    if spare and not os.path.exists(os.path.join(spare, state.STASHED)):
        _remove_all(spare)
        _remove_all(f"{spare}.lock")


def is_stashed(folder: str, spare: str, common_dir: str) -> bool:
    """Whether a stash holds the private folder. Git would refuse to pop it over files that we put back."""
    seal = _seal_of(spare)
    places = (folder, os.path.join(folder, state.APART + state.user_token()))
    if not seal or seal in map(_seal_of, places) or not inspection.is_marked(spare):
        return False
    lists = [stamp(os.path.join(common_dir, name)) for name in ("logs/refs/stash", "reftable/tables.list")]
    note, asked = os.path.join(spare, state.STASHED), repr(lists).encode()
    if state.read_small(note) == asked:
        return True
    if not any(lists) or not _is_in_a_stash(os.path.dirname(folder), seal.partition(b" ")[0].decode()):
        return False
    from contextlib import suppress

    with suppress(OSError):
        write_atomic(note, asked, private=True, durable=False)
    return True


def _is_in_a_stash(root: str, text: str) -> bool:
    from learnboard_tui.basics.git import ask_git

    stashes = ask_git(root, "log", "--walk-reflogs", "--format=%P", "refs/stash", timeout=2) or b""
    # A stash's third parent holds the untracked files.
    commits = [commit for line in stashes.decode().splitlines() for commit in line.split()[2:]]
    seals = f"{STATE_FOLDER}/*{_SEAL}"
    return bool(commits and ask_git(root, "grep", "-l", "-F", "-e", text, *commits, "--", seals, timeout=2))


def _agree(own: str, spare: str) -> None:
    if not inspection.is_marked(spare):
        _remove_all(spare)  # It came with an archive.
        inspection.prepare(spare)
    for folder in (own, spare):
        _remove_all(os.path.join(folder, _NEW))
    seal = _seal_of(spare)
    is_sealed = seal == _seal_of(own) and seal.endswith(f" {os.path.basename(own)}".encode())
    was_stashed = os.path.exists(os.path.join(spare, state.STASHED))
    if is_sealed and was_stashed:
        _mirror(spare, own)  # A stash brought back how it was, and work has gone on in the spare.
    elif seal and not is_sealed:
        _bring_back(spare, own)
    if was_stashed:
        for name in os.listdir(spare):
            if name.startswith(_PASSING) and name != _SEAL:
                _remove_all(os.path.join(spare, name))
    if was_stashed or not is_sealed:
        _seal(own, spare)
    _mirror(own, spare)


def _seal(own: str, spare: str) -> None:
    """Give both folders a new seal, so that an old stash is not taken for the present files."""
    if os.path.lexists(os.path.join(own, ".gitignore")):
        seal = f"{os.urandom(8).hex()} {os.path.basename(own)}".encode()
        for folder in (spare, own):
            write_atomic(os.path.join(folder, _SEAL), seal, private=True, durable=False)


def _seal_of(folder: str) -> bytes:
    return state.read_small(os.path.join(folder, _SEAL))


def _bring_back(spare: str, own: str) -> None:
    names = _kept_files(spare)
    if names and not os.path.lexists(os.path.join(own, ".gitignore")):
        inspection.prepare(own)
    present = _kept_files(own)
    for name in names:
        if name not in present:
            write_atomic(os.path.join(own, state.SWEPT), b"", private=True, durable=False)
            _link(spare, own, name)
        elif name.endswith(".jsonl") and not _is_same(names[name], present[name]):
            _join_logs(os.path.join(spare, name), os.path.join(own, name))
            _link(spare, own, name)


def _join_logs(older: str, newer: str) -> None:
    """Append to the older log what a running program wrote after it began the log anew."""
    known = jsonl.last_bytes(older, 1 << 30).splitlines(keepends=True)
    seen = set(known)
    added = [line for line in jsonl.last_bytes(newer, 1 << 30).splitlines(keepends=True) if line not in seen]
    jsonl.append_lines(older, b"".join(added))


def _mirror(source: str, target: str) -> None:
    wanted, present = _kept_files(source), _kept_files(target)
    for name, status in wanted.items():
        if name not in present or not _is_same(status, present[name]):
            _link(source, target, name)
        elif status.st_nlink == 1:
            _link(source, target, name, may_copy=False)
    # A clean that is under way takes the seal too.
    if _seal_of(source):
        for name in present.keys() - wanted.keys():
            erase(os.path.join(target, name))


def _is_same(one: os.stat_result, other: os.stat_result) -> bool:
    return (one.st_size, one.st_mtime_ns) == (other.st_size, other.st_mtime_ns)


def _link(source: str, target: str, name: str, *, may_copy: bool = True) -> None:
    """Link a file from one folder into the other, or copy it where no hard link can be made."""
    original, path = os.path.join(source, name), os.path.join(target, name)
    folder, temporary = os.path.dirname(path), os.path.join(target, _NEW)
    if os.path.realpath(folder) != folder:
        raise LearnboardError(f"{folder} is behind a link.")
    os.makedirs(folder, mode=0o700, exist_ok=True)
    # Windows cannot rename a file that is open, so a first link is made in place.
    made = temporary if os.path.lexists(path) else path
    try:
        os.link(original, made)
    except OSError:
        if not may_copy:
            return
        import shutil

        made = shutil.copy2(original, temporary)
    os.chmod(made, 0o600)  # What a stash brings back is open to all.
    if made == temporary:
        replace(temporary, path, _LOCK_SECONDS)


def _kept_files(folder: str) -> dict[str, os.stat_result]:
    """The files worth keeping, by their paths in the folder. No link is followed."""
    found = {}
    names = inspection.private_names(folder) if os.path.isdir(folder) else []
    ahead = [name for name in names if not name.startswith(_PASSING)]
    while ahead:
        name = ahead.pop()
        path = os.path.join(folder, name)
        try:
            status = os.lstat(path)
            if stat.S_ISDIR(status.st_mode):
                ahead += [os.path.join(name, inner) for inner in os.listdir(path)]
            elif stat.S_ISREG(status.st_mode) and not name.endswith((".lock", ".tmp")):
                found[name] = status
        except FileNotFoundError:
            continue
    return found


def _remove_all(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        import shutil

        shutil.rmtree(path)
    elif os.path.lexists(path):
        erase(path)
