"""`facts` runs a test against each store. It goes by keyword unless a call asks for the model."""

import os
import uuid
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from learnboard_tui.memory.facts import Facts
from learnboard_tui.project import Project

SERVER = os.environ.get("LEARNBOARD_TEST_DATABASE_URL")
LONG = bool(os.environ.get("LEARNBOARD_LONG_TESTS"))
NO_SERVER = "no PostgreSQL: set LEARNBOARD_TEST_DATABASE_URL, for example to $(bash .ci/postgres start)"
DAY = 86400
TOKEN = "ghp_" + "a1B2" * 9

only_sqlite = pytest.mark.parametrize("store", ["sqlite"], indirect=True)
only_postgres = pytest.mark.parametrize("store", ["postgres"], indirect=True)


class Clock:
    """Each reading is a millisecond later."""

    now = 1_750_000_000.0

    def __call__(self):
        self.now += 0.001
        return self.now


def sql(url, statement, values=None):
    import psycopg

    with psycopg.connect(url, autocommit=True) as db:
        cursor = db.execute(statement, values)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def new_database():
    if not SERVER:
        pytest.skip(NO_SERVER)
    name = f"test_{uuid.uuid4().hex}"
    sql(SERVER, f"CREATE DATABASE {name}")
    try:
        yield urlsplit(SERVER)._replace(path=f"/{name}").geturl()
    finally:
        sql(SERVER, f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def database_url():
    with new_database() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, monkeypatch, home):
    if request.param == "postgres":
        monkeypatch.setenv("LEARNBOARD_DATABASE_URL", request.getfixturevalue("database_url"))
    return request.param


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def facts(store, root, clock):
    with Facts(Project(root), use_model=False, clock=clock) as opened:
        yield opened


@pytest.fixture
def offline(monkeypatch, tmp_path, home):
    """For child processes: no model in the cache, and no network."""
    monkeypatch.setenv("HF_HOME", str(tmp_path / "no-models"))
    monkeypatch.delenv("HF_HUB_CACHE", raising=False)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


def add(facts, text, **options):
    return facts.remember(text, **options).fact.id


def found(facts, query, **options):
    return [hit.fact.text for hit in facts.search(query, **options).hits]


def texts(listed):
    return [fact.text for fact in listed]


def edges(facts, fact_id):
    return [(each.relation, each.fact.id) for each in facts.neighbours(fact_id)]
