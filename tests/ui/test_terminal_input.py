"""What terminals really send, and their going away."""

import os
import select
import subprocess
import sys
import time
from pathlib import Path

import pytest

from learnboard_tui.project import Project

if sys.platform == "win32":
    pytest.skip("needs a pseudo-terminal", allow_module_level=True)

from learnboard_tui.ui.system.terminal import InputReader


def typed(*chunks):
    reader = InputReader()
    return "".join(event.character for chunk in chunks for event in reader.feed(chunk))


@pytest.mark.parametrize(
    "noise", [b"\x1b[MC\x98\x2a", b"\x1b[M \xc3\xa9", b"\x1b[99999999u", b"\x1b[97;1:3u"], ids=repr
)
def test_what_makes_no_sense_is_dropped_and_the_next_keys_arrive(noise):
    assert typed(b"a" + noise, b"\x1b[98ubc") == "abbc"


def test_a_stray_byte_shows_as_such_and_a_character_may_come_in_two_reads():
    assert typed(b"a\xff", "한".encode()[:1], "한".encode()[1:]) == "a\ufffd한"


@pytest.mark.slow
def test_a_long_commit_is_text_and_a_lost_terminal_ends_the_board_with_that_text_kept(file, root):
    ours, theirs = os.openpty()
    board = subprocess.Popen(
        ["learnboard"], cwd=root, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    )
    os.close(theirs)

    def read_until(text):
        seen, deadline = b"", time.monotonic() + 60
        while text.encode() not in seen:
            assert time.monotonic() < deadline, seen
            seen += os.read(ours, 65536) if select.select([ours], [], [], 0.1)[0] else b""
        return seen

    try:
        assert b"\x1b[>1u" in read_until("Freeze")
        os.write(ours, "a데이터베이스연결".encode())
        read_until("결")
        os.close(ours)
        board.wait(30)
    finally:
        board.kill()
    assert "데이터베이스연결" in Path(Project(root).data_dir, "unsaved.txt").read_text(encoding="utf-8")
