import pytest


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("accept_at", "3", 3),
        ("remind", "true", True),
        ("ignore", '["a", "b"]', ["a", "b"]),
        ("file", "3.md", "3.md"),
    ],
)
def test_set_get_unset(cli, key, typed, value):
    assert cli("config", "set", key, typed).code == 0
    assert cli("config", "get", key, "--json").json["value"] == value
    assert cli("config", "unset", key).code == 0
    assert cli("config", "get", key, "--json").json["source"] == "default"


def test_weakening_the_mode_needs_a_terminal(cli):
    assert "terminal" in cli("config", "set", "mode", "warn").err
    assert cli("config", "get", "mode").out == "block\n"


def test_a_database_password_is_not_printed(cli, monkeypatch):
    monkeypatch.setenv("LEARNBOARD_DATABASE_URL", "postgresql://me:" + "p@ss@db/team")
    assert cli("config", "get", "database_url").out == "postgresql://me:[redacted]@db/team\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["lesosn"], "Did you mean lesson?"),
        (["config", "set", "accept_at", "many"], "whole number"),
        (["config", "set", "editor", "vi"], "--user"),
        (["config", "set", "theme", "nope"], "learnboard-light"),
        (["config", "show"], "There are get, set, unset."),
        (["lesson", "add", "--force is dangerous"], "Put -- before"),
        (["config", "--nope"], "learnboard config --help"),
    ],
)
def test_a_mistake_gets_one_line(cli, arguments, cause):
    outcome = cli(*arguments)
    assert outcome.code != 0
    assert cause in outcome.err
    assert outcome.err.count("\n") == 1


def test_completion_script_calls_back_into_the_program(cli):
    assert "_LEARNBOARD_COMPLETE=zsh_complete" in cli("completion", "zsh").out
