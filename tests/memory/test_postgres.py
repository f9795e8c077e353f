import io
import os
import socket
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from learnboard_tui.errors import NotFoundError
from learnboard_tui.memory.errors import StoreError
from learnboard_tui.memory.facts import Facts
from learnboard_tui.memory.stores.hook_reader import HookFactReader
from learnboard_tui.memory.stores.location import facts_file
from learnboard_tui.project import Project
from tests.memory.fixtures import NO_SERVER, SERVER, add, found, only_postgres, sql, texts

SCRIPT = Path(__file__).parents[2] / ".ci" / "postgres"
PROGRAMS = {name: value for name, value in os.environ.items() if name == "LEARNBOARD_POSTGRES_PROGRAMS"}


def mirrored(root):
    with HookFactReader(Project(root)) as quick:
        return sorted(texts(quick.trusted(9)))


@only_postgres
def test_each_persons_user_scope_is_their_own(facts, root, monkeypatch):
    private = add(facts, "I like short answers", scope="user", use_model=True)
    shared = add(facts, "We like short answers", use_model=True)
    monkeypatch.setenv("LEARNBOARD_AUTHOR", "teammate")
    with Facts(Project(root)) as theirs:
        assert texts(theirs.list(all_projects=True)) == ["We like short answers"]
        assert found(theirs, "short answers") == mirrored(root) == ["We like short answers"]
        assert theirs.neighbours(shared) == theirs.pairs() == []
        with pytest.raises(NotFoundError):
            theirs.forget(private)
        theirs.export(exported := io.BytesIO())
        assert private.encode() not in exported.getvalue()
        assert theirs.remember("I like short answers", scope="user").created
    assert len(facts.list(scope="user")) == 1


@only_postgres
def test_the_mirror_follows_teammates_and_mends_itself(facts, root, monkeypatch):
    add(facts, "mine", scope="user")
    with monkeypatch.context() as patch:
        patch.setenv("LEARNBOARD_AUTHOR", "teammate")
        theirs = Facts(Project(root), use_model=False)
    with theirs:
        wrong, gone, _ = (add(theirs, text) for text in ("wrong", "gone", "kept"))
        assert mirrored(root) == ["mine"]
        facts.version()
        assert mirrored(root) == ["gone", "kept", "mine", "wrong"]
        theirs.invalidate(wrong, "no"), theirs.forget(gone)
    facts.close()
    Path(facts_file(Project(root))).write_bytes(b"damaged" * 999)
    facts.refresh_mirror(), facts.refresh_mirror()
    assert mirrored(root) == ["kept", "mine"]


@only_postgres
def test_the_mirror_follows_a_server_restored_from_a_backup(facts, root, database_url):
    add(facts, "in the backup")
    add(facts, "after the backup")
    sql(
        database_url,
        "DELETE FROM learnboard.facts WHERE revision > 1; UPDATE learnboard.meta SET revision = 1",
    )
    facts.refresh_mirror()
    assert mirrored(root) == ["in the backup"]


@only_postgres
def test_a_teammates_role_needs_only_the_documented_grants(facts, root, database_url, monkeypatch):
    role = database_url.rpartition("/")[2]
    add(facts, "Mine", scope="user")
    sql(
        database_url,
        f"CREATE ROLE {role}; GRANT USAGE ON SCHEMA learnboard TO {role};"
        f" GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA learnboard TO {role}",
    )
    monkeypatch.setenv("LEARNBOARD_DATABASE_URL", f"{database_url}?options=-crole%3D{role}")
    try:
        with Facts(Project(root)) as theirs:
            add(theirs, "The car is red")
            assert texts(theirs.list()) == found(theirs, "automobile") == ["The car is red"]
    finally:
        sql(database_url, f"DROP OWNED BY {role}; DROP ROLE {role}")


@only_postgres
def test_searches_can_use_the_hnsw_and_full_text_indexes(facts, database_url, root, monkeypatch):
    add(facts, "The car is red", use_model=True)
    add(facts, "Lunch is at noon", use_model=True)
    # With two rows the planner would rightly scan the table.
    sql(database_url, "DROP INDEX learnboard.facts_visible")
    monkeypatch.setenv("PGOPTIONS", "-c enable_seqscan=off -c enable_sort=off")
    with Facts(Project(root)) as planned:
        assert found(planned, "car colour") == ["The car is red"]
    used = "SELECT amname FROM pg_stat_user_indexes JOIN pg_class c ON c.oid = indexrelid"
    used += " JOIN pg_am a ON a.oid = relam WHERE idx_scan > 0"
    assert any({("hnsw",), ("gin",)} <= set(sql(database_url, used)) for _ in range(300))


@only_postgres
def test_a_newer_format_is_refused(facts, database_url):
    add(facts, "one")
    sql(database_url, "UPDATE learnboard.format SET version = 99")
    for attempt in (facts.list, lambda: facts.remember("two")):
        with pytest.raises(StoreError, match=r"newer format \(99\); upgrade"):
            attempt()
    assert sql(database_url, "SELECT count(*) FROM learnboard.facts") == [(1,)]


@only_postgres
def test_a_server_that_takes_no_writes_can_be_searched(facts, database_url, root, monkeypatch):
    add(facts, "The car is red")
    monkeypatch.setenv(
        "LEARNBOARD_DATABASE_URL", f"{database_url}?options=-cdefault_transaction_read_only%3Don"
    )
    with Facts(Project(root)) as replica:
        with pytest.raises(StoreError, match=r"refused .*read-only"):
            replica.remember("More")
        assert found(replica, "car") == ["The car is red"]


def test_a_server_that_is_away_is_named_without_the_password(root, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unused.getsockname()[1]}/team"
        for url, message in (
            (f"postgresql://me:hunter2@{place}", f"Cannot reach PostgreSQL at postgresql://{place}"),
            (f"mysql://me:hunter2@{place}", "database_url is not valid"),
        ):
            monkeypatch.setenv("LEARNBOARD_DATABASE_URL", url)
            with Facts(Project(root)) as facts, pytest.raises(StoreError, match=message) as caught:
                facts.list()
            assert "hunter2" not in str(caught.value)
            assert mirrored(root) == []


@pytest.fixture
def own_server(monkeypatch):
    if not SERVER:
        pytest.skip(NO_SERVER)
    # Not under tmp_path, which the server's user may not enter.
    data = os.path.join(tempfile.gettempdir(), f"learnboard-restart-{os.getpid()}")

    def control(action):
        environment = {**os.environ, **PROGRAMS, "LEARNBOARD_POSTGRES_DATA": data}
        return subprocess.check_output(["bash", SCRIPT, action], env=environment, text=True).strip()

    monkeypatch.setenv("LEARNBOARD_DATABASE_URL", control("start"))
    yield control
    control("stop")


def test_a_restart_goes_unnoticed_and_the_mirror_outlives_the_server(own_server, root):
    with Facts(Project(root), use_model=False) as facts:
        add(facts, "before")
        own_server("restart")
        add(facts, "after")
        assert texts(facts.list()) == ["after", "before"]
        own_server("stop")
        with pytest.raises(StoreError, match="Cannot reach PostgreSQL"):
            facts.remember("lost")
    assert mirrored(root) == ["after", "before"]


@pytest.mark.slow
def test_behind_a_pooler_nothing_fails_and_nothing_leaks(own_server, root, monkeypatch):
    import psycopg

    try:
        pooled = own_server("pooler")
    except subprocess.CalledProcessError as error:
        if error.returncode != 3:
            raise
        pytest.skip("no PgBouncer")
    monkeypatch.setenv("LEARNBOARD_DATABASE_URL", pooled)
    state = """SELECT pg_backend_pid(), (SELECT count(*) FROM pg_prepared_statements),
        (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'),
        (SELECT array_agg(name || '=' || setting ORDER BY name) FROM pg_settings WHERE name NOT LIKE 'hnsw%'
            AND name NOT LIKE 'ivfflat%')"""

    def others_see():
        """On each of the pooler's three server connections, as open transactions hold one each."""
        with psycopg.connect(pooled) as one, psycopg.connect(pooled) as two, psycopg.connect(pooled) as three:
            return sorted(each.execute(state).fetchone() for each in (one, two, three))

    def work(name):
        with Facts(Project(root), use_model=False) as facts:
            for number in range(5):
                add(facts, f"{name} {name}{number}")
                assert found(facts, f"{name}{number}")[0] == f"{name} {name}{number}"

    before = others_see()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, ["ferry", "quokka", "lantern", "harbour"]))
    with Facts(Project(root)) as facts:
        add(facts, "The car is red")
        assert found(facts, "automobile")[0] == "The car is red"
    assert len(mirrored(root)) == 9
    assert others_see() == before
