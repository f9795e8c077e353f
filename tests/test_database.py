import sqlite3
from contextlib import closing

import pytest

from learnboard_tui.basics import database


def mode_of(db):
    return db.execute("PRAGMA journal_mode").fetchone()[0]


@pytest.fixture
def path(tmp_path):
    return str(tmp_path / "a #1% 한.db")


def test_a_file_in_wal_mode_leaves_it_once_no_other_program_has_it_open(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as old:
        old.executescript(
            "PRAGMA journal_mode = WAL; CREATE TABLE notes (text); INSERT INTO notes VALUES (1)"
        )
        with closing(database.connect(path, 5)) as db:
            db.execute("INSERT INTO notes VALUES (2)")
            assert not database.may_stay_open(db)
    with closing(database.connect(path, 5)) as db:
        assert (mode_of(db), database.may_stay_open(db)) == ("delete", True)
        assert db.execute("SELECT text FROM notes").fetchall() == [(1,), (2,)]


def test_a_large_write_does_not_shut_readers_out(path):
    with closing(database.connect(path, 0)) as writer:
        writer.executescript("CREATE TABLE notes (text); PRAGMA cache_size = 10; BEGIN IMMEDIATE")
        writer.executemany("INSERT INTO notes VALUES (?)", [("x" * 4000,)] * 1000)
        with closing(database.connect(path, 0)) as reader:
            assert reader.execute("SELECT count(*) FROM notes").fetchone() == (0,)
