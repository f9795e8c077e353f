import os
import time
from pathlib import Path

import pytest

from learnboard_tui.basics import cache
from learnboard_tui.ledger.storage.events import new_event
from learnboard_tui.ledger.storage.log import Log
from learnboard_tui.ledger.storage.log_watch import from_log
from learnboard_tui.project import Project


class Watched:
    def __init__(self, root):
        self.project = Project(root)
        self.log = Log(self.project.shared_dir)
        self.computed = 0

    def add(self, kind, **fields):
        self.log.append([new_event(kind, 1.0, **fields)])

    def add_bytes(self, data):
        with open(self.log.path, "ab") as file:
            file.write(data)

    def answer(self):
        def compute():
            self.computed += 1
            return self.computed

        return from_log(self.project, ("fail",), compute)


@pytest.fixture
def watched(root):
    return Watched(root)


def test_a_log_without_the_word_is_never_computed(watched):
    assert watched.answer() is None
    watched.add("edit", files=["fail.py"])
    assert watched.answer() is None


def test_an_answer_holds_until_the_word_comes_again(watched):
    watched.add("check", verdict="fail")
    assert watched.answer() == 1
    for _ in range(3):
        watched.add("edit", files=["a" * 40_000])
        assert watched.answer() == 1
    watched.add("check", verdict="fail")
    assert watched.answer() == 2


def test_a_line_that_is_still_being_written_is_seen_once_it_is_whole(watched):
    watched.add("edit", files=["a.py"])
    watched.add_bytes(b'{"v":1,"ts":1.0,"type":"check","verdict":"fa')
    before = watched.answer()
    watched.add_bytes(b'il"}\n')
    assert watched.answer() == before + 1


@pytest.mark.parametrize("line", [b'{"v":2,"ts":1.0,"type":"new"}\n', b'{"type": "attempt", "v": 1}\n'])
def test_a_line_in_another_form_is_left_to_the_index(watched, line):
    watched.add("edit", files=["a.py"])
    watched.add_bytes(line)
    assert watched.answer() == 1


def test_a_log_that_was_replaced_is_read_from_its_start(watched):
    watched.add("check", verdict="fail")
    assert watched.answer() == 1
    Path(watched.log.path).unlink()
    watched.add("edit", files=["a-name-that-makes-this-log-the-longer-one.py"])
    assert watched.answer() is None


def test_a_chore_is_due_once_a_day(tmp_path, monkeypatch):
    name, noon = os.fspath(tmp_path / "chore"), 20_000.5 * 86400
    due = []
    for now in (noon, noon + 3600, noon + 86400):
        monkeypatch.setattr(time, "time", lambda now=now: now)
        due.append(cache.is_first_today(name))
    assert due == [True, False, True]
