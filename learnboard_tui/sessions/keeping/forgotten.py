"""The sessions that the user forgot. The list is with the user's data, so it outlives the index."""

from __future__ import annotations

import os

from learnboard_tui.basics.decoding import text_of
from learnboard_tui.basics.files import FileLock, discard, write_atomic
from learnboard_tui.basics.jsonl import last_bytes
from learnboard_tui.errors import LearnboardError

_MOST_BYTES = 1 << 30


def list_path(data_dir: str) -> str:
    return os.path.join(data_dir, "forgotten-sessions-1.txt")


class Forgotten:
    """The list of ids, and a file of each session's steps' keys, which stands in for a damaged list."""

    def __init__(self, data_dir: str) -> None:
        self._list = list_path(data_dir)
        self._folder = os.path.join(data_dir, "forgotten-steps-1")
        self.problem = ""
        self.ids = self._read()

    def add(self, steps_by_session: dict[str, list[int]]) -> None:
        for session, keys in steps_by_session.items():
            write_atomic(self._file(session), " ".join(map(str, keys)).encode(), private=True)
        with FileLock(f"{self._list}.lock"):
            self.ids = self._read() | steps_by_session.keys()
            write_atomic(self._list, "".join(f"{each}\n" for each in sorted(self.ids)).encode(), private=True)

    def back_up(self) -> None:
        """Give each listed session its file, and take it from those that were brought back."""
        if (backed_up := self._backed_up()) != self.ids:
            for session in self.ids - backed_up:
                write_atomic(self._file(session), b"", private=True)
            for session in backed_up - self.ids:
                discard(self._file(session))

    def steps(self) -> set[int]:
        """The keys of the forgotten steps, by which one is known in a session that copied it."""
        files = [self._file(each) for each in self.ids & self._backed_up()]
        words = (word for file in files for word in last_bytes(file, _MOST_BYTES).split())
        return {int(word) for word in words if word.removeprefix(b"-").isdigit()}

    def _read(self) -> set[str]:
        try:
            with open(self._list, "rb") as file:
                data = file.read()
        except FileNotFoundError:
            return set()
        except OSError as error:
            return self._despite(f"cannot be read ({error.strerror})", set())
        lines = {line.strip() for line in text_of(data).splitlines()} - {""}
        ids = {line for line in lines if line.isprintable() and "\ufffd" not in line and len(line) < 200}
        return ids if ids == lines else self._despite("is damaged", ids)

    def _despite(self, trouble: str, readable: set[str]) -> set[str]:
        self.problem = f"The list of forgotten sessions in {self._list} {trouble}"
        if not os.path.isdir(self._folder):
            raise LearnboardError(f"{self.problem}, so no session is shown; mend or delete it.")
        self.problem += ", so its copy is in use; mend it."
        return readable | self._backed_up()

    def _backed_up(self) -> set[str]:
        if not os.path.isdir(self._folder):
            return set()
        from urllib.parse import unquote

        return {
            unquote(name.removesuffix(".keys")) for name in os.listdir(self._folder) if name.endswith(".keys")
        }

    def _file(self, session: str) -> str:
        from urllib.parse import quote

        return os.path.join(self._folder, f"{quote(session, safe='')[:240]}.keys")
